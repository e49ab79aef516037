-- Another thread overwrites the elements of the arguments during each good call. Any answer will
-- do, but a function that trusts what it read earlier, such as an index or a count, can crash.
local dtypes = require("spec.support.dtypes")
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local scribbler = require("scribbler")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local race = { targets = require("spec.hunt.surface") }

local SHARE_PER_EFFORT, CALLS_PER_EFFORT = 0.05, 10
local MOST_ELEMENTS = 2 ^ 13

local function can_scribble(tensor)
    return values.is_readable(tensor) and tensor.size > 0 and not tensor.is_exclusive
end

-- The aliases keep the storage, should the call free its argument.
local function blocks_of(arguments)
    local blocks = {}
    values.map(arguments, function(tensor)
        if can_scribble(tensor) then
            blocks[#blocks + 1] =
                { tensor:data_ptr(), tensor.size, tensor.itemsize, alias = tensor:alias() }
        end
    end)
    return blocks
end

-- The examples are tiny, and longer operands take other paths.
local function lengthened(call, axis, times)
    return values.map(values.clone(call), function(tensor)
        if not can_scribble(tensor) or tensor.ndim == 0 or tensor.size * times > MOST_ELEMENTS then
            return tensor
        end
        local repetitions = {}
        for index = 1, tensor.ndim do
            repetitions[index] = index == (axis < 0 and tensor.ndim or axis) and times or 1
        end
        return tn.tile(tensor, repetitions)
    end)
end

local function retyped(arguments, dtype)
    return values.map(arguments, function(tensor)
        local can_cast = can_scribble(tensor) and not tensor.dtype:find("complex")
        return can_cast and tensor:astype(dtype) or tensor
    end)
end

local function call_once(target, arguments)
    local ok, result = pcall(target.run, values.unpack(arguments))
    local fault = not ok and manners.fault(target, result)
    if fault then
        guest.found(fault)
    end
    manners.tidy(target, ok, result)
    guest.count(ok and "results" or "errors")
end

local function race_with(target, arguments, rng, effort)
    local blocks = blocks_of(arguments)
    if #blocks == 0 or not manners.succeeds(target, arguments) then
        return
    end
    guest.begin(values.describe_call(target.name, arguments) .. " while its elements change")
    local strokes = scribbler.during(rng:integer(1, 2 ^ 30), blocks, function()
        for _ = 1, CALLS_PER_EFFORT * effort do
            call_once(target, arguments)
        end
    end)
    guest.count("overwrites", strokes)
end

function race.try(target, rng, effort)
    for _, call in ipairs(target.calls) do
        if rng:uniform() < SHARE_PER_EFFORT * effort then
            race_with(target, values.clone(call), rng, effort)
            for _, axis in ipairs({ 1, -1 }) do
                local times = math.floor(2 ^ rng:uniform(1, 11))
                local longer = lengthened(call, axis, times)
                race_with(target, retyped(longer, rng:choice(dtypes.all)), rng, effort)
                race_with(target, longer, rng, effort)
            end
        end
    end
end

return race
