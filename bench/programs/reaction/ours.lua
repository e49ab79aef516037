-- Gray and Scott's reaction and diffusion on a torus, by `roll`.

local tn = require "moontensor"

local FEED, KILL = 0.04, 0.06

local function laplacian(a)
    return tn.roll(a, 1, 1) + tn.roll(a, -1, 1) + tn.roll(a, 1, 2) + tn.roll(a, -1, 2) - 4 * a
end

local function changes(u, v)
    local reacted = u * v * v
    return 0.16 * laplacian(u) - reacted + FEED * (1 - u),
        0.08 * laplacian(v) + reacted - (FEED + KILL) * v
end

return {
    start = function(random)
        -- Patches grow into a lasting pattern, where fine noise would die away.
        local patches = 0.4 * random:uniform({ 32, 32 }, "float32")
        local v = tn.repeat_interleave(tn.repeat_interleave(patches, 8, 1), 8, 2)
        return { u = 1 - 2 * v, v = v }
    end,
    step = function(s)
        local du, dv = changes(s.u, s.v)
        s.u, s.v = s.u + du, s.v + dv
    end,
    in_place = function(s)
        local du, dv = changes(s.u, s.v)
        s.u:add_(du)
        s.v:add_(dv)
    end,
}
