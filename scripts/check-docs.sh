#!/usr/bin/env bash
# Checks that each C++ snippet in the docs equals the code that it names, and that each relative link leads to
# a file and a heading. A snippet follows a line <!-- snippet: FILE NAME -->, and its code lies between // [NAME] and
# // [/NAME] in FILE. Indentation and the markers of other snippets do not count. The blocks that follow the lines
# <!-- file: FILE --> must together be all of FILE, blank lines apart.
#
#   scripts/check-docs.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/..}"

plain() {
    sed -E 's/^\s+//; \|^// \[/?[^]]+\]$|d'
}

check_snippets() {
    local page=$1 line file name code shown
    grep -n '^<!-- snippet: ' "$page" | sed -E 's/:<!-- snippet://; s/ -->$//' | while read -r line file name; do
        code=$(awk -v name="$name" 'index($0, "// [/" name "]") { exit } on; index($0, "// [" name "]") { on = 1 }' \
            "$file" | plain) || true
        shown=$(awk -v first=$((line + 2)) 'NR >= first { if ($0 == "```") exit; print }' "$page" | plain)
        [[ -n $code && $code == "$shown" ]] || echo "$page:$line: this snippet differs from \"$name\" in $file"
    done || true
}

check_files() {
    local page=$1 file shown
    sed -nE 's/^<!-- file: (.*) -->$/\1/p' "$page" | sort -u | while read -r file; do
        shown=$(awk -v marker="<!-- file: $file -->" '$0 == "```" { on = 0 } on && NF; $0 == marker { getline; on = 1 }' "$page")
        [[ $shown == "$(grep . "$file")" ]] || echo "$page: its blocks differ from $file"
    done
}

check_links() {
    local page=$1 target
    grep -oE '\]\([^) :#]+[)#]' "$page" | sed -E 's/^\]\(//; s/[)#]$//' | while read -r target; do
        [[ $target != *.* && $target != */* || -e $(dirname "$page")/$target ]] || echo "$page: there is no $target"
    done || true
}

# The anchors that GitHub gives the headings of a page.
anchors_of() {
    sed -nE 's/^#+ //p' "$1" | tr '[:upper:]' '[:lower:]' | tr -cd '[:alnum:] _\n-' | tr ' ' -
}

check_anchors() {
    local page=$1 target anchor
    grep -oE '\]\(([^) :#]+\.md)?#[^) ]+\)' "$page" | sed -E 's/^\]\(//; s/\)$//' | while IFS='#' read -r target anchor; do
        target=$(dirname "$page")/${target:-$(basename "$page")}
        grep -qxF -- "$anchor" < <(anchors_of "$target") || echo "$page: $target has no heading #$anchor"
    done || true
}

faults=$(for page in README.md docs/*.md; do
    check_snippets "$page"
    check_files "$page"
    check_links "$page"
    check_anchors "$page"
done)

if [[ -n $faults ]]; then
    echo "$faults" >&2
    exit 1
fi
