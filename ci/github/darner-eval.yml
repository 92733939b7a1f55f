# Spreads the cases of cases.jsonl, which `darner export` wrote, over several jobs.
# Copy it to .github/workflows/, and replace OWNER/darner@TAG with Darner's repository and the tag of a release.
name: Darner eval

on: workflow_dispatch

permissions:
  contents: read

jobs:
  eval:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/darner@TAG
        with:
          task: eval
          cases: cases.jsonl
          shard: ${{ matrix.shard }}/2 # The number of shards in the matrix
      - uses: actions/upload-artifact@v6
        with:
          name: darner-${{ matrix.shard }}
          path: ${{ runner.temp }}/darner-files

  merge:
    needs: eval
    runs-on: ubuntu-latest
    permissions: {}
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: darner-*
          merge-multiple: true
          path: ${{ runner.temp }}/darner-files
      - uses: OWNER/darner@TAG
        with:
          task: merge
          flags: --out results.run
      - uses: actions/upload-artifact@v6
        with:
          name: results
          path: results.run
