-- The argument sweep: spoils good calls of every public function, in one place or in several.
local guest = require("spec.hunt.guest")
local hostile = require("spec.hunt.hostile")
local manners = require("spec.hunt.manners")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local sweep = { targets = require("spec.hunt.surface") }

local CALLS_PER_EFFORT = 15
local EXHAUSTIVE_EFFORT = 20
local LAST_POLL = 2

local change_names = values.sorted_keys(hostile.changes)

local function pick(target, rng)
    if #target.words > 0 and rng:integer(1, 8) == 1 then
        local word = rng:choice(target.words)
        return word, word
    end
    local chosen = rng:choice(hostile.values)
    return chosen.make(), chosen.source
end

local function options_of(arguments)
    local last = arguments[arguments.n]
    if type(last) ~= "table" or type(next(last)) ~= "string" then
        arguments.n = arguments.n + 1
        arguments[arguments.n] = {}
    end
    return arguments[arguments.n]
end

-- Each changes the arguments and says how.
local spoilers = {}

function spoilers.argument(target, arguments, rng)
    local count = math.max(target.arity, arguments.n)
    local index = rng:integer(1, 12) == 1 and count + 1 or rng:integer(1, math.max(count, 1))
    local value, source = pick(target, rng)
    arguments[index], arguments.n = value, math.max(arguments.n, index)
    return "#" .. index .. " = " .. source
end

function spoilers.option(target, arguments, rng)
    if #target.options == 0 then
        return spoilers.argument(target, arguments, rng)
    end
    local name = rng:choice(target.options)
    local value, source = pick(target, rng)
    if rng:integer(1, 6) == 1 then
        value = rng:integer(0, 1) == 1
        source = tostring(value)
    end
    rawset(options_of(arguments), name, value)
    return name .. " = " .. source
end

function spoilers.entry(target, arguments, rng)
    local list = arguments[rng:integer(1, math.max(arguments.n, 1))]
    if type(list) ~= "table" then
        return spoilers.argument(target, arguments, rng)
    end
    local value, source = pick(target, rng)
    rawset(list, rng:integer(1, rawget(list, 2) and 2 or 1), value)
    return "an entry = " .. source
end

function spoilers.missing(_, arguments, rng)
    arguments.n = rng:integer(0, math.max(arguments.n - 1, 0))
    return "cut short"
end

-- Nested lists of numbers count as tensors here, half of the time.
local function change_tensors(arguments, rng)
    local name, converts = rng:choice(change_names), rng:integer(0, 1) == 1
    local only = rng:integer(1, 3) == 1 and rng:integer(1, math.max(arguments.n, 1))
    local function change(tensor)
        local ok, changed = pcall(hostile.changes[name], tensor)
        return ok and changed or tensor
    end
    for index = only or 1, only or arguments.n do
        local value = arguments[index]
        if type(value) == "table" and value[1] and (converts or index == 1) then
            local ok, tensor = pcall(tn.tensor, value)
            value = ok and tensor or value
        end
        arguments[index] = values.map(value, change)
    end
    return name
end

local KINDS = { "argument", "argument", "argument", "argument", "option", "option", "entry" }

local function spoil(target, arguments, rng)
    local notes = {}
    for _ = 1, rng:choice({ 0, 0, 0, 1, 1, 2 }) do
        notes[#notes + 1] = change_tensors(arguments, rng)
    end
    for _ = 1, rng:choice(#notes > 0 and { 0, 0, 1 } or { 1, 1, 1, 2 }) do
        local kind = rng:integer(1, 30) == 1 and "missing" or rng:choice(KINDS)
        notes[#notes + 1] = spoilers[kind](target, arguments, rng)
    end
    return table.concat(notes, "; ")
end

local function judge(target, arguments, before, ok, ...)
    manners.tidy(target, ok, ...)
    if ok then
        guest.count("results")
        values.fingerprint({ ... }) -- reads them, so a view that strays is seen
        return
    end
    guest.count("errors")
    local message = ...
    local fault = manners.fault(target, message)
    if fault then
        guest.found(fault)
    elseif not message:find(": interrupted") and values.fingerprint(arguments) ~= before then
        guest.found("changed its arguments: " .. message)
    end
end

local function attempt(target, arguments, notes)
    guest.begin(values.describe_call(target.name, arguments) .. " with " .. notes)
    guest.count("calls")
    local before = values.fingerprint(arguments)
    judge(
        target,
        arguments,
        before,
        guest.interrupting(LAST_POLL, target.run, values.unpack(arguments))
    )
end

local function try_each_place(target, call, chosen, options)
    for index = 1, math.max(call.n, 1) do
        local arguments = values.clone(call)
        arguments[index], arguments.n = chosen.make(), math.max(call.n, 1)
        attempt(target, arguments, "#" .. index .. " = " .. chosen.source)
    end
    for _, name in ipairs(options) do
        local arguments = values.clone(call)
        rawset(options_of(arguments), name, chosen.make())
        attempt(target, arguments, name .. " = " .. chosen.source)
    end
end

function sweep.try(target, rng, effort)
    local call, is_exhaustive = rng:choice(target.calls), effort >= EXHAUSTIVE_EFFORT
    for _, chosen in ipairs(is_exhaustive and hostile.values or hostile.essentials) do
        try_each_place(target, call, chosen, is_exhaustive and target.options or {})
    end
    attempt(target, values.pack(), "no arguments")
    for _ = 1, CALLS_PER_EFFORT * effort do
        local arguments = values.clone(rng:choice(target.calls))
        attempt(target, arguments, spoil(target, arguments, rng))
    end
end

return sweep
