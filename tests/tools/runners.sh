#!/bin/sh
# Installs the test runners, task runners and analysers that only a few tests use.
set -eu
stamp=$(cksum <"$0")
[ "$(cat "$TOOLS/runners/installed" 2>/dev/null)" = "$stamp" ] && exit
mkdir -p "$TOOLS/runners/javascript"

python3 -m venv "$TOOLS/runners/python"
"$TOOLS/runners/python/bin/pip" install --quiet --disable-pip-version-check \
    django==5.2.20 pytest==9.2.0 pytest-django==4.14.0 tox==4.71.1 pyright==1.1.414

npm install --prefix "$TOOLS/runners/javascript" --ignore-scripts --no-audit --no-fund \
    tape@5.12.0 ava@6.4.1 oxlint@1.100.0 @biomejs/biome@2.6.12

nextest=0.9.132
if [ -x "$TOOLS/runners/nextest/bin/cargo-nextest" ]; then
    :
elif command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --no-deps --prefix "$TOOLS/runners/nextest" -c conda-forge "cargo-nextest=$nextest"
else
    cargo install --locked --root "$TOOLS/runners/nextest" "cargo-nextest@$nextest"
fi
echo "$stamp" >"$TOOLS/runners/installed"
