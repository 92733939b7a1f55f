name: Stand-in for actions/download-artifact
description: Copies the artifacts that match a pattern. As on GitHub, it is no error if none does.
inputs:
  pattern:
    required: true
  path:
    required: true
  merge-multiple:
    default: "false"
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        shopt -s nullglob
        for artifact in "$TEST_ARTIFACTS"/${{ inputs.pattern }}; do
          [ "${{ inputs.merge-multiple }}" != true ] || artifact=$artifact/.
          mkdir -p "${{ inputs.path }}"
          cp -R "$artifact" "${{ inputs.path }}"
        done
