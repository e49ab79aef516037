-- Allocation failure: in each good call, fails the first allocation, then the second, and so on.
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local tn = require("moontensor")
local values = require("spec.hunt.values")

guest.guard_builtins()

local starve = { targets = require("spec.hunt.surface") }

-- The share of calls, and the number of a call's allocations, that one unit of effort covers.
local SHARE_PER_EFFORT, STEPS_PER_EFFORT = 0.1, 5

local function judge(target, arguments, wanted, heap, refusals, ok, ...)
    guest.count("allocations failed in the " .. heap .. " heap", refusals)
    if ok then
        if wanted and manners.outcome(arguments, ...) ~= wanted then
            guest.found("gave another result")
        end
    elseif refusals == 0 or not tostring((...)):find("not enough memory") then
        guest.found("raised " .. tostring((...)))
    end
    manners.tidy(target, ok, ...)
    return refusals, ok
end

-- A reused block never reaches the host's allocator. Changing the limit gives them all back.
local function drop_spare_blocks()
    tn.configure(tn.configure({ memory_limit = tn.memory().limit - 1 }))
end

-- Gives whether the call got as far as that allocation.
local function fail_one(target, call, wanted, heap, step, stays_empty)
    local arguments = values.clone(call)
    local before = values.fingerprint(arguments)
    guest.begin(
        ("%s with allocation %d of the %s heap failing%s"):format(
            values.describe_call(target.name, call),
            step,
            heap,
            stays_empty and " for good" or ""
        )
    )
    drop_spare_blocks()
    local refusals, ok = judge(
        target,
        arguments,
        wanted,
        heap,
        guest.failing(heap, step, stays_empty, target.run, values.unpack(arguments))
    )
    if not ok and values.fingerprint(arguments) ~= before then
        guest.found("failed, yet changed its arguments")
    end
    return refusals > 0
end

local function fail_each(target, call, rng, effort)
    local wanted = manners.repeatable_outcome(target, call)
    local function drain(heap)
        for _, stays_empty in ipairs({ false, true }) do
            local step = 1
            while fail_one(target, call, wanted, heap, step, stays_empty) do
                step = step + (step < STEPS_PER_EFFORT * effort and 1 or rng:integer(1, step))
            end
        end
    end
    drain("tensor")
    guest.starving_lua(effort, drain, "lua")
end

function starve.try(target, rng, effort)
    for _, call in ipairs(target.calls) do
        if rng:uniform() < SHARE_PER_EFFORT * effort and manners.succeeds(target, call) then
            guest.count("calls starved")
            local before = guest.live_bytes()
            fail_each(target, call, rng, effort)
            guest.check_leak(before)
        end
    end
end

return starve
