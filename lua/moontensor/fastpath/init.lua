-- Puts element access that LuaJIT can compile in place of the C functions. Every other Lua keeps
-- those, and so does LuaJIT while its compiler is off, since the FFI is then far slower.
local core = require("moontensor.core")
local next_pair = core.internal.next_pair

-- Raw, since a program may have made it an error to read a global that does not exist.
local jit = _G and rawget(_G, "jit")

---@return boolean
local function is_supported()
    return type(jit) == "table"
        and type(debug) == "table"
        and debug.getmetatable ~= nil
        and jit.status ~= nil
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
for place, functions in next_pair, compiled do
    originals[place] = {}
    for name in next_pair, functions do
        originals[place][name] = core[place][name]
    end
end

---Asking in each access would keep it from compiling, so this asks once in each cycle of the
---collector. Interpreted FFI code makes garbage, which soon brings one about.
local function follow_compiler()
    for place, functions in next_pair, is_compiling() and compiled or originals do
        for name, chosen in next_pair, functions do
            core[place][name] = chosen
        end
    end
    ffi.gc(ffi.new("char[1]"), follow_compiler)
end

follow_compiler()
