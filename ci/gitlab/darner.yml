# Repairs a failed pipeline, offers the patches on its merge request, checks merge requests, and runs evaluations.
# Include a copy of it, and set these variables:
#   DARNER_SOURCE         The URL of Darner's repository.
#   DARNER_VERSION        The tag of a release.
#   DARNER_RELEASES       The URL under which each tag has its files, if not $DARNER_SOURCE/releases/download.
#   DARNER_PUSH_TOKEN     A token with `write_repository`, for the team's queue.
#   DARNER_COMMENT_TOKEN  A token with `api` and the role Reporter, for comments.
# Scope both tokens to the environment `darner`. Then only jobs that run none of the project's code get them.

variables:
  DARNER_REF: refs/darner/team

# For the jobs that run none of the project's code. The image has bash, git and curl.
.darner-plain:
  image: buildpack-deps:bookworm-scm
  inherit:
    default: false

.darner-install:
  extends: .darner-plain
  stage: .post
  variables:
    GIT_STRATEGY: none
  script:
    - rm -rf .darner && source=$(mktemp -d)
    - git -c advice.detachedHead=false clone --quiet --depth 1 --branch "${DARNER_VERSION:?Set it to the tag of a release.}" "${DARNER_SOURCE:?Set it to the URL of Darner.}" "$source"
    - bash "$source/ci/install-darner" "${DARNER_RELEASES:-${DARNER_SOURCE%.git}/releases/download}" .darner/bin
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

.darner-sandbox:
  script: &sandbox
    - command -v bwrap || { apt-get update --quiet && apt-get install --yes --quiet bubblewrap; }

# The jobs that get a token. They run no file that another job has left, so each downloads Darner itself.
.darner-trusted:
  extends: .darner-plain
  stage: .post
  variables:
    GIT_DEPTH: "0"
  environment:
    name: darner
    action: access
  script: &download
    - kit=$(mktemp -d)
    - if [ -d .darner/files ]; then mv .darner/files "$kit"; fi
    - git -c advice.detachedHead=false clone --quiet --depth 1 --branch "$DARNER_VERSION" "$DARNER_SOURCE" "$kit/source"
    - bash "$kit/source/ci/install-darner" "${DARNER_RELEASES:-${DARNER_SOURCE%.git}/releases/download}" "$kit/bin"
    - export PATH="$kit/bin:$kit/source/ci:$PATH" DARNER_HOME="$kit/home" DARNER_CI_FILES="$kit/files"
    - export DARNER_MACHINE="GitLab CI, pipeline $CI_PIPELINE_ID"

# A fork's code is never repaired.
darner-install:
  extends: .darner-install
  rules:
    - if: &own-code $CI_COMMIT_BRANCH || ($CI_MERGE_REQUEST_ID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID)
      when: on_failure

darner-fix:
  extends: .darner
  needs: [darner-install]
  parallel: 2
  allow_failure: true
  rules:
    - if: *own-code
  script:
    - *unpack
    - *sandbox
    # A pipeline for merged results runs on a commit that no branch has.
    - &head export DARNER_CI_COMMIT="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - DARNER_CI_BRANCH="${CI_COMMIT_BRANCH:-$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME}" darner-ci fix --budget 300
    - mkdir .darner && mv "$DARNER_CI_FILES" .darner/
  artifacts:
    paths: [.darner/files]
    expire_in: 7 days

darner-publish:
  extends: .darner-trusted
  needs: [darner-fix]
  rules:
    - if: *own-code
  script:
    - if [ -z "$DARNER_PUSH_TOKEN" ]; then echo "This job has no DARNER_PUSH_TOKEN, so nothing is published."; exit 0; fi
    - *download
    - git config remote.darner.url "$CI_PROJECT_URL.git"
    # For this shell alone, so that the token is in no file and on no command line.
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper
    - export GIT_CONFIG_VALUE_0='!f() { echo username=darner; echo "password=$DARNER_PUSH_TOKEN"; }; f'
    - darner-ci publish --remote darner --ref "$DARNER_REF"

darner-comment:
  extends: .darner-trusted
  needs: [darner-fix]
  resource_group: darner-comment-$CI_COMMIT_REF_SLUG
  rules:
    - if: *own-code
  script:
    - if [ -z "$DARNER_COMMENT_TOKEN" ]; then echo "This job has no DARNER_COMMENT_TOKEN, so nothing is posted."; exit 0; fi
    - *download
    - *head
    - darner-ci comment --host gitlab --url "$CI_SERVER_URL" --project "$CI_PROJECT_PATH" --token-env DARNER_COMMENT_TOKEN

# GitLab starts no pipeline whose jobs are all in `.post`. If you have no stage `test`, name another in all jobs below.
darner-install-for-request:
  extends: .darner-install
  stage: test
  needs: []
  rules:
    - if: $CI_MERGE_REQUEST_ID

darner-verify:
  extends: .darner
  stage: test
  needs: [darner-install-for-request]
  rules:
    - if: $CI_MERGE_REQUEST_ID
  script:
    - *unpack
    - *sandbox
    - DARNER_CI_BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" darner-ci verify

# It has no patches to post, so it only withdraws those for an earlier commit.
darner-withdraw:
  extends: darner-comment
  stage: test
  needs: []
  allow_failure: true
  rules:
    - if: $CI_MERGE_REQUEST_ID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID

# Start a pipeline with DARNER_CI_CASES set to a file that `darner export` wrote.
darner-install-for-eval:
  extends: .darner-install
  stage: test
  needs: []
  rules:
    - if: $DARNER_CI_CASES

darner-eval:
  extends: .darner
  stage: test
  needs: [darner-install-for-eval]
  parallel: 2
  rules:
    - if: $DARNER_CI_CASES
  script:
    - *unpack
    - *sandbox
    - darner-ci eval
    - mkdir .darner && mv "$DARNER_CI_FILES" .darner/
  artifacts:
    paths: [.darner/files]

darner-merge:
  extends: .darner
  stage: test
  needs: [darner-install-for-eval, darner-eval]
  rules:
    - if: $DARNER_CI_CASES
  script:
    - *unpack
    - darner-ci merge --out results.run
  artifacts:
    paths: [results.run]
