#!/bin/sh
# Installs GitHub's OpenAPI description, a validator for it, and parsers of the Markdown and YAML that the hosts read.
set -eu
folder="$TOOLS/rest-api"
description=@octokit/openapi@24.0.0
libraries="openapi-schema-validator==0.9.0 markdown-it-py==4.4.0 pyyaml==6.0.3"
[ "$(cat "$folder/installed" 2>/dev/null)" = "$description $libraries" ] && exit
python3 -m venv --without-pip "$folder"
# shellcheck disable=SC2086
"$TOOLS/uv/bin/uv" pip install --quiet --python "$folder/bin/python" $libraries
archive=$(npm pack --silent --pack-destination "$folder" "$description")
tar -xzOf "$folder/$archive" package/generated/api.github.com.json >"$folder/github.json"
rm "$folder/$archive"
echo "$description $libraries" >"$folder/installed"
