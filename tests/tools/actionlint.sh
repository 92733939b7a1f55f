#!/bin/sh
# Installs the linter of GitHub's workflows.
set -eu
[ -x "$TOOLS/bin/actionlint" ] && exit
if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --no-deps --prefix "$TOOLS/actionlint" -c conda-forge actionlint=1.7.12
    ln -sf ../actionlint/bin/actionlint "$TOOLS/bin/actionlint"
else
    GOBIN="$TOOLS/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ||
        { echo "Installing actionlint needs micromamba, or Go 1.25 or later." >&2; exit 1; }
fi
