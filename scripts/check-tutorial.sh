#!/usr/bin/env bash
# Follows docs/tutorial.md in an empty folder, with PREFIX standing for what its first step installs.
#
#   scripts/check-tutorial.sh PREFIX
#
# A block after <!-- file: PATH --> is added to the file of that name. In a console block each "$ " line must
# succeed and print the lines that follow it, numbers and the drawn track apart; a first line "..." stands for
# anything. After <!-- keeps running -->, a block's last command is a server, whose address replaces the
# page's in later commands.
set -euo pipefail
prefix=$(realpath "${1:?usage: scripts/check-tutorial.sh PREFIX}")
page=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../docs/tutorial.md")

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$work"' EXIT
mkdir "$work/game"
ln -s "$prefix" "$work/timewarp"
cd "$work/game"

loopback='127\.0\.0\.1:[0-9]+'
server='' address=''

die() {
    echo "check-tutorial: $1" >&2
    exit 1
}

# become COMMAND OUTPUT_FILE: replaces the calling subshell.
become() {
    HOME=$work CXXFLAGS='-Wall -Wextra -Werror' exec timeout 300 bash -c "$1" >"$2" 2>&1 </dev/null
}

shape() {
    sed -E 's/.*\r//; s/[0-9]+(\.[0-9]+)*/N/g; s/^[A-D.$]{41}$/TRACK/' "$1"
}

# compare SHOWN_FILE OUTPUT_FILE
compare() {
    local shown printed
    shown=$(shape "$1") printed=$(shape "$2")
    [[ $printed == "$shown" || $shown == ...* && $printed == *"${shown#...}" ]] ||
        die "$(printf 'the page shows\n%s\nbut this is printed:\n%s' "$shown" "$printed")"
}

run() {
    local command
    command=$(sed -E "s/$loopback/$address/" <<<"$1")
    (become "$command" ../output) || { cat ../output >&2 && die "this failed: $command"; }
    compare ../shown ../output
    echo "$ $command"
}

start_server() {
    mv ../shown ../server.shown
    become "$1" ../server.output &
    server=$!
    until address=$(grep -soE "$loopback" ../server.output); do
        kill -0 "$server" 2>/dev/null || { cat ../server.output >&2 && die "this gave no address: $1"; }
        sleep 0.05
    done
    echo "$ $1"
}

# These two read the page up to the end of the block.
copy_block() {
    local line
    while IFS= read -r line && [[ $line != '```' ]]; do printf '%s\n' "$line"; done
}

# run_block RUNNER_OF_THE_LAST_COMMAND
run_block() {
    local line command=''
    while IFS= read -r line && [[ $line != '```' ]]; do
        if [[ $line == '$ '* ]]; then
            [[ -z $command ]] || run "$command"
            command=${line#'$ '}
            : >../shown
        else
            printf '%s\n' "$line" >>../shown
        fi
    done
    "$1" "$command"
}

while IFS= read -r line; do
    case $line in
    '<!-- file: '*) read -r _ && copy_block >>"$(basename "${line% -->}")" ;;
    '<!-- keeps running -->') read -r _ && run_block start_server ;;
    '```console') run_block run ;;
    esac
done <"$page"

[[ -n $server ]] || die "the page starts no server"
wait "$server" || { cat ../server.output >&2 && die "the server failed"; }
compare ../server.shown ../server.output
