-- The rows of src/kernel/elementwise/rows.h. At ties and kinks they follow PyTorch.
local dtypes = require("moontensor.support.dtypes")
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local ipairs, type, unpack = ipairs, type, table.unpack or unpack
local is_tensor, where, sigmoid = tn.is_tensor, rules.where, tn.nn.sigmoid

local LN2, LN10, DEGREE = math.log(2), math.log(10), math.pi / 180
local ROOT_HALF, ROOT_PI = math.sqrt(0.5), math.sqrt(math.pi)

---@class moontensor.Partial
---@field [1] string an input's name
---@field [2] string what its gradient needs
---@field [3] fun(g: Tensor, a: moontensor.Arguments): any that gradient

---Keeps a formula from computing in an integer's or a narrower float's dtype.
---@param value any
---@param dtype string
---@return any
local function promoted(value, dtype)
    if type(value) == "number" then
        return value * 1.0
    elseif type(value) == "boolean" then
        return value and 1.0 or 0.0
    end
    local own = is_tensor(value) and value.dtype
    return own and own ~= dtype and own ~= "float64" and value:astype(dtype) or value
end

---@param names string
---@param widens boolean whether 16-bit floats are worked in float32
---@param inputs moontensor.Partial[]
local function declare(names, widens, inputs)
    local by, needs = {}, {}
    for k, input in ipairs(inputs) do
        by[k], needs[input[1]] = input[1], input[2]
    end
    rules.add(names, {
        by = table.concat(by, " "),
        needs = needs,
        is_elementwise = true,
        run = function(g, a, wanted)
            local dtype, gradients = widens and dtypes.widened(g.dtype) or g.dtype, {}
            g, a.result = promoted(g, dtype), promoted(a.result, dtype)
            for _, name in ipairs(by) do
                a[name] = promoted(a[name], dtype)
            end
            for k, input in ipairs(inputs) do
                gradients[k] = wanted[input[1]] and input[3](g, a)
            end
            return unpack(gradients, 1, #inputs)
        end,
    })
end

---For formulas that round once, or compare as the function did.
---@param names string
---@param ... moontensor.Partial
local function exact(names, ...)
    declare(names, false, { ... })
end

---For those of several steps, which could overflow in 16 bits.
---@param names string
---@param ... moontensor.Partial
local function smooth(names, ...)
    declare(names, true, { ... })
end

---@param g Tensor
---@return Tensor
local function unchanged(g)
    return g
end

---@return false
local function zero()
    return false
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function by_base(g, a)
    local base, exponent = a.x1, a.x2
    if type(exponent) == "number" then
        return exponent ~= 0 and g * (exponent * (exponent == 2 and base or base ^ (exponent - 1)))
    end
    return where(tn.eq(exponent, 0), 0, g * (exponent * base ^ (exponent - 1)))
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function by_exponent(g, a)
    local is_flat = tn.logical_and(tn.eq(a.x1, 0), tn.ge(a.x2, 0))
    return g * where(is_flat, 0, a.result * tn.log(a.x1))
end

---A tie shares the gradient.
---@param names string
---@param loses fun(own: any, other: any): any
local function extreme(names, loses)
    local function partial(own, other)
        return function(g, a)
            return where(loses(a[own], a[other]), 0, where(tn.eq(a.x1, a.x2), g * 0.5, g))
        end
    end
    exact(names, { "x1", "x1 x2", partial("x1", "x2") }, { "x2", "x1 x2", partial("x2", "x1") })
end

---A tie goes to the first.
---@param names string
---@param wins fun(x1: any, x2: any): any
local function extreme_of_numbers(names, wins)
    local function partial(is_first)
        return function(g, a)
            local first_wins = tn.logical_or(wins(a.x1, a.x2), tn.isnan(a.x2))
            return where(first_wins, is_first and g or 0, is_first and 0 or g)
        end
    end
    exact(names, { "x1", "x1 x2", partial(true) }, { "x2", "x1 x2", partial(false) })
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function within_bounds(g, a)
    g = a.min and where(tn.ge(a.x, a.min), g, 0) or g
    return a.max and where(tn.le(a.x, a.max), g, 0) or g
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function at_lower_bound(g, a)
    g = where(tn.lt(a.x, a.min), g, 0)
    return a.max and where(tn.lt(a.min, a.max), g, 0) or g
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function at_upper_bound(g, a)
    local is_above = tn.gt(a.x, a.max)
    return where(a.min and tn.logical_or(is_above, tn.lt(a.max, a.min)) or is_above, g, 0)
end

---@param value any
---@param a moontensor.Arguments
---@return any quotient by the sum of the squares of x1 and x2, or 0 where both are
local function over_squares(value, a)
    local length = tn.hypot(a.x1, a.x2)
    length = where(tn.eq(length, 0), 1, length)
    return value / length / length
end

---@param g Tensor
---@param a moontensor.Arguments
---@return any
local function by_gelu(g, a)
    local x = a.x
    if a.approximate ~= "tanh" then
        local density = tn.exp(x * x * -0.5) * (ROOT_HALF / ROOT_PI)
        return g * (tn.erf(x * ROOT_HALF) * 0.5 + 0.5 + x * density)
    end
    local factor, squares = 4 * ROOT_HALF / ROOT_PI, x * x
    local gate = sigmoid(x * (squares * (0.044715 * factor) + factor))
    return g * (gate + gate * (1 - gate) * x * (squares * (3 * 0.044715 * factor) + factor))
end

-- stylua: ignore start
exact("add __add", { "x1", "", unchanged }, { "x2", "", unchanged })
exact("subtract sub __sub", { "x1", "", unchanged }, { "x2", "", function(g) return -g end })
exact("multiply mul __mul",
    { "x1", "x2", function(g, a) return g * a.x2 end },
    { "x2", "x1", function(g, a) return g * a.x1 end })
smooth("divide div __div",
    { "x1", "x2", function(g, a) return g / a.x2 end },
    { "x2", "x2 result", function(g, a) return -g * (a.result / a.x2) end })
exact("remainder __mod", { "x1", "", unchanged },
    { "x2", "x1 x2", function(g, a) return -g * tn.floor_divide(a.x1, a.x2) end })
exact("fmod", { "x1", "", unchanged },
    { "x2", "x1 x2 result", function(g, a) return g * tn.round((a.result - a.x1) / a.x2) end })
smooth("pow __pow", { "x1", "x1 x2", by_base }, { "x2", "x1 x2 result", by_exponent })
exact("negative", { "x", "", function(g) return -g end })
exact("__unm", { "x1", "", function(g) return -g end })
exact("positive real conj", { "x", "", unchanged })
exact("square", { "x", "x", function(g, a) return g * (a.x * 2) end })
smooth("reciprocal", { "x", "result", function(g, a) return -g * (a.result * a.result) end })
exact("abs", { "x", "x", function(g, a) return g * tn.sign(a.x) end })
smooth("lerp",
    { "x1", "weight", function(g, a) return g * (1 - a.weight) end },
    { "x2", "weight", function(g, a) return g * a.weight end },
    { "weight", "x1 x2", function(g, a) return g * (a.x2 - a.x1) end })

extreme("minimum", tn.gt)
extreme("maximum", tn.lt)
extreme_of_numbers("fmin", tn.le)
extreme_of_numbers("fmax", tn.ge)
exact("clip",
    { "x", "x min max", within_bounds },
    { "min", "x min max", at_lower_bound },
    { "max", "x min max", at_upper_bound })
exact("where",
    { "x1", "", function(g, a) return where(a.condition, g, 0) end },
    { "x2", "", function(g, a) return where(a.condition, 0, g) end })
exact("nan_to_num", { "x", "x", function(g, a) return where(tn.isfinite(a.x), g, 0) end })
exact("copysign",
    { "x1", "x1 x2", function(g, a) return g * tn.sign(a.x1) * tn.sign(tn.copysign(1, a.x2)) end },
    { "x2", "", zero })
exact("nextafter", { "x1", "", unchanged }, { "x2", "", zero })

smooth("sqrt", { "x", "result", function(g, a) return g / (a.result * 2) end })
smooth("rsqrt", { "x", "result", function(g, a) return g * a.result * a.result ^ 2 * -0.5 end })
smooth("cbrt", { "x", "result", function(g, a) return g / (a.result * a.result * 3) end })
smooth("hypot",
    { "x1", "x1 result", function(g, a) return g * (a.x1 / a.result) end },
    { "x2", "x2 result", function(g, a) return g * (a.x2 / a.result) end })
exact("exp", { "x", "result", function(g, a) return g * a.result end })
smooth("exp2", { "x", "result", function(g, a) return g * (a.result * LN2) end })
smooth("expm1", { "x", "result", function(g, a) return g * (a.result + 1) end })
exact("log", { "x", "x", function(g, a) return g / a.x end })
smooth("log2", { "x", "x", function(g, a) return g / (a.x * LN2) end })
smooth("log10", { "x", "x", function(g, a) return g / (a.x * LN10) end })
smooth("log1p", { "x", "x", function(g, a) return g / (a.x + 1) end })
smooth("logaddexp",
    { "x1", "x1 x2", function(g, a) return g * sigmoid(a.x1 - a.x2) end },
    { "x2", "x1 x2", function(g, a) return g * sigmoid(a.x2 - a.x1) end })
exact("deg2rad", { "x", "", function(g) return g * DEGREE end })
exact("rad2deg", { "x", "", function(g) return g / DEGREE end })
smooth("sin", { "x", "x", function(g, a) return g * tn.cos(a.x) end })
smooth("cos", { "x", "x", function(g, a) return -g * tn.sin(a.x) end })
smooth("tan", { "x", "result", function(g, a) return g * (a.result * a.result + 1) end })
smooth("asin", { "x", "x", function(g, a) return g * tn.rsqrt(1 - a.x * a.x) end })
smooth("acos", { "x", "x", function(g, a) return -g * tn.rsqrt(1 - a.x * a.x) end })
smooth("atan", { "x", "x", function(g, a) return g / (a.x * a.x + 1) end })
smooth("atan2",
    { "x1", "x1 x2", function(g, a) return over_squares(g * a.x2, a) end },
    { "x2", "x1 x2", function(g, a) return over_squares(-g * a.x1, a) end })
smooth("sinh", { "x", "x", function(g, a) return g * tn.cosh(a.x) end })
smooth("cosh", { "x", "x", function(g, a) return g * tn.sinh(a.x) end })
smooth("tanh", { "x", "result", function(g, a) return g * (1 - a.result * a.result) end })
smooth("asinh", { "x", "x", function(g, a) return g / tn.hypot(a.x, 1) end })
smooth("acosh", { "x", "x", function(g, a) return g * tn.rsqrt(a.x - 1) * tn.rsqrt(a.x + 1) end })
smooth("atanh", { "x", "x", function(g, a) return g / (1 - a.x * a.x) end })
smooth("erf", { "x", "x", function(g, a) return g * (tn.exp(-(a.x * a.x)) * (2 / ROOT_PI)) end })

exact("nn.relu", { "x", "result", function(g, a) return where(tn.le(a.result, 0), 0, g) end })
exact("nn.leaky_relu",
    { "x", "x negative_slope", function(g, a)
        return where(tn.gt(a.x, 0), g, g * (a.negative_slope or 0.01))
    end },
    { "negative_slope", "x", function(g, a) return where(tn.gt(a.x, 0), 0, g * a.x) end })
smooth("nn.sigmoid", { "x", "result", function(g, a) return g * (1 - a.result) * a.result end })
smooth("nn.silu", { "x", "x", function(g, a)
    local gate = sigmoid(a.x)
    return g * gate * (a.x * (1 - gate) + 1)
end })
smooth("nn.hardswish", { "x", "x", function(g, a)
    return where(tn.le(a.x, -3), 0, where(tn.lt(a.x, 3), g * (a.x / 3 + 0.5), g))
end })
smooth("nn.softplus", { "x", "x", function(g, a)
    local scaled = a.beta and a.x * a.beta or a.x
    return where(tn.gt(scaled, a.threshold or 20), g, g * sigmoid(scaled))
end })
smooth("nn.gelu", { "x", "x", by_gelu })
-- stylua: ignore end

rules.public["nn.leaky_relu"].or_out = "negative_slope"
rules.public["nn.softplus"].or_out = "beta"
rules.public.__unm.ignores.x2 = 1 -- Lua passes the operand twice

rules.add("round", { is_constant = true, or_out = "decimals" })
rules.constant([[floor_divide __idiv sign floor ceil trunc imag
    eq not_equal ne less lt less_equal le greater gt greater_equal ge isclose allclose array_equal
    isnan isinf isfinite signbit logical_and logical_or logical_xor logical_not]])
