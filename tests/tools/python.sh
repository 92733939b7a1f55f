#!/bin/sh
# Installs the Python tools that the tests and the lint checks use.
set -eu
[ -x "$TOOLS/venv/bin/python" ] || python3 -m venv "$TOOLS/venv"
"$TOOLS/venv/bin/pip" install --quiet --disable-pip-version-check pytest==9.2.0 ruff==0.17.8 mypy==2.5.0
