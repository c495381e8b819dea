#!/usr/bin/env bash
# Uses timewarp as a user would, in a folder outside the checkout: from the archive of a finished build, from a
# git URL as shared libraries, from an install of those, and by add_subdirectory. It also follows the tutorial.
#
#   scripts/check-package.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "${1:?usage: scripts/check-package.sh BUILD_FOLDER}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CMAKE_GENERATOR=Ninja CMAKE_EXPORT_COMPILE_COMMANDS=ON
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$work"' EXIT

die() {
    echo "check-package: $1" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && die "this failed: $*"; }
}

# refused WORDS CMAKE_ARGUMENT...
refused() {
    cmake --fresh -S user -B refused "${@:2}" >log 2>&1 && die "configuring should fail with: ${*:2}"
    tr -s ' \n' ' ' <log | grep -qF -- "$1" || { cat log >&2 && die "the error does not say: $1"; }
}

# The repository has the files as they stand, committed or not.
copy_out() {
    mkdir "$work/repository"
    git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$work/repository"
    cp -r tests/package "$work/user"
    cp -r examples/{minimal,tutorial,c} "$work/user"
    cd "$work"
    git -C repository init --quiet --initial-branch main
    git -C repository add .
    git -C repository -c user.name=user -c user.email=user@localhost commit --quiet --message Snapshot
}

# The user's files get the flag that exact floats need, and no warning flags.
check_flags() {
    local commands
    commands=$(grep "\"command\".* -c $work/user/" "$1/compile_commands.json")
    [[ $(grep -c -- -ffp-contract=off <<<"$commands") == 3 ]] || die "-ffp-contract=off is not passed on in $1"
    ! grep -- ' -W' <<<"$commands" || die "warning flags leak in $1"
}

check_subproject() {
    check_flags "$1"
    ! grep -E "\"file\": \"$2/(tests|examples|bench)/" "$1/compile_commands.json" || die "extras are built in $1"
    [[ ! -e $1/CPackConfig.cmake ]] || die "CPack's settings leak in $1"
    quietly cmake --install "$1" --prefix leaked
    [[ ! -e leaked ]] || die "install rules leak in $1"
}

# build_and_run FOLDER [CMAKE_ARGUMENT...]
build_and_run() {
    quietly cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" "${@:2}"
    "$1/bin/minimal" | grep '^Correction: x = 10 -> 6'
    "$1/bin/plain_c" | tail -n 1
}

play_online() {
    local server
    timeout 60 "$1/bin/online" server >"$1/server.log" &
    server=$!
    until [[ -s $1/server.log ]]; do
        kill -0 "$server" 2>/dev/null || die "the server did not start"
        sleep 0.05
    done
    timeout 60 "$1/bin/online" client "$(awk '{ print $3; exit }' "$1/server.log")" | tail -n 1
    wait "$server"
}

from_archive() {
    quietly cpack --config "$build/CPackConfig.cmake" -B packed
    mkdir unpacked
    tar -xf packed/timewarp-*.tar.gz -C unpacked --strip-components 1
    ! grep -rE "$build|\"/usr|;/usr" unpacked --include '*.cmake' || die "the package names this machine's paths"
    quietly cmake -S user -B archive -DCMAKE_PREFIX_PATH="$work/unpacked"
    check_flags archive
    build_and_run archive --target minimal plain_c
    repository/scripts/check-tutorial.sh unpacked
    refused "apt install libcereal-dev" -DCMAKE_PREFIX_PATH="$work/unpacked" -DCMAKE_DISABLE_FIND_PACKAGE_cereal=ON
    refused "apt install libsodium-dev" -DCMAKE_PREFIX_PATH="$work/unpacked" -DTIMEWARP_SODIUM_LIBRARY=OFF
}

from_git() {
    CC=clang-19 CXX=clang++-19 quietly cmake -S user -B git -DTIMEWARP_GIT_URL="file://$work/repository" \
        -DBUILD_SHARED_LIBS=ON -DCMAKE_CXX_VISIBILITY_PRESET=hidden
    check_subproject git "$work/git/_deps/timewarp-src"
    build_and_run git
    play_online git
}

from_shared_install() {
    quietly cmake git -DTIMEWARP_INSTALL=ON
    quietly cmake --build git
    quietly cmake --install git --prefix installed
    rm -r git
    mv installed moved
    quietly cmake -S user/c -B shared -DCMAKE_PREFIX_PATH="$work/moved"
    quietly cmake --build shared
    [[ $(ldd shared/plain_c) == *"$work/moved/"*/libtimewarp.so* ]] || die "the shared libraries are not used"
    shared/plain_c | tail -n 1
}

# FetchContent has built it this way already, so this only configures.
from_subdirectory() {
    quietly cmake -S user -B subdirectory -DTIMEWARP_SOURCE="$work/repository"
    check_subproject subdirectory "$work/repository"
    refused "apt install libboost-dev" -DTIMEWARP_SOURCE="$work/repository" -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
    refused "apt install libsodium-dev" -DTIMEWARP_SOURCE="$work/repository" -DTIMEWARP_SODIUM_LIBRARY=OFF
    quietly cmake -S user/minimal -B no-sodium -DTIMEWARP_SOURCE="$work/repository" \
        -DTIMEWARP_SODIUM_LIBRARY=OFF -DTIMEWARP_BUILD_SECURE=OFF
}

copy_out
for way in archive git shared_install subdirectory; do
    echo "-- from ${way/_/ }"
    "from_$way"
done
