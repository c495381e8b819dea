#!/usr/bin/env bash
# Installs what is missing, builds the demo, and opens it in a window. With no display, or with --headless, it
# plays a match between real processes on loopback instead.
#
#   ./play.sh [--headless] [SECONDS]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

window=false
if [[ ${1:-} == --headless ]]; then
    shift
elif [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} || $OSTYPE == darwin* ]]; then
    window=true
fi

readonly seconds=${1:-20}
readonly clients=4
readonly pitch=build/release/bin/pitch
mapfile -t packages < <(grep -v '^#' scripts/packages.txt)
if $window; then packages+=(libsdl2-dev libimgui-dev libstb-dev); fi

die() {
    echo "play.sh: $1" >&2
    exit "${2:-1}"
}

build() {
    scripts/install-packages.sh "${packages[@]}"
    echo "Building the demo. The first time takes a few minutes."
    cmake --preset release >/dev/null
    cmake --build --preset release --target pitch
}

# The server picks a free port and names it in its first line.
await_server() {
    until [[ -s $work/server.log ]]; do
        kill -0 "$server" 2>/dev/null || die "the server did not start"
        sleep 0.05
    done
    awk '{ print $3; exit }' "$work/server.log"
}

# Each client wrote a checksum of its own world for each final frame. All must be among the server's.
compare_checksums() {
    local compared differing
    compared=$(cat "$work"/client*.sums | wc -l)
    differing=$(cat "$work"/client*.sums | grep -cvxFf "$work/server.sums" || true)
    echo "Checksums: $differing of $((compared)) final frames differ from the server's."
    ((compared > 0 && differing == 0)) || die "the clients do not agree with the server"
}

# Returns only if the window cannot be opened, as when DISPLAY names a screen that has gone.
play_in_window() {
    local errors status=0
    { errors=$("$pitch" play ${1:+--seconds "$1"} 2>&1 >&3) || status=$?; } 3>&1
    [[ -z $errors ]] || echo "$errors" >&2
    [[ $errors == *"no display"* || $errors == *"no window"* ]] || exit "$status"
}

play_headless() {
    local address client pids=()
    work=$(mktemp -d)
    trap 'jobs -p | xargs kill 2>/dev/null || true; wait; rm -rf "$work"' EXIT

    echo "A server with two bots, and $clients bot clients, each a process of its own, for $seconds s."
    "$pitch" server --port 0 --bots 2 --seconds "$seconds" --checksums "$work/server.sums" --log-level error \
        > >(tee "$work/server.log") &
    server=$!
    address=$(await_server)
    for ((client = 1; client <= clients; client++)); do
        "$pitch" client --connect "$address" --bot --id "$client" --checksums "$work/client$client.sums" \
            >"$work/client$client.log" &
        pids+=($!)
    done

    wait "$server" || die "the server failed"
    for ((client = 1; client <= clients; client++)); do
        wait "${pids[client - 1]}" || die "client $client failed"
        sed -n "s/^Prediction:/Client $client:/p" "$work/client$client.log"
    done
    compare_checksums
}

[[ $# -le 1 && $seconds =~ ^[1-9][0-9]*$ ]] || die "usage: ./play.sh [--headless] [SECONDS]" 2
build
if $window; then play_in_window "$@"; fi
play_headless
