-- Casts 320 x 180 rays from the origin at four spheres of radius 1, and shades the nearest hit.

local tn = require "moontensor"

local function render(rays, centres, light)
    local depth = tn.full({ rays:len(1) }, 1e9, "float32")
    local shade = tn.zeros_like(depth)
    for i = 1, centres:len(1) do
        local centre = centres[i]
        local along = (rays * centre):sum(2)
        local gap = along * along - ((centre * centre):sum() - 1)
        local distance = along - gap:maximum(0):sqrt()
        local hit = gap:gt(0):logical_and(distance:lt(depth))
        local normal = rays * distance:expand_dims(2) - centre
        depth = tn.where(hit, distance, depth)
        shade = tn.where(hit, (normal * light):sum(2):maximum(0), shade)
    end
    return shade
end

return {
    start = function()
        local rays = tn.ones({ 180, 320, 3 }, "float32")
        rays[{ {}, {}, 1 }] = tn.linspace(-0.8, 0.8, 320)
        rays[{ {}, {}, 2 }] = tn.linspace(-0.45, 0.45, 180):expand_dims(2)
        local centres = { { -2, 0, 4 }, { -0.5, 0.5, 5 }, { 0.5, -0.5, 3.5 }, { 2.5, 1, 5 } }
        return {
            rays = (rays / (rays * rays):sum(3, { keepdims = true }):sqrt()):reshape(-1, 3),
            centres = tn.tensor(centres, "float32"),
            light = tn.tensor({ 0.48, 0.6, -0.64 }, "float32"),
            shade = tn.zeros({ 180 * 320 }, "float32"),
        }
    end,
    step = function(s)
        s.shade = render(s.rays, s.centres, s.light)
    end,
    in_place = function(s)
        s.shade:copy_(render(s.rays, s.centres, s.light))
    end,
}
