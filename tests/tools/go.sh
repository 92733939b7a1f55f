#!/bin/sh
# Compiles and vets the standard library's testing package once, in a build cache that the Go
# tests present as the user's own. Each would otherwise spend half a minute on it.
set -eu
mkdir -p "$TOOLS/go-warm-up"
cd "$TOOLS/go-warm-up"
printf 'module warm\n\ngo 1.18\n' >go.mod
printf 'package warm\n\nimport "testing"\n\nfunc TestNothing(*testing.T) {}\n' >warm_test.go
export GOCACHE="$TOOLS/go-build" GOFLAGS=-buildvcs=false GOTOOLCHAIN=local GOWORK=off
go test . >/dev/null
go vet -json . >/dev/null
