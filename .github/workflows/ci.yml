name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: brew install boost cereal cli11 doctest glm libsodium ninja nlohmann-json xxhash
      - run: ./test.sh

  # The demo's tests start processes the POSIX way, so this builds the library and its own tests.
  windows:
    runs-on: windows-2022
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: >-
          cmake -B build -DCMAKE_TOOLCHAIN_FILE="$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_MANIFEST_FEATURES=tests -DTIMEWARP_BUILD_EXAMPLES=OFF -DTIMEWARP_BUILD_BENCH=OFF
      - run: cmake --build build --config Release --parallel 4
      - run: ctest --test-dir build --build-config Release --parallel 4 --output-on-failure --no-tests=error
