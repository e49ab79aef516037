-- Copying, comparing and describing arguments and results of any type.
local tn = require("moontensor")

local unpack = require("spec.support.runtime").unpack

local values = {}

-- In a host the library keeps a `require` of its own, and this is where it shows.
values.require = package.preload["moontensor.ffi"] or require
values.core = values.require("moontensor.core")

local LARGEST_READ = 2 ^ 16
local generator_metatable = debug.getmetatable(tn.random.new(1))
local capsule_metatable = debug.getmetatable(tn.zeros({ 1 }):to_dlpack())

function values.pack(...)
    return { n = select("#", ...), ... }
end

function values.unpack(list, first)
    return unpack(list, first or 1, list.n)
end

function values.sorted_keys(map)
    local keys = {}
    for key in next, map do
        keys[#keys + 1] = key
    end
    table.sort(keys, function(a, b)
        return tostring(a) < tostring(b)
    end)
    return keys
end

local function is_capsule(value)
    return rawequal(debug.getmetatable(value), capsule_metatable)
end

local function is_generator(value)
    return rawequal(debug.getmetatable(value), generator_metatable)
end

function values.is_readable(value)
    return tn.is_tensor(value)
        and value.is_valid
        and not value.is_unsized
        and value.device == "cpu"
        and value.size <= LARGEST_READ
end

-- Rebuilds nested tables, with `change(tensor)` in the place of each tensor.
function values.map(value, change)
    if tn.is_tensor(value) then
        return change(value)
    elseif is_generator(value) then
        return value:copy()
    elseif is_capsule(value) then
        return tn.ones({ 2 }):to_dlpack() -- one cannot be copied
    elseif type(value) ~= "table" then
        return value
    end
    local copy = {}
    for key, item in next, value do
        copy[key] = values.map(item, change)
    end
    return setmetatable(copy, debug.getmetatable(value))
end

local function copy_tensor(tensor)
    if not values.is_readable(tensor) then
        return tensor.is_valid and tensor:alias() or tensor
    end
    local copy = tensor.is_exclusive and tn.exclusive(tensor) or tensor:copy()
    local layout = tensor.layout
    return (layout == "NCHW" or layout == "NHWC") and copy:with_layout(layout) or copy
end

function values.clone(value)
    return values.map(value, copy_tensor)
end

local function show(value, depth, with_elements)
    if tn.is_tensor(value) then
        if not value.is_valid then
            return "invalid"
        end
        local bytes = with_elements and values.is_readable(value) and value:tobytes() or ""
        return value.dtype .. tostring(value.shape) .. bytes
    elseif is_generator(value) then
        return "generator" .. (with_elements and value:copy():uniform() or "")
    elseif is_capsule(value) then
        return tostring(value)
    elseif type(value) == "table" and depth > 0 then
        local parts = {}
        for index, key in ipairs(values.sorted_keys(value)) do
            local label = type(key) == "string" and key .. "=" or ""
            parts[index] = label .. show(rawget(value, key), depth - 1, with_elements)
        end
        return "{" .. table.concat(parts, ",") .. "}"
    elseif type(value) == "number" then
        return value ~= value and "nan" or ("%.17g"):format(value)
    elseif type(value) == "string" then
        return '"' .. (with_elements and value or value:sub(1, 30)) .. '"'
    end
    return (value == nil or type(value) == "boolean") and tostring(value) or type(value)
end

-- A string that changes when the value does. It reads every element of a small tensor.
function values.fingerprint(value)
    return show(value, 5, true)
end

function values.describe(value)
    return show(value, 2, false):sub(1, 80)
end

function values.describe_call(name, arguments)
    local parts = {}
    for index = 1, arguments.n do
        parts[index] = values.describe(arguments[index])
    end
    return name .. "(" .. table.concat(parts, ", ") .. ")"
end

return values
