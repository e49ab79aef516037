-- Moves values between Lua and a running CPython. Python objects are raw `void *` here, and all but
-- `locked` expect the GIL to be held.
local core = require("moontensor.core")
local ffi = require("ffi")
local loader = require("moontensor.python.api")

local next_pair = core.internal.next_pair
local internal, tn = core.internal, core.module
local within = require("moontensor.support.check").within

-- Every call into Python is in this file, and none may be compiled. A library can walk the stack,
-- as PyTorch does for each error, and the unwinder aborts the process at a compiled frame. Without
-- the `jit` library the compiler is never on.
if package.loaded.jit then
    package.loaded.jit.off(true, true)
end

local MAX_DEPTH = 100
local MAX_EXACT = 2 ^ 53

local bridge = { keywords_metatable = {} }

local started = false
---@type table<string, any>
local api

---The names in support.lua, and None.
---@type table<string, ffi.cdata*>
local support = {}

---A Python object in Lua is an empty userdata that owns one reference.
---@type table<userdata, ffi.cdata*>
local objects = setmetatable({}, { __mode = "k" })
local prototype = newproxy(true)
bridge.object_metatable = getmetatable(prototype)

---References that the running calls own, so that an error leaks none.
---@type ffi.cdata*[]
local temporaries = {}

---@param object ffi.cdata*
---@return string
local function bytes_to_string(object)
    local data, size = ffi.new("char *[1]"), ffi.new("ptrdiff_t[1]")
    api.PyBytes_AsStringAndSize(object, data, size)
    return ffi.string(data[0], size[0])
end

local own

