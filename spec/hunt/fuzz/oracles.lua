-- What the targets of the fuzzer share.
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local values = require("spec.hunt.values")

local oracles = {}

-- The pieces of `text` between tildes. A line break before an indent counts as one.
function oracles.words(text)
    local words = {}
    for word in text:gsub("\n +", "~"):gmatch("[^~]+") do
        words[#words + 1] = word
    end
    return words
end

-- Passes on what pcall gave for the function `name`, and reports an error that is not clear. No
-- input is large, so a lack of memory means that a length in it was believed.
function oracles.judged(name, ok, ...)
    local message = ...
    local fault = not ok and manners.fault({ name = name }, message)
    if fault or not ok and message:find("not enough memory") then
        guest.found(fault or "unbounded memory: " .. message)
    end
    return ok, ...
end

function oracles.agree(what, got, wanted)
    if values.fingerprint(got) ~= values.fingerprint(wanted) then
        guest.found(
            ("%s gave %s, not %s"):format(what, values.describe(got), values.describe(wanted))
        )
    end
end

return oracles
