-- The program behind `make soak`: rounds of every hunt, each with a fresh seed.
local launch = require("spec.hunt.launch")

local given = {}
for _, argument in ipairs(arg) do
    local name, value = argument:match("^(%a+)=(.+)$")
    given[name or ""] = value
end

local start, minutes = os.time(), tonumber(given.minutes) or 0
local settings = {
    seed = tonumber(given.seed) or start % 2 ^ 30,
    effort = tonumber(given.effort) or 20,
    patience = tonumber(given.patience),
    only = given.only,
    stop = minutes > 0 and start + 60 * minutes or nil,
    corpus = not given.seed and given.corpus or nil, -- a replay starts afresh
}

local ALL_HUNTS = "fuzz sweep starve coldstart ambush closing race chains fused gradients slopes"

local hunts, totals, found = {}, {}, 0
for hunt in (given.hunt or ALL_HUNTS):gmatch("%a+") do
    hunts[#hunts + 1], totals[hunt] = hunt, {}
end

local function summary(counts, separator)
    local parts = {}
    for name, count in pairs(counts) do
        parts[#parts + 1] = ("%s: %d"):format(name, count)
    end
    table.sort(parts)
    return table.concat(parts, separator)
end

local function is_over()
    return settings.stop and os.time() >= settings.stop
end

local function run(hunt)
    local began = os.time()
    local outcome = launch(hunt, settings)
    local heading = ("HUNT=%s SEED=%d (%d s)  "):format(hunt, settings.seed, os.time() - began)
    print(heading .. summary(outcome.counts, ", "))
    for _, finding in ipairs(outcome.findings) do
        print("  " .. finding)
    end
    io.stdout:flush()
    found = found + #outcome.findings
    outcome.counts.targets, outcome.counts.rounds = nil, 1
    for name, count in pairs(outcome.counts) do
        totals[hunt][name] = (totals[hunt][name] or 0) + count
    end
end

repeat
    for _, hunt in ipairs(hunts) do
        if not is_over() then
            run(hunt)
        end
    end
    settings.seed = settings.seed + 1
until not settings.stop or is_over()

print(("\nIn all, after %.1f minutes:"):format((os.time() - start) / 60))
for _, hunt in ipairs(hunts) do
    print(hunt .. "\n  " .. summary(totals[hunt], "\n  "))
end
print("findings: " .. found)
os.exit(found == 0 and 0 or 1)
