#!/bin/sh
# Usage: write-rockspec.sh [URL]
# Prints the rockspec for the sources under the current folder.
set -eu
export LC_ALL=C

version=$(tools/generate/version.sh)

# list FOLDER PATTERN SED_SCRIPT
list() {
    find "$1" -type f -name "$2" | sort | sed "$3"
}

lua_modules() {
    list lua '*.lua' '' | while read -r file; do
        module=$(echo "$file" | sed 's|^lua/||; s|\.lua$||; s|/init$||; s|/|.|g')
        echo "        [\"$module\"] = \"$file\","
    done
}

cat <<ROCKSPEC
-- Written by \`make rockspec\`; edit tools/generate/write-rockspec.sh instead.
rockspec_format = "3.0"
package = "moontensor"
version = "$version-1"

-- The project has no public address, so install it from a checkout: \`luarocks make\` builds the
-- current folder and ignores this URL. \`make rock\` writes a copy of this file with the checkout's
-- own git URL, and packs a source rock from it.
source = { url = "${1:-git+file://.}" }

description = {
    summary = "Fast n-dimensional tensors for Lua and LuaJIT, with DLPack exchange",
    detailed = [[
Strided tensors with NumPy's dtypes, broadcasting and promotion, vectorised and threaded in a C11
core, and shared with other native libraries without a copy. It needs only a C compiler.]],
    license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6" }

build = {
    type = "builtin",
    modules = {
$(lua_modules)
        ["moontensor.core"] = {
            incdirs = { "src" },
            sources = {
$(list src '*.c' 's|.*|                "&",|')
            },
        },
    },
    platforms = {
        unix = { modules = { ["moontensor.core"] = { libraries = { "m", "pthread" } } } },
        linux = { modules = { ["moontensor.core"] = { libraries = { "m", "pthread", "dl" } } } },
    },
    copy_directories = {},
    install = { bin = { moontensor = "bin/moontensor" } },
}
ROCKSPEC
