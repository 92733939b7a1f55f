# Repairs a failed pipeline, checks merge requests, and runs evaluations.
# Include a copy of it, and set DARNER_SOURCE to the URL of Darner's repository.
# DARNER_PUSH_TOKEN needs `write_repository`, and must be scoped to the environment `darner`,
# so that only the job which runs none of the project's code gets it.

variables:
  DARNER_VERSION: main
  DARNER_REF: refs/darner/team

.darner-build:
  stage: .post
  image: rust:bookworm
  inherit:
    default: false
  variables:
    GIT_STRATEGY: none
  script:
    - rm -rf .darner && mkdir .darner && source=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$DARNER_VERSION" "$DARNER_SOURCE" "$source"
    - (cd "$source" && cargo install --locked --path src-tauri/crates/cli --root "$CI_PROJECT_DIR/.darner")
    - cp "$source/ci/darner-ci" .darner/bin/
  artifacts:
    paths: [.darner/bin]
    expire_in: 1 day

# These run after your default before_script, in your default image. That needs the project's toolchain, bash, git and glibc 2.36 or later.
.darner:
  stage: .post
  variables:
    GIT_DEPTH: "0"
  script: &unpack
    # Out of the checkout, or it would count as uncommitted work.
    - kit=$(mktemp -d) && mv .darner/* "$kit" && rmdir .darner
    - export PATH="$kit/bin:$PATH" DARNER_HOME="$kit/home" DARNER_CI_FILES="$kit/files"
    - export DARNER_MACHINE="GitLab CI, pipeline $CI_PIPELINE_ID" DARNER_CI_SHARD="${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
    - command -v bwrap || { apt-get update --quiet && apt-get install --yes --quiet bubblewrap; }

darner-build:
  extends: .darner-build
  rules:
    - if: $CI_COMMIT_BRANCH
      when: on_failure

darner-fix:
  extends: .darner
  needs: [darner-build]
  parallel: 2
  allow_failure: true
  rules:
    - if: $CI_COMMIT_BRANCH
  script:
    - *unpack
    - DARNER_CI_BRANCH="$CI_COMMIT_BRANCH" darner-ci fix --budget 300
    - mkdir .darner && mv "$DARNER_CI_FILES" .darner/
  artifacts:
    paths: [.darner/files]
    expire_in: 7 days

darner-publish:
  extends: .darner
  image: rust:bookworm
  inherit:
    default: false
  needs: [darner-build, darner-fix]
  environment:
    name: darner
    action: access
  rules:
    - if: $CI_COMMIT_BRANCH
  script:
    - *unpack
    - git config remote.darner.url "$CI_PROJECT_URL.git"
    # For this shell alone, so that the token is in no file and on no command line.
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper
    - export GIT_CONFIG_VALUE_0='!f() { echo username=darner; echo "password=$DARNER_PUSH_TOKEN"; }; f'
    - darner-ci publish --remote darner --ref "$DARNER_REF"

# GitLab starts no pipeline whose jobs are all in `.post`. If you have no stage `test`, name another in these two jobs.
darner-build-for-request:
  extends: .darner-build
  stage: test
  needs: []
  rules:
    - if: $CI_MERGE_REQUEST_ID

darner-verify:
  extends: .darner
  stage: test
  needs: [darner-build-for-request]
  rules:
    - if: $CI_MERGE_REQUEST_ID
  script:
    - *unpack
    - DARNER_CI_BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" darner-ci verify

# Start a pipeline with DARNER_CI_CASES set to a file that `darner export` wrote.
darner-build-for-eval:
  extends: .darner-build
  needs: []
  rules:
    - if: $DARNER_CI_CASES

darner-eval:
  extends: .darner
  needs: [darner-build-for-eval]
  parallel: 2
  rules:
    - if: $DARNER_CI_CASES
  script:
    - *unpack
    - darner-ci eval
    - mkdir .darner && mv "$DARNER_CI_FILES" .darner/
  artifacts:
    paths: [.darner/files]

darner-merge:
  extends: .darner
  needs: [darner-build-for-eval, darner-eval]
  rules:
    - if: $DARNER_CI_CASES
  script:
    - *unpack
    - darner-ci merge --out results.run
  artifacts:
    paths: [results.run]