---@param object ffi.cdata*
---@return string
local function str_to_string(object)
    return bytes_to_string(own(api.PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape")))
end

---Turns the pending exception into a Lua error.
local function raise()
    local slots = ffi.new("void *[3]") --[[@as any]]
    api.PyErr_Fetch(slots, slots + 1, slots + 2)
    api.PyErr_NormalizeException(slots, slots + 1, slots + 2)
    for i = 0, 2 do
        temporaries[#temporaries + 1] = slots[i]
    end
    local arguments = own(api.Py_BuildValue("(O)", slots[1]))
    local message = support.explain and api.PyObject_Call(support.explain, arguments, nil)
    if message == nil then
        api.PyErr_Clear()
        error("python: an exception that cannot be printed", 0)
    end
    error("python: " .. str_to_string(own(message)), 0)
end

---Takes a new reference, or the NULL that reports an exception, for the rest of the call.
---@param object any
---@return any
function own(object)
    if object == nil then
        raise()
    end
    temporaries[#temporaries + 1] = object
    return object
end

---@param status integer
local function check(status)
    if status ~= 0 then
        raise()
    end
end

---@param items ffi.cdata*[]
---@return ffi.cdata*
local function tuple_of(items)
    local tuple = own(api.PyTuple_New(#items))
    for i, item in ipairs(items) do
        api.Py_IncRef(item)
        check(api.PyTuple_SetItem(tuple, i - 1, item))
    end
    return tuple
end

---@param callable ffi.cdata*
---@param arguments ffi.cdata*[]
---@param keywords ffi.cdata*?
---@return ffi.cdata*
function bridge.call(callable, arguments, keywords)
    return own(api.PyObject_Call(callable, tuple_of(arguments), keywords))
end

---Calls a function of support.lua.
---@param name string
---@param ... ffi.cdata*
---@return ffi.cdata*
function bridge.ask(name, ...)
    return bridge.call(support[name], { ... })
end

---Moves a capsule of ours into a PyCapsule.
---@param capsule any
---@return ffi.cdata*
local function move_capsule(capsule)
    local name = api.hooks.names[capsule:name() == "dltensor" and 1 or 0]
    local object = own(api.PyCapsule_New(capsule:pointer(), name, api.hooks.destroy_capsule))
    capsule:release()
    return object
end

---@param value table
---@return boolean
local function is_sequence(value)
    local count = 0
    for _ in next_pair, value do
        count = count + 1
        if rawget(value, count) == nil then
            return false
        end
    end
    return true
end

---@param value table
---@param depth integer
---@return ffi.cdata*
function bridge.to_dict(value, depth)
    local dict = own(api.PyDict_New())
    for key, item in next_pair, value do
        check(api.PyDict_SetItem(dict, bridge.to_python(key, depth), bridge.to_python(item, depth)))
    end
    return dict
end

---@type table<string, fun(value: any, depth: integer): ffi.cdata*?>
local converters = {}

converters["nil"] = function()
    return support.None
end

function converters.boolean(value)
    return own(api.PyBool_FromLong(value and 1 or 0))
end

function converters.number(value)
    return own(value % 1 == 0 and api.PyLong_FromDouble(value) or api.PyFloat_FromDouble(value))
end

function converters.string(value)
    return own(api.PyUnicode_DecodeUTF8(value, #value, "surrogateescape"))
end

function converters.cdata(value)
    if ffi.istype("int64_t", value) then
        return own(api.PyLong_FromLongLong(value))
    elseif ffi.istype("uint64_t", value) then
        return own(api.PyLong_FromUnsignedLongLong(value))
    end
end

function converters.table(value, depth)
    if depth > MAX_DEPTH then
        error(("python: a table contains itself, or is nested over %d deep"):format(MAX_DEPTH), 0)
    elseif getmetatable(value) == bridge.keywords_metatable then
        error("python: kwargs must be the last argument of a call", 0)
    elseif not is_sequence(value) then
        return bridge.to_dict(value, depth + 1)
    end
    local list = own(api.PyList_New(0))
    for _, item in ipairs(value) do
        check(api.PyList_Append(list, bridge.to_python(item, depth + 1)))
    end
    return list
end

function converters.userdata(value)
    if objects[value] then
        -- With a reference of its own, since nothing may hold the userdata for the whole call.
        api.Py_IncRef(objects[value])
        return own(objects[value])
    elseif tn.is_tensor(value) then
        local device_type, device_id = value:dlpack_device()
        local held = move_capsule(internal.python(value))
        return bridge.ask(
            "Tensor",
            held,
            bridge.to_python(device_type),
            bridge.to_python(device_id)
        )
    elseif getmetatable(value) == "moontensor.Capsule" then
        return move_capsule(within("python", internal.guard_capsule, value))
    end
end

---@param value any
---@param depth integer?
---@return ffi.cdata*
function bridge.to_python(value, depth)
    local convert = converters[type(value)]
    return convert and convert(value, depth or 1)
        or error(("python: cannot pass %s to Python"):format(tostring(value)), 0)
end

---@param object ffi.cdata*
---@return userdata
local function wrap_object(object)
    -- The collector sees only an empty userdata, so tell it about an array's memory.
    internal.note_foreign_bytes(math.max(0, api.PyFloat_AsDouble(bridge.ask("weight", object))))
    local proxy = newproxy(prototype)
    api.Py_IncRef(object)
    objects[proxy] = object
    return proxy
end

---@param object ffi.cdata*
---@return number? value nil if a Lua number cannot hold it exactly
local function exact_integer(object)
    local overflow = ffi.new("int[1]")
    local value = api.PyLong_AsLongLongAndOverflow(object, overflow)
    if overflow[0] == 0 and value >= -MAX_EXACT and value <= MAX_EXACT then
        return tonumber(value)
    end
end

---@param object ffi.cdata*
---@return any
function bridge.to_lua(object)
    local class = own(api.PyObject_Type(object))
    if object == support.None then
        return nil
    elseif class == support.bool then
        return api.PyObject_IsTrue(object) == 1
    elseif api.PyType_IsSubtype(class, support.int) == 1 then
        return exact_integer(object) or wrap_object(object)
    elseif api.PyType_IsSubtype(class, support.float) == 1 then
        -- LuaJIT would take some NaNs for values of other types.
        local is_nan = api.PyObject_IsTrue(bridge.ask("is_nan", object)) == 1
        return is_nan and 0 / 0 or api.PyFloat_AsDouble(object)
    elseif api.PyType_IsSubtype(class, support.str) == 1 then
        return str_to_string(object)
    elseif class == support.bytes then
        return bytes_to_string(object)
    end
    return wrap_object(object)
end

---Imports a PyCapsule, which is marked as used only if that succeeds.
---@param capsule ffi.cdata*
---@param producer ffi.cdata* the array that it comes from, or else the capsule itself
---@param options table
---@return any tensor
function bridge.import_capsule(capsule, producer, options)
    for kind = 0, 1 do
        local name = api.hooks.names[kind]
        if api.PyCapsule_IsValid(capsule, name) == 1 then
            local pointer = api.PyCapsule_GetPointer(capsule, name)
            -- The legacy struct has no read-only flag, so its data may well be immutable.
            local is_legacy = kind == 1
            local is_immutable = is_legacy and not bridge.to_lua(bridge.ask("is_mutable", producer))
            local tensor = internal.from_dlpack(pointer, is_legacy, is_immutable, options)
            api.PyCapsule_SetName(capsule, api.hooks.used_names[kind])
            return tensor
        end
    end
    local text = str_to_string(bridge.ask("text", capsule))
    error(("from_dlpack: %s was consumed already, or is not a DLPack capsule"):format(text), 0)
end

---@param gil integer
---@param mark integer how many temporaries belong to outer calls
---@param ok boolean
---@param result any
---@return any
local function unlock(gil, mark, ok, result)
    for i = #temporaries, mark + 1, -1 do
        api.Py_DecRef(table.remove(temporaries, i))
    end
    api.PyGILState_Release(gil)
    if not ok then
        -- A position inside this file would tell the caller nothing.
        error(type(result) == "string" and result:gsub("^[^\n]-bridge%.lua:%d+: ", "") or result, 0)
    end
    return result
end

---The GIL is held only meanwhile, so that Python's own threads run while Lua does.
---@param action function
---@param ... any
---@return any
local function with_gil(action, ...)
    return unlock(api.PyGILState_Ensure(), #temporaries, pcall(action, ...))
end

local function load_support()
    local builtins = own(api.PyImport_ImportModule("builtins"))
    local names = own(api.PyDict_New())
    for _, name in ipairs({ "export", "describe" }) do
        local method = own(api.PyCFunction_NewEx(api.hooks[name], nil, nil))
        check(api.PyDict_SetItem(names, bridge.to_python(name), method))
    end
    local source = bridge.to_python(require("moontensor.python.support"))
    support.None = bridge.call(own(api.PyObject_GetAttrString(builtins, "exec")), { source, names })
    -- The one reference to `names` that is never dropped keeps every entry alive.
    api.Py_IncRef(names)
    setmetatable(support, {
        __index = function(_, name)
            support[name] = api.PyDict_GetItemString(names, name)
            return support[name]
        end,
    })
end

---Virtual environments share their base's library, so only the prefix tells them apart.
---@param named moontensor.Interpreter
local function check_environment(named)
    local other = bridge.to_lua(bridge.ask("running_instead_of", bridge.to_python(named.prefix)))
    if other then
        loader.refuse_second(named, other)
    end
end

---What the last call of `start` named. If that failed, no other Python starts in its place.
---@type string?
local wanted

---@param executable string?
function bridge.start(executable)
    if started and not executable then
        return
    end
    wanted = executable
    local named
    api, named = loader.start(executable)
    if not getmetatable(support) then
        with_gil(load_support)
    end
    if named then
        with_gil(check_environment, named)
    end
    started = true
end

---Runs `action` with Python started and the GIL held, and returns its first result.
---@param action function
---@param ... any
---@return any
function bridge.locked(action, ...)
    if not started then
        bridge.start(wanted)
    end
    internal.settle() -- Python may hold any tensor's memory
    return with_gil(action, ...)
end

function bridge.object_metatable.__gc(proxy)
    local object = objects[proxy]
    if object then
        objects[proxy] = nil
        local gil = api.PyGILState_Ensure()
        api.Py_DecRef(object)
        api.PyGILState_Release(gil)
    end
end

return bridge
