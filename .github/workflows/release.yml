name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  package:
    strategy:
      matrix:
        include:
          # The oldest Linux that is supported, since a program needs the libraries that it was built with.
          - { os: ubuntu-24.04, container: "ubuntu:22.04", bundles: deb appimage }
          - { os: ubuntu-24.04-arm, container: "ubuntu:22.04", bundles: deb appimage }
          - { os: macos-15, container: "", bundles: dmg }
          - { os: macos-15-intel, container: "", bundles: dmg }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      # A container cannot mount the AppImages in which the bundler's tools come.
      APPIMAGE_EXTRACT_AND_RUN: 1
    steps:
      - name: Install rustup in the container
        if: matrix.container
        run: |
          apt-get update --quiet
          DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet curl git make
          curl --proto =https --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
      - run: make package BUNDLES="${{ matrix.bundles }}"
      - run: test "v$(target/release/darner --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          if-no-files-found: error
          path: |
            target/release/darner-*.tar.gz
            target/release/*.deb
            target/release/*.AppImage
            target/release/*.dmg

  # Each package repairs the sample on a machine that has no checkout.
  try:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: ${{ matrix.os }}
      - if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get update --quiet
          sudo apt-get install --yes ./darner_*.deb
          DARNER_HOME=$PWD/deb darner demo
          chmod +x ./*.AppImage
          ./*.AppImage --appimage-extract >/dev/null
          DARNER_HOME=$PWD/image squashfs-root/usr/bin/darner demo
      - if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$PWD/mounted" ./*.dmg
          DARNER_HOME=$PWD/image mounted/Darner.app/Contents/MacOS/darner demo
      - run: tar -xzf darner-*.tar.gz && DARNER_HOME=$PWD/archive ./darner demo

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum -- [Dd]arner* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- [Dd]arner* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
