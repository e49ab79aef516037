-- Particles that fall through air and bounce in a box: 11 elementwise operations on 200,000 values.

local tn = require "moontensor"

local DT, GRAVITY, DRAG = 1 / 60, -0.5, 0.01

return {
    start = function(random)
        return {
            p = 2 * random:uniform({ 200000 }, "float32") - 1,
            v = random:normal({ 200000 }, "float32"),
        }
    end,
    step = function(s)
        local v = s.v + (GRAVITY - s.v * DRAG) * DT
        local p = s.p + v * DT
        s.v = tn.where(p:abs():gt(1), -v, v)
        s.p = p:clip(-1, 1)
    end,
    in_place = function(s)
        local p, v = s.p, s.v
        v:add_((GRAVITY - v * DRAG) * DT)
        p:add_(v * DT)
        v:copy_(tn.where(p:abs():gt(1), -v, v))
        p:clip_(-1, 1)
    end,
}
