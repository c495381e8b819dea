#!/usr/bin/env bash
# Runs clang-tidy on every source file of a configured build.
#
#   scripts/tidy.sh BUILD_FOLDER
#
# Version 22 does not search the system's headers, and so takes under half the time of 19.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=${1:?usage: scripts/tidy.sh BUILD_FOLDER}
sed -nE 's/^  "file": "(.*)",?$/\1/p' "$build/compile_commands.json" | sort -u |
    xargs -d '\n' -n 1 -P "$(getconf _NPROCESSORS_ONLN)" clang-tidy-22 --quiet -p "$build" 2>&1 |
    { grep -vE '^[0-9]+ warnings? generated\.$' || true; }
