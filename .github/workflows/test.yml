name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      CARGO_INCREMENTAL: 0
      CARGO_PROFILE_DEV_DEBUG: 0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      # Tests change HOME and the environment, so this must also be the default toolchain.
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN" && rustup default "$RUSTUP_TOOLCHAIN"
      - name: Take the steps that a user of Ubuntu takes
        if: runner.os == 'Linux'
        run: |
          scripts/system-packages run
          sh -exc "$(scripts/apparmor print | sed -n 's/apt install/apt-get install --yes/; s/^    //p')"
      - name: Repair the sample
        run: make build && cd "$RUNNER_TEMP" && "$GITHUB_WORKSPACE/target/debug/darner" demo
      - name: Allow one sandbox inside another, as some tests need
        if: runner.os == 'Linux'
        run: |
          if [ -f /etc/apparmor.d/bwrap-userns-restrict ]; then sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict; fi
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
