-- Calling a fused function: sorting its arguments, finding their trace and running it.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local encode = require("moontensor.fuse.encode")
local trace = require("moontensor.fuse.trace")

local next_pair = core.internal.next_pair
local error, pcall, rawget, select, type = error, pcall, rawget, select, type
local match, unpack = string.match, table.unpack or unpack
local fingerprint, run_fused = core.internal.fingerprint, core.internal.run_fused

local OWN_ERROR = "^[^\n]-moontensor[./\\]fuse[./\\][%a.]+:%d+: (.*)"

---@class moontensor.Fused
---@field fn function
---@field parameters integer|false false if it takes any number
---@field programs table<integer, table<string, moontensor.Program>> by the number of arguments

---Lets go of a call's tensors, and keeps its table for the next call.
---@param program moontensor.Program
---@param values any[]
---@param ... any the results
---@return any ...
local function finish(program, values, ...)
    for k = 1, #program.changing do
        values[program.changing[k]] = false
    end
    program.spare = values
    return ...
end

---@param program moontensor.Program
---@param mask any
---@param ... any the arguments, then the outputs
---@return any ...
local function execute(program, mask, ...)
    -- A finaliser may call this same program while the table is in use.
    local values = program.spare or { unpack(program.values) }
    program.spare = nil
    for slot = 1, select("#", ...) do
        values[slot] = select(slot, ...)
    end
    values[program.mask] = mask
    for k = 1, #program.plain do
        program.plain[k](values)
    end
    return finish(program, values, run_fused(program.code, values))
end

---@param fused moontensor.Fused
---@param arguments integer how many of the rest are arguments; the others are outputs
---@param mask any
---@param ... any
---@return any ...
local function run(fused, arguments, mask, ...)
    local key = fingerprint(mask, ...)
    if key == nil then
        if mask ~= nil or select("#", ...) > arguments then
            error("fuse: cannot trace writing to an output", 0)
        end
        return fused.fn(...) -- inside another function that is being traced
    end
    local programs = fused.programs[arguments] or {}
    fused.programs[arguments] = programs
    if not programs[key] then
        local results = trace(fused.fn, arguments, { ... })
        programs[key] = encode(results, arguments, mask ~= nil, select(arguments + 1, ...))
    end
    return execute(programs[key], mask, ...)
end

---@param value any
---@return boolean
local function is_options(value)
    return type(value) == "table" and rawget(value, 1) == nil
end

---@param options table
---@return any out, any mask
local function read_options(options)
    -- check.options allocates, so it is asked only to word a refusal.
    for name in next_pair, options do
        if name ~= "out" and name ~= "where" then
            check.within("fuse", check.options, options, "out where")
        end
    end
    return rawget(options, "out"), rawget(options, "where")
end

---For a call that ends with options or nil.
---@param fused moontensor.Fused
---@param ... any
---@return any ...
local function run_with_options(fused, ...)
    local given, count = { ... }, select("#", ...)
    while count > 0 and given[count] == nil do
        count = count - 1
    end
    local out, mask
    if count > (fused.parameters or 0) and is_options(given[count]) then
        out, mask = read_options(given[count])
        given[count], count = nil, count - 1
    end
    local arguments = fused.parameters or count
    if out ~= nil and count > arguments then
        error("fuse: out is given twice", 0)
    end
    count = count > arguments and count or arguments
    local outs = type(out) == "table" and check.sequence(out, "fuse: out") or { out }
    for k = 1, #outs do
        given[count + k] = outs[k]
    end
    return run(fused, arguments, mask, unpack(given, 1, count + #outs))
end

---@param fused moontensor.Fused
---@param ... any
---@return any ...
local function call(fused, ...)
    local count = select("#", ...)
    local arguments = fused.parameters or count
    if count > (fused.parameters or 0) then
        local last = select(count, ...)
        if is_options(last) or last == nil then
            return run_with_options(fused, ...)
        end
    end
    return run(fused, count < arguments and count or arguments, nil, ...)
end

---Gives an error that points into our own files the name "fuse" in place of that position.
---@param ok boolean
---@param ... any the results, or the error
---@return any ...
local function settle(ok, ...)
    if ok then
        return ...
    end
    local problem = ...
    local own = type(problem) == "string" and match(problem, OWN_ERROR)
    error(own and "fuse: " .. (match(own, "^[%w_.]+: (.*)") or own) or problem, 0)
end

---@param fn function
---@return function
return function(fn)
    ---@type moontensor.Fused
    local fused = { fn = fn, parameters = core.internal.parameter_count(fn), programs = {} }
    return function(...)
        return settle(pcall(call, fused, ...))
    end
end
