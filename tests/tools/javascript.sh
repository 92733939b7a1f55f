#!/bin/sh
# Installs the packages that the JavaScript tests' projects use as their node_modules.
set -eu
from=$(dirname "$0")/javascript
to=$TOOLS/javascript
cmp -s "$from/package-lock.json" "$to/installed.json" && exit
mkdir -p "$to"
cp "$from/package.json" "$from/package-lock.json" "$to"
npm ci --prefix "$to" --include=dev --ignore-scripts --no-audit --no-fund
cp "$from/package-lock.json" "$to/installed.json"
