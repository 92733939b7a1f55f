name: Stand-in for actions/upload-artifact
description: Copies a file, or what a folder holds. As on GitHub, a name can be used only once.
inputs:
  name:
    required: true
  path:
    required: true
  retention-days:
    default: "90"
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        from="${{ inputs.path }}"
        [ ! -d "$from" ] || from=$from/.
        mkdir "$TEST_ARTIFACTS/${{ inputs.name }}"
        cp -R "$from" "$TEST_ARTIFACTS/${{ inputs.name }}"
