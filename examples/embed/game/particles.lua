-- Particles that fall and bounce. game.c provides `tn`, and calls the result once a frame.
-- luacheck: read globals tn
local GRAVITY = tn.tensor({ 0, -8 }, "float32")

-- Scratch tensors are made once, so a frame allocates no elements.
local change, is_below

return function(position, velocity, dt)
    change = change or tn.empty_like(position)
    is_below = is_below or tn.empty(#position, "bool")

    velocity:add_(tn.mul(GRAVITY, dt, change[1]))
    position:add_(tn.mul(velocity, dt, change))

    local height, climb = position.T[2], velocity.T[2]
    climb:mul_(-1, { where = tn.lt(height, 0, is_below) })
    height:abs_()
end
