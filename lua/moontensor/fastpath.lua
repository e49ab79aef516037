-- Puts element access that LuaJIT can compile in place of the C functions. Every other Lua keeps
-- those, and so does LuaJIT while its compiler is off, since the FFI is then far slower.
local core = require("moontensor.core")

-- Raw, since a program may have made it an error to read a global that does not exist.
local jit, pairs = _G and rawget(_G, "jit"), pairs

---@return boolean
local function is_supported()
    return type(jit) == "table"
        and type(debug) == "table"
        and debug.getmetatable ~= nil
        and jit.status ~= nil
        and jit.off ~= nil
        and jit.status()
        and pcall(require, "ffi")
        and pcall(require, "bit")
end

local compiled = is_supported() and require("moontensor.fastpath.access")
if not compiled then
    return
end

local ffi = require("ffi")
local is_compiling = jit.status

local originals = {}
for place, functions in pairs(compiled) do
    originals[place] = {}
    for name in pairs(functions) do
        originals[place][name] = core[place][name]
    end
end

---Asking in each access would keep it from compiling, so this asks once in each cycle of the
---collector. Interpreted FFI code makes garbage, which soon brings one about.
local function follow_compiler()
    for place, functions in pairs(is_compiling() and compiled or originals) do
        for name, chosen in pairs(functions) do
            core[place][name] = chosen
        end
    end
    ffi.gc(ffi.new("char[1]"), follow_compiler)
end

-- LuaJIT of 2022 never leaves a compiled `pairs` loop that misses a guard inside a finaliser.
jit.off(follow_compiler)
follow_compiler()
