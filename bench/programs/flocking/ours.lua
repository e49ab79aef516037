-- A flock in the plane is pulled to its centre and turns back at the walls. It reports its energy.

local tn = require "moontensor"

local DT, COHESION = 1 / 60, 0.5

return {
    start = function(random)
        return {
            p = 2 * random:uniform({ 50000, 2 }, "float32") - 1,
            v = 0.3 * random:normal({ 50000, 2 }, "float32"),
            energy = tn.zeros({ 1 }, "float32"),
        }
    end,
    step = function(s)
        local pull = (s.p:mean(1) - s.p) * COHESION
        local v = s.v + pull * DT
        s.v = tn.where(s.p:abs():gt(1), -v, v)
        s.p = s.p + s.v * DT
        s.energy:set(1, (s.v * s.v):sum())
    end,
    in_place = function(s)
        local p, v = s.p, s.v
        local pull = (p:mean(1) - p) * COHESION
        v:add_(pull * DT)
        v:copy_(tn.where(p:abs():gt(1), -v, v))
        p:add_(v * DT)
        s.energy:set(1, (v * v):sum())
    end,
}
