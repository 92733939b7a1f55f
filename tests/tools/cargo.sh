#!/bin/sh
# Adds the linters to a minimal Rust toolchain.
set -eu
{ cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 || rustup component add clippy rustfmt
