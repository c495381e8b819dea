#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing. It says which, and asks first when a
# person is at the terminal. On other systems it only lists them, and leaves CMake to name what it cannot find.
#
#   scripts/install-packages.sh PACKAGE...
set -euo pipefail

if (($# == 0)); then
    echo "usage: $0 PACKAGE..." >&2
    exit 2
fi

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Make sure that it has its equivalents of: $*" >&2
    exit 0
fi

missing=()
for package in "$@"; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}\n' -- "$package" 2>/dev/null || true)
    grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

give_up() {
    echo "$1 To install them yourself, run as root: apt-get install ${missing[*]}" >&2
    exit 1
}

echo "These packages are needed, and are not installed: ${missing[*]}"
if [[ -t 0 && -z ${CI:-} ]]; then
    read -r -p "Install them with apt-get? [Y/n] " answer || answer=no
    [[ ${answer:-y} == [Yy]* ]] || give_up "Nothing was installed."
fi

apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
if ((EUID != 0)); then
    command -v sudo >/dev/null || give_up "You are not root, and there is no sudo."
    apt_get=(sudo "${apt_get[@]}")
fi

echo "Installing them."
# One source that is out of reach fails the update, though the rest may have all that is needed.
"${apt_get[@]}" update || true
"${apt_get[@]}" install --yes --no-install-recommends -- "${missing[@]}" >/dev/null || give_up "apt-get failed."
