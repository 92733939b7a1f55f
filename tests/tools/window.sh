#!/bin/sh
# Installs the driver through which the tests click in the real window.
set -eu
[ -x "$TOOLS/bin/tauri-driver" ] ||
    cargo install tauri-driver --version 2.1.0 --locked --debug --root "$TOOLS"
