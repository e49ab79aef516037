-- Each good call in a state that is closing: from finalisers of every age, with the state's own
-- finaliser run in the middle of it, and with the state closed while it is on the stack.
-- Every plan gets a new state, which follows mortal.lua.
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local recipe = require("spec.hunt.recipe")
local runtime = require("spec.support.runtime")
local values = require("spec.hunt.values")

local closing = { targets = require("spec.hunt.surface") }

local SHARE_PER_EFFORT, STEPS_PER_EFFORT = 0.02, 1
local SETTINGS = { "plain", "plain", "scope", "coroutine" }
local EVERYWHERE = { before = true, between = true, after = true }

-- Here the state is open, and the arguments are whole.
local UNDISTURBED = { life = true, after = true, exit = true }

-- These give what the call before them left.
local STATEFUL = { configure = true, print_options = true }

-- From Lua 5.4 on, the collector does not run inside a finaliser.
local CAN_COLLECT = runtime.version < 54

-- A callback passes on the error of whatever it called.
local FROM_CALLBACK = "^[%w_.]+: the Lua state is closing, and its tensors are gone$"

-- An exit after the struct is released, and before it is returned, leaves it with no owner.
local RELEASING = { ["ffi:to_legacy"] = true, ["ffi:to_managed"] = true }

local SOURCE = [[%s local plan = %s
    plan.make = %s
    require("spec.hunt.mortal")(plan)]]

local function judge(subject, place, ok, result, fingerprint, is_alone, is_address)
    local target = subject.target
    if is_alone and result ~= nil and not is_address then
        fingerprint = values.fingerprint({ result })
    end
    local fault
    if not ok then
        local must_work = subject.works and UNDISTURBED[place]
        local is_from_callback = subject.text:find("function") and result:match(FROM_CALLBACK)
        fault = not is_from_callback and manners.fault(target, result)
            or must_work and "raised " .. result
    elseif subject.wanted and fingerprint and fingerprint ~= subject.wanted then
        fault = not manners.admits_loss(fingerprint) and "gave another result"
    end
    if fault then
        guest.found(place .. ": " .. fault)
    end
    manners.tidy(target, ok, is_address and require("ffi").cast("void *", result) or result)
    guest.count(ok and "results" or "errors")
end

-- Says whether the state closed in the middle of the plan's special call.
local function live(subject, rng, plan)
    plan.name, plan.places = subject.target.name, plan.places or {}
    plan.setting, plan.split = SETTINGS[rng:integer(1, #SETTINGS)], rng:integer(1, 2)
    plan.is_warm, plan.is_fresh = rng:uniform() < 0.3, rng:uniform() < 0.5
    local prelude = runtime.is_luajit and not runtime.is_compiling and "jit.off()" or ""
    local source = SOURCE:format(prelude, recipe.of(plan), subject.maker)
    guest.begin(subject.text .. " with " .. recipe.of(plan):gsub('[%[%]"]', ""))
    local has_returned, was_cut
    local leak = guest.in_mortal(source, function(place, ...)
        if place == "closed" then
            was_cut = not has_returned and (plan.collect or plan.exit)
        else
            has_returned = has_returned or place == (plan.collect and "collection" or "exit")
            judge(subject, place, ...)
        end
    end)
    if leak then
        guest.found(leak)
    end
    guest.count("states closed")
    guest.count(
        plan.collect and "closed by a collection" or "closed by an exit",
        was_cut and 1 or 0
    )
    return was_cut
end

-- The call as another state will make it, and what it does in this one.
local function prepare(target, call)
    local subject = { target = target, maker = "nil" }
    if target.places then
        local source = recipe.of(call)
        subject.maker = ("function(tn) return %s, %s end"):format(recipe.of(target.run), source)
        call = recipe.follow(source)
    end
    subject.text = values.describe_call(target.name, call)
    subject.works = manners.succeeds(target, call)
    if not STATEFUL[target.name] then
        subject.wanted = select(2, manners.repeatable_outcome(target, call))
    end
    return subject
end

local function cut_each(subject, rng, effort, means)
    local step = 1
    while live(subject, rng, { [means] = step, places = rng:uniform() < 0.3 and EVERYWHERE }) do
        step = step + (step < STEPS_PER_EFFORT * effort and 1 or rng:integer(1, 4 * step))
    end
end

function closing.try(target, rng, effort)
    local function prepare_any()
        return prepare(target, target.calls[rng:integer(1, #target.calls)])
    end
    live(prepare_any(), rng, { places = EVERYWHERE, collect = CAN_COLLECT and rng:integer(1, 3) })
    for _, call in ipairs(target.calls) do
        if rng:uniform() < SHARE_PER_EFFORT * effort then
            local subject = prepare(target, call)
            live(subject, rng, { places = { before = true } })
            live(subject, rng, { places = { between = true } })
            if not RELEASING[target.name] then
                cut_each(subject, rng, effort, "exit")
            end
            if CAN_COLLECT then
                cut_each(subject, rng, effort, "collect")
            end
        end
    end
end

return closing
