-- The program behind `make soak`: rounds of every hunt, each with a fresh seed.
local launch = require("spec.hunt.launch")

local given = {}
for _, argument in ipairs(arg) do
    local name, value = argument:match("^(%a+)=(.+)$")
    given[name or ""] = value
end

local settings = {
    seed = tonumber(given.seed) or os.time() % 2 ^ 30,
    effort = tonumber(given.effort) or 20,
    patience = tonumber(given.patience),
    only = given.only,
}
local stop = os.time() + 60 * (tonumber(given.minutes) or 0)
local totals, found = {}, 0

local function summary(counts)
    local parts = {}
    for name, count in pairs(counts) do
        parts[#parts + 1] = ("%s: %d"):format(name, count)
    end
    table.sort(parts)
    return table.concat(parts, ", ")
end

repeat
    for hunt in (given.hunt or "sweep starve ambush chains"):gmatch("%a+") do
        local outcome = launch(hunt, settings)
        print(("HUNT=%s SEED=%d  %s"):format(hunt, settings.seed, summary(outcome.counts)))
        for _, finding in ipairs(outcome.findings) do
            print("  " .. finding)
        end
        io.stdout:flush()
        found = found + #outcome.findings
        for name, count in pairs(outcome.counts) do
            totals[name] = (totals[name] or 0) + count
        end
    end
    settings.seed = settings.seed + 1
until os.time() >= stop

print(("In all: %s, findings: %d"):format(summary(totals), found))
os.exit(found == 0 and 0 or 1)
