# Usage: awk -f includes.awk FILE...
# Checks that the includes under src/ point one way, among the layers and among the binding's folders,
# and that only the binding knows Lua.

BEGIN {
    rank["base"] = 1
    rank["core"] = 2
    rank["kernel"] = rank["device"] = 3
    rank["ops"] = 4
    rank["interop"] = rank["io"] = 5
    rank["binding/state"] = 6
    rank["binding/call"] = 7
    split("functions fuse gradients exchange io host", topics)
    for (k in topics)
        rank["binding/" topics[k]] = 8
    rank["binding"] = 9
}

function refuse(reason) {
    printf "%s:%d: %s\n", FILENAME, FNR, reason
    failed = 1
}

# The first folder of a path written from src/, or two in the binding; "" for a public header.
function layer_of(path,    folders, count) {
    count = split(path, folders, "/")
    if (count > 2 && folders[1] == "binding")
        return "binding/" folders[2]
    return count > 1 ? folders[1] : ""
}

FILENAME ~ /^src\// && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, parts, /["<>]/)
    header = parts[2]
    from = layer_of(substr(FILENAME, 5))
    to = layer_of(header)
    knows_lua = from ~ /^binding/ || FILENAME == "src/moontensor_lua.h"

    if (from != "" && !(from in rank))
        refuse("src/" from "/ is not a known layer")
    else if (header ~ /(^|\/)(lua|lauxlib|lualib|luaconf|luajit|moontensor_lua)\.h$/) {
        if (!knows_lua)
            refuse("only src/binding/ may include " header)
    } else if (header ~ /(^|\/)\.\.?\//)
        refuse("write " header " from src/")
    else if (to in rank && to != from) {
        if (from == "")
            refuse("a public header may not include " header)
        else if (rank[to] >= rank[from])
            refuse(from "/ may not include " header)
    }
}

END { exit failed }
