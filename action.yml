name: Darner
description: Repair a failed build, offer the patch on its pull request, check a change, or run an evaluation.

inputs:
  task:
    description: fix, publish, comment, verify, eval or merge
    required: true
  shard:
    description: This job's part of the defects or cases, as in 2/4
    default: 1/1
  branch:
    description: For fix, the branch whose build failed
    default: ""
  commit:
    description: For comment, the commit whose build failed
    default: ""
  flags:
    description: More flags for the command, separated by spaces
    default: ""
  prepare:
    description: Whether to fetch the project's dependencies first. Set it to false if an earlier step installs them.
    default: "true"
  cases:
    description: For eval, a file that `darner export` wrote
    default: ""
  releases:
    description: The URL under which each tag of Darner has its files, if they are not the releases of this action's repository
    default: ""

runs:
  using: composite
  steps:
    - name: Install Darner
      shell: bash
      env:
        RELEASES: ${{ inputs.releases }}
        # In a composite action, this has a value only under `env`.
        REPOSITORY: ${{ github.action_repository }}
      run: |
        if command -v darner >/dev/null; then exit; fi
        if [ -z "$RELEASES$REPOSITORY" ]; then
          echo "This action is used by its path, so it cannot tell where Darner's releases are. Set its input 'releases'." >&2
          exit 2
        fi
        "$GITHUB_ACTION_PATH/ci/install-darner" "${RELEASES:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download}" "$RUNNER_TEMP/darner/bin"
        echo "$RUNNER_TEMP/darner/bin" >>"$GITHUB_PATH"

    - name: Install the sandbox
      if: runner.os == 'Linux' && (inputs.task == 'fix' || inputs.task == 'verify' || inputs.task == 'eval')
      shell: bash
      run: |
        if ! command -v bwrap >/dev/null; then
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet bubblewrap
        fi
        # Ubuntu 24.04 denies the namespaces that it needs. A machine that is kept stays as its owner set it.
        if [ "$RUNNER_ENVIRONMENT" = github-hosted ] && ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
        fi

    - name: Run Darner
      shell: bash
      env:
        TASK: ${{ inputs.task }}
        FLAGS: ${{ inputs.flags }}
        DARNER_CI_SHARD: ${{ inputs.shard }}
        DARNER_CI_BRANCH: ${{ inputs.branch }}
        DARNER_CI_COMMIT: ${{ inputs.commit }}
        DARNER_CI_PREPARE: ${{ inputs.prepare }}
        DARNER_CI_CASES: ${{ inputs.cases }}
        DARNER_COMMENT_TOKEN: ${{ inputs.task == 'comment' && github.token || '' }}
      run: |
        export DARNER_HOME="$RUNNER_TEMP/darner-home" DARNER_MACHINE="GitHub Actions, run $GITHUB_RUN_ID"
        export DARNER_CI_FILES="$RUNNER_TEMP/darner-files" DARNER_CI_SUMMARY="$GITHUB_STEP_SUMMARY"
        read -ra flags <<<"$FLAGS"
        if [ "$TASK" = comment ]; then
          flags+=(--host github --url "$GITHUB_API_URL" --project "$GITHUB_REPOSITORY" --token-env DARNER_COMMENT_TOKEN)
        fi
        "$GITHUB_ACTION_PATH/ci/darner-ci" "$TASK" "${flags[@]}"
