-- Runs a function on tracers, and records the operations that it applies to them.
--
-- Each operation is also tried at once on examples of one element, which finds its dtype and raises
-- the error that the unfused call would.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local operator_for = require("moontensor.fuse.operators")

local next_pair = core.internal.next_pair
local error, ipairs, pcall, rawget = error, ipairs, pcall, rawget
local select, setmetatable, type = select, setmetatable, type
local find, format = string.find, string.format
local tn, internal = core.module, core.internal
local is_tensor, keep, ones, frozen = tn.is_tensor, tn.keep, tn.ones, tn.frozen

local MAX_INPUTS = 5
local MAX_AXES = 32

---@class moontensor.Node
---@field kind "argument"|"constant"|"operation"|"cast"|"reduction"
---@field example any
---@field is_plain boolean? it has no tensor argument with axes behind it, so Lua computes it
---@field position integer? of an argument
---@field value any of a constant
---@field converted any the tensor that stands for a constant nested table
---@field name string? of the function that made it
---@field variant integer? the number of the operation or reduction
---@field inputs table<integer, moontensor.Node>?
---@field options table?
---@field is_used boolean?

---The nodes of the innermost trace, by their tracers.
---@type table<userdata, moontensor.Node>?
local nodes

---@type table<userdata, boolean>
local tracers = setmetatable({}, { __mode = "k" })

local BRANCHING = "branching on a traced value; choose between values with tn.where"

---@param what string a format
---@param ... any
local function refuse(what, ...)
    error("fuse: cannot trace " .. format(what, ...), 0)
end

---Calls without adding this file's position to an error.
---@param fn function
---@param ... any
---@return any
local function try(fn, ...)
    local ok, result = pcall(fn, ...)
    if not ok then
        error(type(result) == "string" and "fuse: " .. result or result, 0)
    end
    return result
end

---@param value any
---@return any example, boolean is_plain
local function example_of(value)
    if is_tensor(value) and value.ndim > 0 then
        return ones({ 1 }, value.dtype), false
    end
    return value, true
end

---A copy of a nested table that shares its parts as the original does.
---@param value any
---@param copies table<table, table>
---@param depth integer
---@return any
local function snapshot(value, copies, depth)
    if tracers[value] then
        refuse("a table that holds a traced value")
    elseif type(value) ~= "table" or depth > MAX_AXES then
        return value
    elseif not copies[value] then
        copies[value] = {}
        for key, item in next_pair, value do
            copies[value][key] = snapshot(item, copies, depth + 1)
        end
    end
    return copies[value]
end

---@param value any a tracer, or something that the function captured
---@return moontensor.Node
local function node_of(value)
    if tracers[value] then
        local node = nodes and nodes[value]
        if not node then
            refuse("a value that was left over from another trace")
        end
        ---@cast node moontensor.Node
        node.is_used = true
        return node
    end
    value = is_tensor(value) and keep(try(frozen, value)) or snapshot(value, {}, 0)
    local example, is_plain = example_of(value)
    return { kind = "constant", value = value, example = example, is_plain = is_plain }
end

---@param value any
---@return moontensor.Node
local function operand_of(value)
    local node = node_of(value)
    if node.kind == "reduction" then
        refuse("work on the result of %s; a reduction must come last", node.name)
    end
    return node
end

---@param node moontensor.Node
---@return userdata
local function tracer_for(node)
    local tracer = internal.new_tracer()
    ---@cast nodes table<userdata, moontensor.Node>
    tracers[tracer], nodes[tracer] = true, node
    return tracer
end

---@param inputs table<integer, moontensor.Node>
---@param ... any from internal.convert_tables
local function note_conversions(inputs, ...)
    for k, input in next_pair, inputs do
        if input.kind == "constant" and select(k, ...) then
            input.converted = keep((select(k, ...)))
        end
    end
end

---@param node moontensor.Node
---@param ... any
local function record_operation(node, ...)
    local inputs, x = {}, {}
    node.inputs, node.is_plain = inputs, true
    for k = 1, MAX_INPUTS do
        if select(k, ...) ~= nil then
            inputs[k] = operand_of((select(k, ...)))
            x[k], node.is_plain = inputs[k].example, node.is_plain and inputs[k].is_plain
        end
    end
    local operator = operator_for(node.name, x[1], x[2])
    local apply = node.is_plain and internal.apply or internal.apply_to_examples
    node.example = operator and try(operator, x[1], x[2])
        or try(apply, x[1], x[2], x[3], x[4], x[5], node.variant)
    if not node.is_plain then
        node.example = example_of(node.example)
        note_conversions(
            inputs,
            internal.convert_tables(x[1], x[2], x[3], x[4], x[5], node.variant)
        )
    end
end

