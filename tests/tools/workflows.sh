#!/bin/sh
# Installs act and gitlab-ci-local, which run the shipped CI files. Those tests need Linux's network namespaces.
set -eu
[ "$(uname)" = Linux ] || exit 0

if [ ! -x "$TOOLS/bin/act" ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --no-deps --prefix "$TOOLS/act" -c conda-forge act=0.2.87
        ln -sf ../act/bin/act "$TOOLS/bin/act"
    else
        GOBIN="$TOOLS/bin" go install github.com/nektos/act@v0.2.87 ||
            { echo "Installing act needs micromamba, or Go 1.25 or later." >&2; exit 1; }
    fi
fi

# The latest versions need Node.js 22.
package=gitlab-ci-local@4.64.1
[ "$(cat "$TOOLS/gitlab-ci-local/installed" 2>/dev/null)" = "$package" ] && exit
mkdir -p "$TOOLS/gitlab-ci-local"
npm install --prefix "$TOOLS/gitlab-ci-local" --ignore-scripts --no-audit --no-fund "$package"
echo "$package" >"$TOOLS/gitlab-ci-local/installed"
