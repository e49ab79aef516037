-- Running the command, and other Lua, in an empty folder.
local child = require("spec.support.child")

local support = { root = require("lfs").currentdir() }
support.lua = assert(os.getenv("MOONTENSOR_TEST_LUA"), "run the specs through make")
support.command = support.lua .. " " .. child.quote(support.root .. "/bin/moontensor")

-- Runs a shell script in which `moontensor` and `lua` are commands. Returns its output and status.
-- Only they get a preloaded sanitizer, which would report the leaks of the system's own tools.
function support.shell(script)
    return child.shell(([[
preload=$LD_PRELOAD && unset LD_PRELOAD
moontensor() { LD_PRELOAD=$preload %s "$@"; }
lua() { LD_PRELOAD=$preload command %s "$@"; }
folder=$(mktemp -d) && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT
%s
]]):format(support.command, support.lua, script))
end

return support
