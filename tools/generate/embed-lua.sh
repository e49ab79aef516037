#!/bin/sh
# Usage: embed-lua.sh lua/moontensor/FILE.lua... > embedded_sources.c
# Writes the C file that carries the Lua parts inside libmoontensor.
set -eu

echo '#include "binding/embedded.h"'
number=0
for file in "$@"; do
    number=$((number + 1))
    echo "static const char text_${number}[] = \"\""
    # As string literals, which compile many times faster than lists of numbers.
    od -An -v -to1 "$file" | tr -s ' ' '\134' | sed 's/\\$//; s/.*/"&"/'
    echo ';'
done

echo 'static const mtl_source sources[] = {'
number=0
for file in "$@"; do
    number=$((number + 1))
    name=$(echo "$file" | sed 's|^lua/||; s|\.lua$||; s|/init$||; s|/|.|g')
    echo "    {\"$name\", text_$number, sizeof text_$number - 1},"
done

cat <<'END'
    {NULL, NULL, 0}};

int luaopen_moontensor(lua_State *L)
{
    return mtl_embedded_luaopen(L, sources);
}

mt_status mt_lua_open_sized(lua_State *L, const mt_lua_options *options, size_t options_size,
                            mt_error *error)
{
    return mtl_embedded_open(L, sources, options, options_size, error);
}
END
