#!/bin/bash
# Compares the time to compile a file that includes only <timewarp/timewarp.hpp> with that for one that
# includes only Cereal's binary archive and boost::circular_buffer.
# With --check it exits with 1 if the ratio misses its target.
# usage: [CXX=compiler] bench/compile_time.sh [--check] [ROUNDS]
set -euo pipefail
export LC_ALL=C

target=1.5
check=false
if [[ ${1:-} == --check ]]; then
    check=true
    shift
fi
rounds=${1:-9}
if [[ $# -gt 1 || ! $rounds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: [CXX=compiler] $0 [--check] [ROUNDS]" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo '#include <timewarp/timewarp.hpp>' >"$work/timewarp.cpp"
printf '#include <%s>\n' cereal/archives/binary.hpp boost/circular_buffer.hpp >"$work/baseline.cpp"

# Prints the user and system seconds of one compilation.
compile() {
    local TIMEFORMAT='%3U %3S'
    { time "${CXX:-c++}" -std=c++20 -O2 -I "$root/include" -c "$work/$1.cpp" -o "$work/$1.o" 2>&3; } 3>&2 2>&1
}

# The median of an awk expression over the rounds.
median() {
    awk "{ print $1 }" "$work/rounds" | sort -n | sed -n "$(((rounds + 1) / 2))p"
}

for ((round = 0; round < rounds; ++round)); do
    ours=$(compile timewarp)
    theirs=$(compile baseline)
    echo "$ours $theirs"
done >"$work/rounds"

ratio=$(median "(\$1 + \$2) / (\$3 + \$4)")
printf 'timewarp.hpp  %.2f s\nbaseline      %.2f s\nratio         %.2f (target: at most %s)\n' \
    "$(median "\$1 + \$2")" "$(median "\$3 + \$4")" "$ratio" "$target"

if $check && awk "BEGIN { exit !($ratio > $target) }"; then
    echo "$0: the ratio misses its target." >&2
    exit 1
fi
