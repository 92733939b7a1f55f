name: Stand-in for actions/checkout
description: Clones the test's remote. Only a clone that keeps its credentials can push.
inputs:
  ref:
    default: ${{ github.sha }}
  fetch-depth:
    default: "1"
  persist-credentials:
    default: "true"
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        [ "${{ inputs.fetch-depth }}" = 0 ] || depth=--depth=${{ inputs.fetch-depth }}
        git clone --quiet $depth "file://$TEST_REMOTE" .
        git checkout --quiet --detach "${{ inputs.ref }}"
        [ "${{ inputs.persist-credentials }}" = true ] || git remote set-url --push origin /denied
