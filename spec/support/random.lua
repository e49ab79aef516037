-- A seeded generator that gives the same numbers on every Lua: `local rng = random(seed)`.
-- It is Lehmer's, whose products stay exact in a double.
local MODULUS, MULTIPLIER = 2147483647, 48271

local Generator = {}
Generator.__index = Generator

-- A number between 0 and 1, or between `low` and `high`.
function Generator:uniform(low, high)
    self.state = self.state * MULTIPLIER % MODULUS
    low, high = low or 0, high or 1
    return low + (high - low) * (self.state / MODULUS)
end

-- A whole number; both ends are included.
function Generator:integer(first, last)
    return first + math.floor(self:uniform() * (last - first + 1))
end

function Generator:choice(list)
    return list[self:integer(1, #list)]
end

local function nested(shape, axis, draw)
    if axis > #shape then
        return draw()
    end
    local list = {}
    for i = 1, shape[axis] do
        list[i] = nested(shape, axis + 1, draw)
    end
    return list
end

-- Nested sequences of whole numbers, for tn.tensor.
function Generator:integers(shape, first, last)
    return nested(shape, 1, function()
        return self:integer(first, last)
    end)
end

-- Nested sequences of fractions, for tn.tensor.
function Generator:uniforms(shape, low, high)
    return nested(shape, 1, function()
        return self:uniform(low, high)
    end)
end

return function(seed)
    local generator = setmetatable({ state = seed % (MODULUS - 1) + 1 }, Generator)
    -- Small seeds would otherwise begin with small numbers.
    for _ = 1, 3 do
        generator:uniform()
    end
    return generator
end
