-- The wave equation on a drum whose speed of sound varies, by slices.

local tn = require "moontensor"

local BEFORE, INNER, AFTER = { 1, -3 }, { 2, -2 }, { 3, -1 }

return {
    start = function(random)
        return {
            u = random:normal({ 512, 512 }, "float32"),
            v = tn.zeros({ 510, 510 }, "float32"),
            speed = 0.3 + 0.3 * random:uniform({ 510, 510 }, "float32"),
        }
    end,
    step = function(s)
        local u = s.u
        local inner = u[{ INNER, INNER }]
        local vertical = u[{ BEFORE, INNER }] + u[{ AFTER, INNER }]
        local around = vertical + u[{ INNER, BEFORE }] + u[{ INNER, AFTER }]
        s.v:add_(s.speed * s.speed * (around - 4 * inner))
        inner:add_(s.v * 0.5)
    end,
}
