# Repairs a failed build, offers the patches on its pull request, and puts them in the team's queue.
# Copy it to .github/workflows/, name your own workflow, and replace OWNER/darner@TAG with Darner's repository and the tag of a release.
name: Darner fix

on:
  workflow_run:
    workflows: [CI]
    types: [completed]

permissions: {}

jobs:
  fix:
    if: github.event.workflow_run.conclusion == 'failure' && github.event.workflow_run.head_repository.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/darner@TAG
        with:
          task: fix
          branch: ${{ github.event.workflow_run.head_branch }}
          shard: ${{ matrix.shard }}/2 # The number of shards in the matrix
          flags: --budget 300
      - uses: actions/upload-artifact@v6
        with:
          name: darner-${{ matrix.shard }}
          path: ${{ runner.temp }}/darner-files
          retention-days: 7

  # The one job that may push. It runs none of the project's code.
  publish:
    needs: fix
    if: ${{ !cancelled() && needs.fix.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v7
        with:
          pattern: darner-*
          merge-multiple: true
          path: ${{ runner.temp }}/darner-files
      - uses: OWNER/darner@TAG
        with:
          task: publish
          flags: --ref refs/darner/team

  # The one job that may comment. It runs none of the project's code.
  # After a build that passed, it withdraws the patches for an earlier commit.
  comment:
    needs: fix
    if: ${{ !cancelled() && github.event.workflow_run.pull_requests[0] && github.event.workflow_run.head_repository.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency: darner-comment-${{ github.event.workflow_run.head_sha }}
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: darner-*
          merge-multiple: true
          path: ${{ runner.temp }}/darner-files
      - uses: OWNER/darner@TAG
        with:
          task: comment
          commit: ${{ github.event.workflow_run.head_sha }}
