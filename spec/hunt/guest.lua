-- What a hunt uses inside the harsh host. A hunt is a module with `targets(settings)`, which lists
-- tables that have a name, and `try(target, rng, effort)`.
require("spec.support.steady_pairs")
local harsh = require("harsh_guest")
local random = require("spec.support.random")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local guest = {
    interrupting = harsh.interrupting,
    failing = harsh.failing,
    tracing = harsh.tracing,
    in_mortal = harsh.in_mortal,
}

local position, activity, counts, reported

-- Names what is about to run, in case it never returns.
function guest.begin(text)
    activity = text
    harsh.begin("[" .. position .. "] " .. text)
end

function guest.count(name, amount)
    counts[name] = (counts[name] or 0) + (amount or 1)
end

-- Reports a fault of the current activity, unless this target has had one like it.
function guest.found(problem)
    local kind = problem:gsub("%-?%d[%d.e+]*", ""):sub(1, 50)
    if not reported[kind] then
        reported[kind] = true
        harsh.report(((activity .. " => " .. problem:sub(1, 200)):gsub("%c", " ")))
    end
end

-- Calls `action` with LuaJIT's compiler off, and none of its traces left.
function guest.interpreting(action, ...)
    if runtime.is_compiling then
        jit.off()
        jit.flush()
    end
    action(...)
    if runtime.is_compiling then
        jit.on()
    end
end

-- When one of these cannot allocate, LuaJIT's interpreter puts the message at a stale top of the
-- stack, which can be over a frame. A call from C sets the top first.
-- Parts keep the functions that they find, so this must come before any loads.
function guest.guard_builtins()
    if runtime.is_luajit then
        for _, name in ipairs({ "char", "lower", "reverse", "sub", "upper" }) do
            rawset(string, name, harsh.through_c(string[name]))
        end
        rawset(_G, "tostring", harsh.through_c(tostring))
    end
end

-- Calls an `action` that fails Lua's allocator, as far as this Lua can bear it. Debian 12's LuaJIT
-- then crashes in compiled code, and an older one anywhere, so the specs spare LuaJIT altogether.
function guest.starving_lua(effort, action, ...)
    if not runtime.is_luajit or effort > 1 then
        guest.interpreting(action, ...)
    end
end

function guest.live_bytes()
    runtime.collect()
    return tn.memory().live
end

function guest.check_leak(live_before)
    local leaked = guest.live_bytes() - live_before
    if leaked > 0 then
        guest.found(("leaked %d bytes"):format(leaked))
    end
end

-- Each target has its own stream, so that it can be replayed alone.
local function stream_for(name, seed)
    for index = 1, #name do
        seed = (seed * 131 + name:byte(index)) % 2147483629
    end
    return random(seed)
end

function guest.main(name, settings)
    -- Whatever takes a path must stay in the scratch folder, which is the current one.
    rawset(os, "tmpname", function()
        return "scratch"
    end)
    local hunt = require("spec.hunt." .. name)
    for index, target in ipairs(hunt.targets(settings)) do
        local is_in_time = not settings.stop or os.time() < settings.stop
        if is_in_time and index >= settings.first and target.name:find(settings.only) then
            position, counts, reported = index, { targets = 1 }, {}
            guest.begin(target.name)
            local rng = stream_for(target.name, settings.seed)
            local ok, message = pcall(hunt.try, target, rng, settings.effort)
            if not ok then
                guest.found("the hunt stopped: " .. tostring(message))
            end
            for counted, amount in pairs(counts) do
                harsh.report(("#%s=%d"):format(counted, amount))
            end
        end
    end
end

return guest
