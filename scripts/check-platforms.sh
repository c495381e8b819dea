#!/usr/bin/env bash
# Has the release build record a match, and other compilers, flags and processors check every frame of it.
# It needs Debian or Ubuntu on x86-64, and installs what is missing. With no platform named, it takes all but
# windows, whose packages are large.
#
#   scripts/check-platforms.sh [gcc-O0|gcc-native|clang-O0|clang-native|aarch64|windows]...
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly folder=$PWD/build/platforms
readonly jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

quietly() {
    "$@" >"$folder/log" 2>&1 || { cat "$folder/log" >&2 && exit 1; }
}

# For the builds that the other checks have made already.
build_preset() {
    [[ -f build/$1/build.ninja ]] || quietly cmake --preset "$1"
    quietly cmake --build --preset "$1" --target test-platforms --parallel "$jobs"
    run=("build/$1/bin/test-platforms")
}

# build COMPILER FLAGS [CMAKE_ARGUMENT...]
build() {
    quietly cmake -G Ninja -S tests/platforms -B "$folder/$platform" -DCMAKE_CXX_COMPILER="$1" \
        -DCMAKE_CXX_FLAGS="$2" "${@:3}"
    quietly cmake --build "$folder/$platform" --parallel "$jobs"
    run=("$folder/$platform/test-platforms")
}

# cross_build COMPILER SYSTEM
cross_build() {
    build "$1" -O2 -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_EXE_LINKER_FLAGS=-static \
        -DCMAKE_PREFIX_PATH="/usr;/usr/lib/$(g++ -print-multiarch)/cmake"
}

prepare() {
    case $platform in
    gcc-O0) build_preset no-exceptions ;;
    gcc-native) build g++ "-O3 -march=native" ;;
    clang-O0 | clang-native)
        scripts/install-packages.sh clang-19
        if [[ $platform == *O0 ]]; then build clang++-19 -O0; else build clang++-19 "-O3 -march=native"; fi
        ;;
    aarch64)
        scripts/install-packages.sh g++-aarch64-linux-gnu qemu-user
        cross_build aarch64-linux-gnu-g++ Linux
        run=(qemu-aarch64 "${run[0]}")
        ;;
    windows)
        scripts/install-packages.sh g++-mingw-w64-x86-64-posix wine wine64
        cross_build x86_64-w64-mingw32-g++-posix Windows
        run=(env WINEPREFIX="$folder/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" wine "${run[0]}.exe")
        ;;
    *) echo "check-platforms: there is no platform \"$platform\"; the top of this script lists them" >&2 && exit 2 ;;
    esac
}

mkdir -p "$folder"
build_preset release
printf 'release: '
"${run[@]}" record "$folder/match.twr"

(($# > 0)) || set -- gcc-O0 gcc-native clang-O0 clang-native aarch64
for platform in "$@"; do
    prepare
    printf '%s: ' "$platform"
    "${run[@]}" check "$folder/match.twr"
done
