-- Loads the Lua parts from inside libmoontensor, with a `require` and globals of their own.
-- In a sandbox those globals hold nothing that reaches outside the state, so a script gains nothing
-- by finding them, and they are copied now, so it gains nothing by replacing its own later.
-- This chunk has no globals at all, since on Lua 5.1 each of its functions would lead to them.
local core, load_chunk, host = ...

local next_pair = core.internal.next_pair
local error, ipairs, type = host.error, host.ipairs, host.type
local is_sandboxed = core.internal.is_sandboxed

local PURE_VALUES = [[_VERSION assert error getmetatable ipairs pcall rawequal rawget rawset
    select setmetatable tonumber tostring type xpcall]]
local PURE_LIBRARIES = "math string table"
local OPTIONAL_MODULES = { "moontensor.ffi", "moontensor.python" }

---From Lua 5.2 on, a host may have put a library behind a proxy with __pairs.
---@param library table
---@return any ... what a for loop takes
local function members(library)
    if host._VERSION == "Lua 5.1" then
        return next_pair, library
    end
    return host.pairs(library)
end

---@return table<string, any>
local function copy_pure_globals()
    local globals = {}
    for name in PURE_VALUES:gmatch("%S+") do
        globals[name] = host[name]
    end
    for library in PURE_LIBRARIES:gmatch("%S+") do
        globals[library] = {}
        for name, value in members(host[library]) do
            globals[library][name] = value
        end
    end
    globals.unpack = host.table.unpack or host.unpack
    globals.string.dump = nil
    return globals
end

---@return fun(name: string): any
local function make_require()
    local globals = is_sandboxed and copy_pure_globals()
        or host.setmetatable({}, { __index = host })
    local host_require = not is_sandboxed and host.require or nil
    local loaded = { ["moontensor.core"] = core }
    function globals.require(name)
        if loaded[name] == nil then
            local chunk = name ~= "moontensor.support.embedded" and load_chunk(name, globals)
            if not chunk then
                return (host_require or error)(host_require and name or "no module " .. name)
            end
            local result = chunk(name)
            loaded[name] = result == nil or result
        end
        return loaded[name]
    end
    return globals.require
end

core.require = core.require or make_require()
local module = core.require("moontensor")

local package = host.package
if type(package) == "table" and package.loaded and package.preload then
    package.loaded.moontensor = module
    for _, name in ipairs(is_sandboxed and {} or OPTIONAL_MODULES) do
        package.preload[name] = core.require
    end
end
return module
