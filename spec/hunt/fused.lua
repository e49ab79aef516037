-- Random programs, which must do the same in tn.fuse as in tn.scope. The parts are in fused/.
local compare = require("spec.hunt.fused.compare")
local generate = require("spec.hunt.fused.generate")
local guest = require("spec.hunt.guest")
local internal = require("spec.hunt.values").core.internal

local fused = {}

local BASIC = "arithmetic arithmetic views writes writes "
local MIXED = BASIC .. BASIC .. "reductions control control "

-- A theme of statements.lua is drawn as often as it is named. `programs` is per unit of effort.
local TARGETS = {
    { "arithmetic", "tiny", "arithmetic", statements = 6, programs = 30 },
    { "writes", "tiny", BASIC, statements = 10, programs = 40 },
    { "views", "tiny", BASIC .. "views views views", statements = 10, programs = 30 },
    { "reductions", "tiny", BASIC .. "reductions reductions", statements = 8, programs = 20 },
    { "control", "tiny", MIXED .. "control control", statements = 12, programs = 20 },
    { "lifetimes", "tiny", MIXED .. "lifetimes lifetimes", statements = 10, programs = 8 },
    { "foreign", "tiny", MIXED .. "foreign foreign foreign", statements = 10, programs = 30 },
    { "loops", "tiny", BASIC .. "writes loops loops loops", statements = 5, programs = 15 },
    { "long", "tiny", BASIC .. "length length", statements = 4, programs = 4 },
    { "hardships", "tiny", MIXED .. "reductions foreign", statements = 10, programs = 20 },
    { "hardships-large", "large", BASIC .. "reductions", statements = 5, programs = 3 },
    { "medium", "medium", MIXED .. "reductions foreign", statements = 10, programs = 20 },
    { "large", "large", BASIC .. "reductions", statements = 4, programs = 2 },
}

function fused.targets(settings)
    for _, target in ipairs(TARGETS) do
        target.name, target.scale, target.themes = target[1], target[2], target[3]
        target.seed = settings.seed
    end
    return TARGETS
end

function fused.try(target, rng, effort)
    local live, passes = guest.live_bytes(), internal.fusion_counts()
    for index = 1, target.programs * effort do
        local heading = ("SEED=%d ONLY=%s, program %d"):format(target.seed, target.name, index)
        guest.begin(heading .. ", while it was written")
        local lines = generate(target, rng)
        guest.begin(heading .. " @ " .. table.concat(lines, " @ ") .. " @")
        local fault, world = compare(table.concat(lines, "\n"))
        guest.count("programs")
        guest.count("calls", world.calls)
        guest.count("calls that returned", world.completed)
        guest.count("programs cut short", world.is_cut_short and 1 or 0)
        if fault then
            return guest.found(fault)
        end
    end
    guest.count("passes", internal.fusion_counts() - passes)
    guest.begin(target.name)
    for _ = 1, 20 do -- each export holds the tensor before it
        collectgarbage()
    end
    guest.check_leak(live)
end

return fused
