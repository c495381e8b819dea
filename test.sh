#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to CMake's configure step.
#
#   ./test.sh [-DOPTION=VALUE...]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

jobs=$(getconf _NPROCESSORS_ONLN)
mapfile -t packages < <(grep -v '^#' scripts/packages.txt)

scripts/install-packages.sh "${packages[@]}"
cmake --preset release "$@"
cmake --build --preset release --parallel "$jobs"
ctest --preset release --parallel "$jobs" --progress
