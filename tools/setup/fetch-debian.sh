#!/bin/sh
# Usage: fetch-debian.sh FOLDER ARCHITECTURE PACKAGE...
# Unpacks Debian packages of any architecture into FOLDER, without their dependencies. With the
# architecture "source", each package's source goes to FOLDER/PACKAGE. apt's state is kept beside
# FOLDER, so the system's architectures and sources stay as they are.
set -eu

mkdir -p "$1"
folder=$(cd "$1" && pwd)
architecture=$2
shift 2

state=$folder.apt
rm -rf "$state"
mkdir -p "$state/lists/partial" "$state/downloads"
trap 'rm -rf "$state"' EXIT
cd "$state/downloads"

kind=deb
[ "$architecture" != source ] || kind=deb-src
# The mirror and release that this system takes its own packages from.
# shellcheck disable=SC2016 # apt expands these.
apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' 'Component: main' |
    sort -u | head -n 1 >"$state/mirror"
read -r mirror release <"$state/mirror" || {
    echo "apt knows no Debian mirror: run apt-get update" >&2
    exit 1
}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "$kind [signed-by=$keyring] $mirror $release main" >"$state/sources.list"
: >"$state/status"

private_apt() {
    apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status" \
        -o "Dir::Cache=$state" -o "Dir::Etc::SourceList=$state/sources.list" \
        -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)" \
        -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" "$@"
}

# The authors' own archive, without Debian's patches. Most wrap their files in one folder.
unpack_source() {
    mkdir "$1"
    tar -xf "$1"_*.orig.tar.?z -C "$1"
    rm -rf "${folder:?}/$1"
    set -- "$1" "$1"/*
    if [ $# -eq 2 ]; then mv "$2" "$folder/$1"; else mv "$1" "$folder/$1"; fi
}

echo "Fetching $* ($architecture)"
private_apt update
if [ "$architecture" = source ]; then
    private_apt source --download-only --only-source "$@"
    for package in "$@"; do
        unpack_source "$package"
    done
else
    private_apt download "$@"
    for archive in *.deb; do
        dpkg-deb -x "$archive" "$folder"
    done
fi
