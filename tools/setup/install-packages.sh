#!/bin/sh
# Usage: install-packages.sh PACKAGE...
# Installs whichever of these Debian packages are missing. On other systems it names them.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Install its equivalents of these Debian packages:"
    printf '  %s\n' "$@"
    exit 0
fi

missing=
for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
    as_root="env"
elif command -v sudo >/dev/null; then
    as_root="sudo env"
else
    echo "There is no sudo here. As root, run: apt-get install$missing" >&2
    exit 1
fi

echo "Installing$missing"
# One unreachable source fails the update, yet the packages may well come from another.
$as_root apt-get -qq update || echo "apt-get update failed; trying the lists at hand" >&2
# shellcheck disable=SC2086 # The list is meant to split into words.
$as_root DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $missing
