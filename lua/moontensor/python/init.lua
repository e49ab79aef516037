-- CPython inside LuaJIT: a small bridge for trading tensors with Python's libraries.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
require("moontensor")

if not core.internal.load_python then
    error("moontensor.python is not available in a sandbox", 0)
elseif not pcall(require, "ffi") then
    error("moontensor.python needs LuaJIT's FFI", 0)
end

local bridge = require("moontensor.python.bridge")

local next_pair = core.internal.next_pair
local locked, to_lua, to_python = bridge.locked, bridge.to_lua, bridge.to_python

local py = {}

---@param name string
---@param parameter string
---@param value any
---@param wanted string
local function check_type(name, parameter, value, wanted)
    if type(value) ~= wanted then
        check.expected(value, name .. ": " .. parameter, "a " .. wanted)
    end
end

---@param count integer
---@param values any[]
---@return ffi.cdata*[]
local function convert_all(count, values)
    local converted = {}
    for i = 1, count do
        converted[i] = to_python(values[i])
    end
    return converted
end

---@param name string a function of support.lua
---@param ... any
---@return any
local function ask(name, ...)
    return to_lua(bridge.ask(name, unpack(convert_all(select("#", ...), { ... }))))
end

---@param object userdata
---@param ... any
---@return any
local function call(object, ...)
    local count, values = select("#", ...), { ... }
    local named = getmetatable(values[count]) == bridge.keywords_metatable and values[count] or nil
    local arguments = convert_all(named and count - 1 or count, values)
    return to_lua(bridge.call(to_python(object), arguments, named and bridge.to_dict(named, 1)))
end

---@param object userdata
---@param options { copy: boolean?, device: string? }
---@return boolean
local function must_copy_itself(object, options)
    local device = options.device and ask("device_of", object)
    return device ~= nil and core.internal.needs_producer(device[0], device[1], options)
end

---@param object userdata
---@param options { copy: boolean?, device: string? }?
---@return any tensor
local function import(object, options)
    options = options or {}
    local producer, may_copy = to_python(object), to_python(options.copy ~= false)
    local to_host = to_python(must_copy_itself(object, options))
    local capsule = bridge.ask("capsule_of", producer, may_copy, to_host)
    return bridge.import_capsule(capsule, producer, options)
end

local metatable = bridge.object_metatable
metatable.__metatable = "moontensor.python.Object"

function metatable.__index(object, key)
    return locked(ask, "get", object, key)
end

function metatable.__newindex(object, key, value)
    locked(ask, "put", object, key, value)
end

function metatable.__call(object, ...)
    return locked(call, object, ...)
end

function metatable.__len(object)
    return locked(ask, "length", object)
end

function metatable.__tostring(object)
    return locked(ask, "text", object)
end

-- What tn.from_dlpack calls.
function metatable.__moontensor_import(object, options)
    return locked(import, object, options)
end

---Starts Python. Without this call, any other function starts `python3` from PATH.
---@param options { executable: string? }?
---@param ... nil
function py.start(options, ...)
    check.within("start", check.no_surplus, 1, ...)
    options = check.default(options, {})
    check_type("start", "options", options, "table")
    check.within("start", check.options, options, "executable")
    check_type("start", "executable", check.default(options.executable, ""), "string")
    bridge.start(options.executable)
end

---@param name string such as "torch.nn.functional"
---@param ... nil
---@return any module
function py.import(name, ...)
    check.within("import", check.no_surplus, 1, ...)
    check_type("import", "name", name, "string")
    return locked(ask, "load", name)
end

---Evaluates an expression in `__main__`, with `names` as further variables.
---@param expression string
---@param names table<string, any>?
---@param ... nil
---@return any
function py.eval(expression, names, ...)
    check.within("eval", check.no_surplus, 2, ...)
    check_type("eval", "expression", expression, "string")
    check_type("eval", "names", check.default(names, {}), "table")
    return locked(ask, "evaluate", expression, names)
end

---Runs statements in `__main__`.
---@param source string
---@param ... nil
function py.exec(source, ...)
    check.within("exec", check.no_surplus, 1, ...)
    check_type("exec", "source", source, "string")
    locked(ask, "execute", source)
end

---Marks a table as keyword arguments, to be passed last in a call.
---@param named table<string, any>
---@param ... nil
---@return table
function py.kwargs(named, ...)
    check.within("kwargs", check.no_surplus, 1, ...)
    check_type("kwargs", "named", named, "table")
    local marked = {}
    for key, value in next_pair, named do
        check_type("kwargs", "each key", key, "string")
        marked[key] = value
    end
    return setmetatable(marked, bridge.keywords_metatable)
end

---A bare PyCapsule of a tensor. It takes the options of `to_dlpack`.
---@param ... any the tensor and the options
---@return any
function py.capsule(...)
    local capsule = check.within("capsule", core.internal.capsule, ...)
    return locked(function()
        return to_lua(to_python(capsule))
    end)
end

return py
