-- Walks a value that may be nested tables, such as a model's parameters.
local check = require("moontensor.support.check")
local internal = require("moontensor.core").internal

local next_pair = internal.next_pair
local getmetatable, setmetatable, tostring, type = getmetatable, setmetatable, tostring, type

local DEEPEST = 64

local trees = {}

---@param path string
---@param key any
---@return string
local function path_to(path, key)
    if type(key) == "string" and key:find("^[%a_][%w_]*$") then
        return path == "" and key or path .. "." .. key
    end
    return ("%s[%s]"):format(path, type(key) == "string" and ("%q"):format(key) or tostring(key))
end

---@param value any
---@param convert fun(leaf: any): any
---@param keeps_metatables boolean
---@param copies table<table, table> of the tables met so far
---@param depth integer
---@return any
local function mapped(value, convert, keeps_metatables, copies, depth)
    if type(value) ~= "table" then
        return convert(value)
    elseif copies[value] then
        return copies[value]
    elseif depth > DEEPEST then
        check.fail("the tables are nested more than %d deep", DEEPEST)
    end
    local copy, metatable = {}, getmetatable(value)
    copies[value] = copy
    for key, item in next_pair, value do
        copy[key] = mapped(item, convert, keeps_metatables, copies, depth + 1)
    end
    return keeps_metatables and type(metatable) == "table" and setmetatable(copy, metatable) or copy
end

---New tables of the same structure, with `convert` of each value in them that is no table. A table
---that is met twice is converted once, so cycles are kept too.
---@param value any
---@param convert fun(leaf: any): any gives nil to leave the value out
---@param keeps_metatables? boolean
---@return any
function trees.map(value, convert, keeps_metatables)
    return mapped(value, convert, keeps_metatables or false, {}, 1)
end

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
    return type(a) == type(b) and a < b or type(a) == "number" and type(b) == "string"
end

---@param value any
---@param path string
---@param visit fun(leaf: any, path: string, keys: any[])
---@param keys any[]
local function walk(value, path, visit, keys)
    if type(value) ~= "table" then
        return visit(value, path, keys)
    elseif #keys >= DEEPEST then
        check.fail("a table holds itself, or the tables are nested more than %d deep", DEEPEST)
    end
    local order = {}
    for key in next_pair, value do
        if type(key) ~= "string" and type(key) ~= "number" then
            check.fail(
                "%s has a key that is no string or number",
                path == "" and "the table" or path
            )
        end
        order[#order + 1] = key
    end
    table.sort(order, precedes)
    for k = 1, #order do
        keys[#keys + 1] = order[k]
        walk(rawget(value, order[k]), path_to(path, order[k]), visit, keys)
        keys[#keys] = nil
    end
end

---Visits each value that is no table, in the order of the keys, which is the same in every process.
---@param value any
---@param visit fun(leaf: any, path: string, keys: any[]) `path` is as in layers[2].weight
function trees.each(value, visit)
    walk(value, "", visit, {})
end

---Tied weights may be two handles on the same elements. They have the same identity.
---@param tensor Tensor
---@return any
function trees.identity(tensor)
    local place, _, _, address = internal.place_of(tensor)
    local storage = internal.serial(tensor, true) or tensor.device .. address
    return storage .. tensor.dtype .. tensor.ndim .. place
end

return trees
