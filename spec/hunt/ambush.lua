-- A finaliser that wrecks the arguments in the middle of each good call: at the first point where
-- the collector can run, then at the second, and so on.
local eager = require("spec.hunt.eager")
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local ambush = { targets = require("spec.hunt.surface") }

-- LuaJIT of 2022 never leaves a compiled `pairs` loop inside a finaliser or under so eager a
-- collector. This compiles nothing, yet unlike jit.off keeps the element access through the FFI.
if runtime.is_compiling then
    require("jit.opt").start("maxrecord=0")
    jit.flush()
end

local SHARE_PER_EFFORT, STEPS_PER_EFFORT = 0.05, 1

local function free_tensors(arguments)
    values.map(arguments, function(tensor)
        pcall(tn.free, tensor) -- one that is lent refuses
    end)
end

local function empty_tables(value)
    for key, item in next, value do
        if type(item) == "table" then
            empty_tables(item)
        end
        rawset(value, key, nil)
    end
end

local function wreck(arguments, with_tables)
    free_tensors(arguments)
    for index = 1, with_tables and arguments.n or 0 do
        if type(arguments[index]) == "table" then
            empty_tables(arguments[index])
        end
    end
end

-- Runs `action` in the nth collection from now. The result tells whether it has, and calls it off.
local function after_collections(count, action)
    local function tick()
        count = count - 1
        if count == 0 then
            action()
        elseif count > 0 then
            runtime.on_collect(tick)
        end
    end
    runtime.on_collect(tick)
    return function()
        local has_run = count == 0
        count = -1
        return has_run
    end
end

local function run_ambushed(target, arguments, step, with_tables)
    local has_run
    local function finish(...)
        local was_ambushed = has_run()
        eager.stop()
        return was_ambushed, ...
    end
    eager.start()
    has_run = after_collections(step, function()
        wreck(arguments, with_tables)
        eager.stop_soon()
    end)
    return finish(pcall(target.run, values.unpack(arguments)))
end

local function judge(target, wanted, was_ambushed, ok, ...)
    local results = ok and values.fingerprint({ ... })
    if not ok then
        local fault = manners.fault(target, (...))
        if fault or not was_ambushed then
            guest.found(fault or "raised " .. tostring((...)))
        end
    elseif wanted and results ~= wanted and not manners.admits_loss(results) then
        guest.found("gave another result")
    end
    manners.tidy(target, ok, ...)
    guest.count("ambushes", was_ambushed and 1 or 0)
    guest.count("calls cut short", ok and 0 or 1)
    return was_ambushed
end

local function ambush_each(target, call, rng, effort, with_tables)
    local _, wanted = manners.repeatable_outcome(target, call)
    local step, last = 1, 4 * STEPS_PER_EFFORT * effort
    repeat
        local arguments = values.clone(call)
        guest.begin(
            ("%s with its %s wrecked in collection %d"):format(
                values.describe_call(target.name, call),
                with_tables and "tables" or "tensors",
                step
            )
        )
        local was_ambushed = judge(
            target,
            not with_tables and wanted,
            run_ambushed(target, arguments, step, with_tables)
        )
        step = step + (step < STEPS_PER_EFFORT * effort and 1 or rng:integer(1, step))
    until not was_ambushed or step > last
end

function ambush.try(target, rng, effort)
    for _, call in ipairs(target.calls) do
        if rng:uniform() < SHARE_PER_EFFORT * effort and manners.succeeds(target, call) then
            ambush_each(target, call, rng, effort, false)
            if values.describe_call("", call):find("{") then
                ambush_each(target, call, rng, effort, true)
            end
        end
    end
end

return ambush
