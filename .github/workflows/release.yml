# Compiles every target once, on Debian 12, and then tests those very files on a machine of each kind.
# A tag that passes gets a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      # The tests remember where their fixtures are, so every job works in the same directory.
      - name: Build the packages and the C tests
        run: |
          src/packaging/packages install autotools build test java python
          cp -R . /tmp/scanlab && cd /tmp/scanlab
          autoreconf -i && ./configure
          make -j"$(nproc)" portable
          make portable-kit
          make python-sdist wheel_dir=build/portable/dist
          for directory in build/portable/linux-* build/portable/macos-*; do
            make -j"$(nproc)" portable-tests TARGET="${directory##*/}"
            tar -czf "$GITHUB_WORKSPACE/${directory##*/}.tar.gz" --exclude objects --exclude bundled --exclude '*.a' \
              "$directory" build/portable/kit
          done
          cp -R build/portable/dist "$GITHUB_WORKSPACE"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/upload-artifact@v4
        with:
          name: tests
          path: "*.tar.gz"
          retention-days: 1

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-glibc-x86_64, runner: ubuntu-24.04, oldest: manylinux2014_x86_64 }
          - { target: linux-glibc-arm64, runner: ubuntu-24.04-arm, oldest: manylinux2014_aarch64 }
          - { target: linux-musl-x86_64, runner: ubuntu-24.04 }
          - { target: linux-musl-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-x86_64, runner: macos-15-intel }
          - { target: macos-arm64, runner: macos-15 }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      CHECKS: |
        cd /tmp/scanlab
        build/portable/kit/try jar dist
        build/portable/kit/try wheel dist
        tests/portable/run-tests "build/portable/$TARGET"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Unpack
        run: |
          cp -R . /tmp/scanlab && cd /tmp/scanlab
          tar -xzf "artifacts/tests/$TARGET.tar.gz" && mv artifacts/dist .

      - if: contains(matrix.target, 'musl')
        name: Test on Alpine
        run: |
          docker run --rm -v /tmp/scanlab:/tmp/scanlab -e TARGET -e CHECKS alpine:3.22 sh -ec '
            apk add musl-utils coreutils findutils grep gzip sed tzdata openjdk21-jre-headless python3 python3-dev build-base
            eval "$CHECKS"'

      - if: ${{ !contains(matrix.target, 'musl') }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: ${{ !contains(matrix.target, 'musl') }}
        uses: actions/setup-java@v4
        with:
          distribution: zulu
          java-version: |
            8
            25
      - if: runner.os == 'macOS'
        name: Install the GNU tools that the tests call
        run: |
          brew install coreutils gnu-sed
          for name in coreutils gnu-sed; do echo "$(brew --prefix "$name")/libexec/gnubin" >>"$GITHUB_PATH"; done
      - if: ${{ !contains(matrix.target, 'musl') }}
        name: Test
        run: |
          PATH=$(printenv "JAVA_HOME_8_$RUNNER_ARCH")/bin:$PATH /tmp/scanlab/build/portable/kit/try jar /tmp/scanlab/dist
          eval "$CHECKS"
      - if: matrix.oldest
        name: Test the wheel on glibc 2.17
        run: |
          docker run --rm -v /tmp/scanlab:/tmp/scanlab "quay.io/pypa/${{ matrix.oldest }}" \
            sh -ec 'PATH=/opt/python/cp310-cp310/bin:$PATH /tmp/scanlab/build/portable/kit/try wheel /tmp/scanlab/dist'

  draft:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*
        env:
          GH_TOKEN: ${{ github.token }}
