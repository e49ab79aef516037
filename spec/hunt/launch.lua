-- Runs one hunt in spec/native/harsh_host.c, and gathers what it counted and found.
local child = require("spec.support.child")
local host = require("harsh_host")
local runtime = require("spec.support.runtime")
local shrink = require("spec.hunt.fused.shrink")

local SIGVTALRM = 26
local PRELUDE = runtime.is_luajit and not runtime.is_compiling and "jit.off() " or ""
local GUEST = [[require("spec.hunt.guest").main(%q, {
    seed = %d, effort = %d, only = %q, first = %d, corpus = %q, stop = %s })]]

local function add_lines(outcome, text)
    for line in text:gmatch("[^\n]+") do
        local name, count = line:match("^#(.-)=(%d+)$")
        if name then
            outcome.counts[name] = (outcome.counts[name] or 0) + tonumber(count)
        else
            outcome.findings[#outcome.findings + 1] = line
        end
    end
end

-- Gives {counts=, findings=}. `settings` has a seed and an effort, and perhaps:
--   only      a pattern for the names of the targets
--   patience  the seconds of processor time that make a hang
--   stop      the time after which no target starts
--   corpus    a folder where the fuzzer keeps its inputs
return function(hunt, settings)
    local outcome = { counts = {}, findings = {} }
    local folder = assert(child.shell("mktemp -d"):match("^(/[^\n]+)\n$"))
    local first = 1
    while first do
        local source = GUEST:format(
            hunt,
            settings.seed,
            settings.effort,
            settings.only or "",
            first,
            settings.corpus or "",
            settings.stop and ("%.0f"):format(settings.stop) or "nil"
        )
        local text, signal, activity = host.run(PRELUDE .. source, folder, settings.patience or 60)
        add_lines(outcome, text)
        if signal then
            local kind = signal == SIGVTALRM and "hang" or "crash (signal " .. signal .. ")"
            add_lines(outcome, kind .. ": " .. activity)
        end
        local fatal_target = signal and activity:match("^%[(%d+)%]")
        first = fatal_target and tonumber(fatal_target) + 1
    end
    local has_programs = hunt == "fused" or hunt == "gradients"
    for index, finding in ipairs(has_programs and outcome.findings or {}) do
        outcome.findings[index] = shrink.finding(hunt, finding, function(source)
            return host.run(PRELUDE .. source, folder, settings.patience or 60)
        end)
    end
    child.shell("rm -r " .. child.quote(folder))
    return outcome
end