---@param node moontensor.Node
---@param x any
---@param dtype any
local function record_cast(node, x, dtype)
    if node.options.device ~= nil and node.options.device ~= "cpu" then
        refuse("a move to another device; call to on the result")
    elseif tracers[dtype] then
        refuse("an argument that stands for a dtype; capture the dtype, or use x.dtype")
    end
    local source = operand_of(x)
    node.example = try(tn.astype, source.example, dtype, snapshot(node.options, {}, 0))
    node.inputs, node.is_plain = { source, node_of(dtype) }, source.is_plain
end

---@param node moontensor.Node
---@param x any
local function record_reduction(node, x)
    local options = snapshot(node.options, {}, 0)
    node.options, node.inputs = snapshot(options, {}, 0), { operand_of(x) }
    options.axis = nil
    try(tn[node.name], node.inputs[1].example, options)
end

local metatable = internal.tracer_metatable

---Takes over any call to the library that has a tracer among its arguments.
---@param name string
---@param kind string
---@param variant integer
---@param options table
---@param ... any
---@return userdata
function metatable.__record(name, kind, variant, options, ...)
    local node = { name = name, variant = variant, options = options }
    if name == "__lt" or name == "__le" or name == "__eq" then
        refuse("a Lua comparison, or " .. BRANCHING)
    elseif kind == "writer" or options.out or options.where then
        refuse("%s, which writes to a tensor here; pass an output to the fused function", name)
    elseif kind == "elementwise" then
        node.kind = "operation"
        record_operation(node, ...)
    elseif name == "astype" then
        node.kind = "cast"
        record_cast(node, ...)
    elseif kind == "reduction" then
        node.kind = "reduction"
        record_reduction(node, ...)
    else
        refuse("%s, which cannot be fused; apply it before or after the fused function", name)
    end
    return tracer_for(node)
end

for _, event in ipairs({
    "add",
    "sub",
    "mul",
    "div",
    "mod",
    "pow",
    "unm",
    "idiv",
    "band",
    "bor",
    "bxor",
    "bnot",
    "shl",
    "shr",
    "lt",
    "le",
    "eq",
}) do
    metatable["__" .. event] = core.metatable["__" .. event]
end
metatable.__metatable = "moontensor.Tracer"

---@param tracer userdata
---@param key any
---@return any
function metatable.__index(tracer, key)
    local node = nodes and nodes[tracer]
    if key == "dtype" and node and is_tensor(node.example) then
        return node.example.dtype
    elseif type(key) ~= "string" then
        refuse("indexing; index the argument before the call")
    end
    return rawget(core.methods, key) or refuse("the property %s; only dtype is known", key)
end

function metatable.__newindex()
    refuse("assigning to elements; choose between values with tn.where")
end

function metatable.__len()
    refuse("#, since one trace serves every shape")
end

---@return string
function metatable.__tostring()
    return "traced value"
end

---To Lua every tracer is true, so a test of one goes unseen. But then nothing uses its result.
---@param traced table<userdata, moontensor.Node>
local function check_for_branches(traced)
    for _, node in next_pair, traced do
        local example = node.example
        local is_truth = type(example) == "boolean"
            or is_tensor(example) and example.dtype == "bool"
        if node.name and not node.is_used and (is_truth or node.kind == "reduction") then
            refuse("%s (nothing uses the result of %s)", BRANCHING, node.name)
        end
    end
end

---@param problem any
local function raise_again(problem)
    -- Lua's own messages name a tracer's type, or from 5.3 on its metatable.
    local text = type(problem) == "string" and not find(problem, "^fuse: ") and problem or ""
    if find(text, "userdata") or find(text, "moontensor%.Tracer") then
        if find(text, "attempt to compare") then
            refuse("a Lua comparison, or %s (%s)", BRANCHING, text)
        end
        refuse("code that needs a traced value as a Lua value (%s)", text)
    end
    error(problem, 0)
end

---@param ... any what the function returned
---@return moontensor.Node[]
local function read_results(...)
    local results = {}
    for k = 1, select("#", ...) do
        local value = select(k, ...)
        if not (tracers[value] or is_tensor(value) or type(value) == "number") then
            refuse("result #%d, which is %s", k, check.describe(value))
        end
        results[k] = node_of(value)
    end
    return results[1] and results or refuse("a function that returns nothing")
end

---Booleans and nil are not traced: the function sees them as they are.
---@param given any[]
---@param first integer
---@param last integer
---@return any ...
local function stand_ins(given, first, last)
    if first > last then
        return
    end
    local value = given[first]
    if value ~= nil and type(value) ~= "boolean" then
        local example, is_plain = example_of(value)
        value = tracer_for({
            kind = "argument",
            position = first,
            example = example,
            is_plain = is_plain,
        })
    end
    return value, stand_ins(given, first + 1, last)
end

---@param fn function
---@param count integer of the arguments
---@param given any[]
---@return moontensor.Node[] results
return function(fn, count, given)
    local outer, traced = nodes, {}
    nodes = traced
    local ok, results = internal.call_tracing(function()
        return read_results(fn(stand_ins(given, 1, count)))
    end)
    nodes = outer
    if not ok then
        raise_again(results)
    end
    check_for_branches(traced)
    return results
end
