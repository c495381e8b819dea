#!/usr/bin/env bash
# Checks that each layer includes only what docs/architecture.md allows it, and that public headers include
# neither Boost nor anything from src/, and do not trip over the macros min and max of windows.h.
#
#   scripts/check-layers.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/..}"

declare -rA stands_on=(
    [base]="" [codec]=base [math]=codec [world]=math [game]=world [state]=game [rollback]=game
    [present]=rollback [verify]=rollback [record]=verify [net]=codec [sync]="verify net" [session]=sync
    [asio]=net [secure]=net [adapters]=present [c]="session asio secure"
)

# Prints a layer and all that lie beneath it.
reach() {
    local lower
    echo "$1"
    for lower in ${stands_on[$1]}; do reach "$lower"; done
}

faults=$(
    for folder in include/timewarp/*/ src/*/; do
        layer=$(basename "$folder")
        if [[ ! -v stands_on[$layer] ]]; then
            echo "$folder: this layer is not in scripts/check-layers.sh"
            continue
        fi
        allowed=$(reach "$layer" | sort -u | paste -sd '|')
        grep -rnE '^\s*#\s*include\s*(<timewarp/|")' "$folder" |
            grep -vE "include\s*(<timewarp/|\")(($allowed)/|timewarp\.h>)" | sed "s|\$|: $layer may not include this|" || true
    done
    grep -rnE '^\s*#\s*include\s*(<boost/|")' include | sed 's|$|: a public header may not include this|' || true
    grep -rnE '^[^/]*\b(min|max)\(' include | sed 's|$|: windows.h has this macro, so put the name in parentheses|' || true
)

if [[ -n $faults ]]; then
    echo "$faults" >&2
    exit 1
fi
