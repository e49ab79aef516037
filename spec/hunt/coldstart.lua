-- Allocation failure while a Lua part loads, which it does in the first call of one of its
-- functions. Each failure must leave the next call able to load it.
local guest = require("spec.hunt.guest")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")
local values = require("spec.hunt.values")

guest.guard_builtins()

local coldstart = {}

local x = tn.tensor({ { 4, 1 }, { 1, 3 } })

local CALLS = {
    { "tostring", tostring, x },
    { "decode", tn.decode, "a,b\n1,2\n", "csv" },
    { "encode", tn.encode, { x = x }, "npz" },
    { "describe", tn.describe, x },
    { "einsum", tn.einsum, "ij,jk", x, x },
    { "fft.fftfreq", tn.fft.fftfreq, 4 },
    { "map", tn.map, x, math.abs },
    { "median", tn.median, x },
    { "nn.linear", tn.nn.linear, x, x },
    { "pad", tn.pad, x, 1 },
    { "plot.line", tn.plot.line, x, { format = "svg" } },
    { "roll", tn.roll, x, 1 },
    { "tril", tn.tril, x },
    { "unique_values", tn.unique_values, x },
}

function coldstart.targets()
    local targets = {}
    for index, call in ipairs(CALLS) do
        targets[index] = { name = call[1], call = values.pack(runtime.unpack(call, 2)) }
    end
    return targets
end

local function fail_each(target, rng, effort)
    local step, stays_empty = 0, rng:integer(0, 1) == 1
    local refusals, ok, result
    repeat
        step = step + rng:integer(1, math.ceil((step + 1) / (5 * effort)))
        guest.begin(("the first %s, with allocation %d failing"):format(target.name, step))
        refusals, ok, result = guest.failing("lua", step, stays_empty, values.unpack(target.call))
        guest.count("allocations failed in the lua heap", refusals)
        if not ok and not tostring(result):find("not enough memory") then
            return guest.found("raised " .. tostring(result))
        end
    until ok
    local again = target.call[1](values.unpack(target.call, 2))
    if values.fingerprint(result) ~= values.fingerprint(again) then
        guest.found("gave another result than the next call")
    end
end

function coldstart.try(target, rng, effort)
    guest.starving_lua(effort, fail_each, target, rng, effort)
end

return coldstart
