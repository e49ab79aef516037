-- Gravity between every pair of bodies, by broadcasting over a last axis of 3.

local DT, SOFTENING = 0.01, 0.01

local function acceleration(p, mass)
    local offset = p:expand_dims(1) - p:expand_dims(2)
    local squared = (offset * offset):sum(3) + SOFTENING
    local strength = mass / (squared * squared:sqrt())
    return (offset * strength:expand_dims(3)):sum(2)
end

return {
    start = function(random)
        return {
            p = random:normal({ 256, 3 }, "float32"),
            v = 0.3 * random:normal({ 256, 3 }, "float32"),
            mass = random:uniform({ 256 }, "float32") / 128,
        }
    end,
    step = function(s)
        s.v = s.v + acceleration(s.p, s.mass) * DT
        s.p = s.p + s.v * DT
    end,
    in_place = function(s)
        s.v:add_(acceleration(s.p, s.mass) * DT)
        s.p:add_(s.v * DT)
    end,
}
