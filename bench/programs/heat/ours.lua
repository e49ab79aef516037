-- The heat equation on a plate with fixed edges, by slices.

local BEFORE, INNER, AFTER = { 1, -3 }, { 2, -2 }, { 3, -1 }

return {
    start = function(random)
        return { u = random:uniform({ 512, 512 }, "float32") }
    end,
    step = function(s)
        local u = s.u
        local inner = u[{ INNER, INNER }]
        local vertical = u[{ BEFORE, INNER }] + u[{ AFTER, INNER }]
        local around = vertical + u[{ INNER, BEFORE }] + u[{ INNER, AFTER }]
        inner:add_(0.2 * (around - 4 * inner))
    end,
}
