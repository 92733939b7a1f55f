# Fails a pull request that breaks or masks something, and passes any other.
# Copy it to .github/workflows/, and replace OWNER/darner@TAG with Darner's repository and the tag of a release.
name: Darner verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/darner@TAG
        with:
          task: verify
