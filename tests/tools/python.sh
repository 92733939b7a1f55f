#!/bin/sh
# Installs the Python tools that the tests and the lint checks use.
set -eu
export PIP_DISABLE_PIP_VERSION_CHECK=1

# once NAME COMMAND...: runs the command unless it was the last to succeed for that name.
once() {
    stamp="$TOOLS/$1/installed"
    shift
    [ "$(cat "$stamp" 2>/dev/null)" = "$*" ] && return
    "$@"
    echo "$*" >"$stamp"
}

environment() {
    folder="$TOOLS/$1"
    shift
    [ -x "$folder/bin/python" ] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet "$@"
}

once venv environment venv pytest==9.2.0 ruff==0.17.8 mypy==2.5.0
# The tests start pytest thousands of times, and collecting garbage is a quarter of each start.
for packages in "$TOOLS"/venv/lib/python*/site-packages; do
    echo 'import gc; gc.disable()' >"$packages/no_garbage_collection.pth"
done
# These stay out of PATH; a test that wants one names it.
once uv environment uv uv==0.13.15
once wheels "$TOOLS/venv/bin/pip" download --quiet --dest "$TOOLS/wheels" \
    pytest==9.2.0 pytest-xdist==3.9.0 pytest-cov==7.1.0 pytest-randomly==5.1.0 \
    setuptools==84.2.1 six==1.17.0
once poetry environment poetry poetry==2.5.3

# pip gives up on resolving Semgrep's dependencies, and is slow on the others.
by_uv() {
    folder="$TOOLS/$1"
    shift
    [ -x "$folder/bin/python" ] || python3 -m venv --without-pip "$folder"
    "$TOOLS/uv/bin/uv" pip install --quiet --python "$folder/bin/python" "$@"
}
once semgrep by_uv semgrep semgrep==1.190.0
once readers by_uv readers datasets==5.2.0 pandas==3.1.2 jsonschema==4.26.0
once agents by_uv agents mcp==2.4.1 mini-swe-agent==2.4.6 pyyaml
