-- Ten rounds of conjugate gradients on Poisson's equation. Each round needs two sums as numbers.

local tn = require "moontensor"

local BEFORE, INNER, AFTER = { 1, -3 }, { 2, -2 }, { 3, -1 }

local function apply(d)
    local padded = tn.pad(d, 1)
    local vertical = padded[{ BEFORE, INNER }] + padded[{ AFTER, INNER }]
    return 4 * d - (vertical + padded[{ INNER, BEFORE }] + padded[{ INNER, AFTER }])
end

local function solve(source)
    local x, r, d = tn.zeros_like(source), source, source
    local squared = (r * r):sum()
    for _ = 1, 10 do
        local applied = apply(d)
        local alpha = squared / (d * applied):sum()
        x, r = x + alpha * d, r - alpha * applied
        local previous = squared
        squared = (r * r):sum()
        d = r + squared / previous * d
    end
    return x
end

return {
    start = function(random)
        local source = random:normal({ 192, 192 }, "float32")
        return { source = source, potential = tn.zeros_like(source) }
    end,
    step = function(s)
        s.potential = solve(s.source)
    end,
    in_place = function(s)
        s.potential:copy_(solve(s.source))
    end,
}
