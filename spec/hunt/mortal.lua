-- The life of one state in the hunt `closing`, which it tells the outcome of each call. A plan has:
--   name       of the target
--   make       gives the function and its arguments from the module; an offshoot has none
--   places     the finalisers that make the call, a set of "before", "between" and "after"
--   split      the first argument that is younger than the finaliser "between"
--   collect    the allocation at which the collector runs inside one more finaliser
--   exit       the instruction at which a call closes the state
--   setting    a key of SETTINGS
--   is_warm    the call has been made before, so its part is loaded
--   is_fresh   a finaliser makes its own arguments, if it still can
local eager = require("spec.hunt.eager")
local harsh = require("harsh_guest")
local runtime = require("spec.support.runtime")

local tn, values, plan, run, call
local kept = {}

-- Each takes an action, and gives a function that carries it out.
local SETTINGS = {}

function SETTINGS.plain(action)
    return action
end

function SETTINGS.scope(action)
    return function()
        local has_begun
        pcall(tn.scope, function()
            has_begun = true
            action()
        end)
        return has_begun or action()
    end
end

-- It is suspended when the state begins to close, and again when it ends.
function SETTINGS.coroutine(action)
    local resume = coroutine.wrap(function()
        coroutine.yield()
        action()
        coroutine.yield()
    end)
    resume()
    return resume
end

local function tell(place, ok, ...)
    local is_readable, fingerprint = pcall(values.fingerprint, { ... })
    local result, is_address = (...), type((...)) == "cdata"
    if is_address then
        result = tonumber(require("ffi").cast("uintptr_t", result))
    end
    local is_alone = select("#", ...) == 1
    harsh.tell(place, ok, result, is_readable and fingerprint, is_alone, is_address)
end

-- Gives a function that calls the target through `protect`, with arguments that it reads then.
local function attempt(place, arguments, protect, step)
    return SETTINGS[plan.setting](function()
        local is_made, fresh = pcall(plan.is_fresh and values.clone, call)
        tell(place, protect(step, run, values.unpack(is_made and fresh or arguments)))
    end)
end

local function plainly(_, ...)
    return pcall(...)
end

local function at_close(action)
    kept[#kept + 1] = runtime.on_collect(function()
        collectgarbage("stop") -- Lua 5.1 lets it run, once the heap has doubled
        local ok, message = pcall(action)
        if not ok then
            harsh.tell("harness", false, tostring(message))
        end
    end)
end

local function find_offshoot()
    local targets = {}
    require("spec.hunt.offshoots")(targets)
    for _, target in ipairs(targets) do
        if target.name == plan.name then
            return target.run, target.calls[1]
        end
    end
end

-- Lua finalises the youngest first, so this finaliser finds the later arguments gone.
local function place_between()
    local arguments = { n = call.n }
    for index = 1, math.max(call.n, plan.split) do
        if index == plan.split then
            at_close(attempt("between", arguments, plainly))
        end
        arguments[index] = values.clone(call[index])
    end
end

return function(given)
    plan = given
    local before
    at_close(function()
        harsh.tell("closed")
        return before and before()
    end)
    tn = harsh.open()
    values = require("spec.hunt.values")
    if runtime.is_luajit then
        -- LuaJIT of 2022 may never leave a compiled `next` loop inside a finaliser.
        jit.off(values.map)
        jit.off(values.sorted_keys)
    end
    run, call = (plan.make or find_offshoot)(tn)
    before = plan.places.before and attempt("before", values.clone(call), plainly)
    if plan.is_warm then
        attempt("life", values.clone(call), plainly)()
    end
    if plan.collect then
        at_close(attempt("collection", values.clone(call), harsh.collecting, plan.collect))
        eager.finish_cycles()
    end
    if plan.places.between then
        place_between()
    end
    if plan.places.after then
        at_close(attempt("after", values.clone(call), plainly))
    end
    local exit = plan.exit and attempt("exit", values.clone(call), harsh.exiting, plan.exit)
    -- Before Lua 5.4, a sweep that lua_close has interrupted may never end.
    collectgarbage()
    if exit then
        collectgarbage("stop")
        exit()
    end
end
