-- Gaussian elimination by rows, in float64. The diagonal dominates, so no rows are exchanged.

local tn = require "moontensor"

local function eliminate(a)
    for k = 1, a:len(1) - 1 do
        local factors = a[{ { k + 1 }, { k, k } }] / a:get(k, k)
        a[{ { k + 1 }, { k } }]:sub_(factors * a[{ k, { k } }])
    end
    return a
end

return {
    start = function(random)
        local matrix = random:uniform({ 128, 128 }) + 128 * tn.eye(128)
        return { matrix = matrix, upper = tn.zeros_like(matrix) }
    end,
    step = function(s)
        s.upper = eliminate(s.matrix:copy())
    end,
    in_place = function(s)
        eliminate(s.upper:copy_(s.matrix))
    end,
}
