#!/usr/bin/env bash
# Installs what is missing, builds the demo, and plays a match between real processes on loopback.
#
#   ./play.sh [SECONDS]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

readonly seconds=${1:-20}
readonly clients=4
readonly pitch=build/release/bin/pitch
readonly packages=(g++ cmake ninja-build libboost-dev libcereal-dev libxxhash-dev libsodium-dev
    libcli11-dev nlohmann-json3-dev doctest-dev)

die() {
    echo "play.sh: $1" >&2
    exit "${2:-1}"
}

build() {
    scripts/install-packages.sh "${packages[@]}"
    echo "Building the demo. The first time takes a few minutes."
    [[ -f build/release/build.ninja ]] || cmake --preset release >/dev/null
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

[[ $# -le 1 && $seconds =~ ^[1-9][0-9]*$ ]] || die "usage: ./play.sh [SECONDS]" 2
build
play_headless
