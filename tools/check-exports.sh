#!/bin/sh
# Usage: check-exports.sh LIBRARY...
# A module may export only luaopen_* and what the public headers declare, since any other symbol
# can collide with one of the host's. It may not link liblua, which would be a second Lua.
set -eu

status=0
refuse() {
    echo "$module $1"
    status=1
}

for module in "$@"; do
    case $module in
    *.a) symbols=$(nm --extern-only --defined-only --format=just-symbols "$module") ;;
    *) symbols=$(nm --dynamic --defined-only --format=just-symbols "$module") ;;
    esac
    echo "$symbols" | grep -qx luaopen_moontensor_core || refuse "lacks luaopen_moontensor_core"
    for symbol in $symbols; do
        case $symbol in
        luaopen_*) ;;
        *) grep -qE "^([A-Za-z].*[ *])?$symbol\(" src/*.h || refuse "exports $symbol" ;;
        esac
    done
    if readelf -d "$module" | grep -q 'NEEDED.*liblua'; then
        refuse "links liblua"
    fi
done
exit $status
