#!/bin/sh
# Usage: conda-env.sh FOLDER PACKAGE...
# Makes FOLDER a conda-forge environment with these packages, unless it is that already.
set -eu

folder=$1
shift
record=$folder/.moontensor-packages
[ "$(cat "$record" 2>/dev/null)" != "$*" ] || exit 0

if ! command -v micromamba >/dev/null; then
    echo "This target takes packages from conda-forge, which needs micromamba on the PATH." >&2
    echo "It is one executable: install it with your package manager (brew install micromamba)," >&2
    echo "or follow 'Micromamba Installation' in the Mamba manual." >&2
    exit 1
fi

# A finished environment is updated in place, since something may be running from it.
if [ -f "$record" ]; then
    action=install
else
    action=create
fi
echo "Installing from conda-forge into $folder: $*"
micromamba "$action" --quiet --yes --prefix "$folder" --channel conda-forge "$@"
echo "$*" >"$record"
