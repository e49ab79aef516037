-- Run through LUA_INIT by `make test-windows`, so that Debian's busted works under Wine.
package.path = package.path .. ";/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

-- All that busted wants from two C modules: a clock for its summary, and whether to use colour.
package.preload["system"] = function()
    return { gettime = os.clock, monotime = os.clock }
end
package.preload["term.core"] = function()
    return {
        isatty = function()
            return false
        end,
    }
end

-- msvcrt.dll names a file in the root of the drive, and gives the same names in every run.
local tmpname = os.tmpname
os.tmpname = function() -- luacheck: ignore 122
    local path
    repeat
        path = (os.getenv("TEMP") .. tmpname() .. "tmp"):gsub("\\", "/")
    until not require("lfs").attributes(path)
    return path
end
