#!/bin/sh
# Installs a real agent that speaks the Agent Client Protocol.
set -eu
package=@google/gemini-cli@0.72.0
[ "$(cat "$TOOLS/acp/installed" 2>/dev/null)" = "$package" ] && exit
mkdir -p "$TOOLS/acp"
npm install --prefix "$TOOLS/acp" --omit=optional --ignore-scripts --no-audit --no-fund "$package"
echo "$package" >"$TOOLS/acp/installed"
