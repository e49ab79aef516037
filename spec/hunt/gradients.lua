-- Random programs, whose gradients must be right. The parts are in gradients/.
local compare = require("spec.hunt.gradients.compare")
local generate = require("spec.hunt.gradients.generate")
local guest = require("spec.hunt.guest")
local tn = require("moontensor")

local gradients = {}

local PROGRAMS_PER_EFFORT = 10
local EVERY_THEME = { "values", "writes", "writes", "control", "fusion", "nesting" }

-- Fails one of our allocations, or all from it on, or interrupts.
local function hardship(rng)
    local step, kind = rng:integer(1, 12), rng:integer(1, 3)
    return function(...)
        if kind == 3 then
            return guest.interrupting(1 + step % 3, ...)
        end
        tn.configure(tn.configure({ memory_limit = tn.memory().limit - 1 })) -- drops spare blocks
        return select(2, guest.failing("tensor", step, kind == 2, ...))
    end
end

local TARGETS = {
    { name = "writes", themes = { "values", "writes", "writes" } },
    { name = "control", themes = { "values", "writes", "control" } },
    { name = "fusion", themes = { "values", "writes", "fusion" } },
    { name = "nesting", themes = EVERY_THEME },
    { name = "foreign", themes = { "values", "writes", "foreign" }, may_refuse = true },
    {
        name = "hardships",
        themes = { "values", "writes", "fusion", "nesting" },
        hardship = hardship,
    },
}

function gradients.targets(settings)
    for _, target in ipairs(TARGETS) do
        target.seed = settings.seed
    end
    return TARGETS
end

function gradients.try(target, rng, effort)
    local live = guest.live_bytes()
    for index = 1, PROGRAMS_PER_EFFORT * effort do
        local heading = ("SEED=%d ONLY=%s, program %d"):format(target.seed, target.name, index)
        local lines = generate(target.themes, rng)
        guest.begin(heading .. " @ " .. table.concat(lines, " @ ") .. " @")
        local attempt = target.hardship and target.hardship(rng)
        local fault, outcome = compare(table.concat(lines, "\n"), attempt)
        if fault or outcome == "refused" and not target.may_refuse then
            return guest.found(fault or "refused")
        end
        guest.count("programs " .. outcome)
    end
    guest.begin(target.name)
    collectgarbage() -- an export holds its tensor for one cycle more
    guest.check_leak(live)
end

return gradients
