#!/usr/bin/env bash
# Runs each fuzz target, or those that are named, for SECONDS under ASan and UBSan. Build the preset
# "sanitize" first. Corpora, logs and findings go to build/sanitize/fuzz, and a later run goes on from them.
#
#   scripts/fuzz.sh SECONDS [values|files|hosts|peers|client-server]...
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1:-}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: scripts/fuzz.sh SECONDS [TARGET...]" >&2
    exit 2
fi
shift
(($# > 0)) || set -- values files hosts peers client-server

# Keeping freed memory and its stacks takes most of the time. A finding that is repeated without these has them.
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=16:malloc_context_size=2}

if symbolizer=$(command -v llvm-symbolizer-19 || command -v llvm-symbolizer); then
    export ASAN_SYMBOLIZER_PATH=${ASAN_SYMBOLIZER_PATH:-$symbolizer}
fi

for target in "$@"; do
    folder=build/sanitize/fuzz/$target
    mkdir -p "$folder/corpus"
    if ! build/sanitize/bin/timewarp-fuzz --target="$target" --seeds="$folder/corpus" "$folder/corpus" \
        -max_total_time="$seconds" -timeout=20 -rss_limit_mb=1024 -malloc_limit_mb=64 -max_len=32768 \
        -mutate_depth=3 -entropic_scale_per_exec_time=1 -print_funcs=0 -artifact_prefix="$folder/" \
        >"$folder/log" 2>&1; then
        grep -vE '^#[0-9]+\s' "$folder/log" | tail -n 80 >&2
        echo "To repeat a finding: build/sanitize/bin/timewarp-fuzz --target=$target FILE" >&2
        exit 1
    fi
    echo "$target: $(grep -w DONE "$folder/log")"
done
