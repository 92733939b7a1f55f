#!/bin/sh
# Installs the driver through which the tests click in the real window. It does not support macOS.
set -eu
[ "$(uname)" = Linux ] || exit 0
[ -x "$TOOLS/bin/tauri-driver" ] ||
    cargo install tauri-driver --version 2.1.0 --locked --debug --root "$TOOLS"
