-- Rotary position embeddings.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local layers = require("moontensor.support.layers")

local tn, internal = core.module, core.internal
local huge, tostring = math.huge, tostring

---Gives the positions in float64, shaped to broadcast against x with one feature.
---@param value any
---@param x Tensor
---@return Tensor
local function read_positions(value, x)
    local positions, count = tn.asarray(check.real(value, "positions"), "float64"), x:len(-2)
    if positions.ndim == 0 then
        return tn.arange(0, count, "float64"):add_(positions):reshape(count, 1)
    elseif positions.ndim == 1 or x.ndim == 2 then
        return layers.check_shape(positions, "positions", { count }):reshape(count, 1)
    end
    local shape = { positions:len(1) == 1 and 1 or x:len(1), count }
    layers.check_shape(positions, "positions", shape)
    for axis = 2, x.ndim do
        shape[axis] = axis == x.ndim - 1 and count or 1
    end
    return positions:reshape(shape)
end

internal.define({
    name = "nn.rotary_embedding",
    required = "x positions",
    options = "theta interleaved out where",
    run = function(x, positions, options)
        x = check.array(x, "x")
        local dtype = layers.promote(layers.check_float(x.dtype), options)
        local theta = check.number(check.default(options.theta, 10000), "theta")
        if not (theta > 0 and theta < huge) then
            check.expected(theta, "theta", "positive and finite")
        elseif x.ndim < 2 or x:len(-1) % 2 ~= 0 then
            local wanted = "(..., positions, features) with an even number of features"
            check.fail("x must have shape %s, got %s", wanted, tostring(x.shape))
        end
        -- In float32 the angle at position 100,000 could be off by 0.004.
        local half, wide = x:len(-1) / 2, dtypes.widened(dtype)
        local angles = read_positions(positions, x) / theta ^ (tn.arange(0, half, "float64") / half)
        local cos, sin = tn.cos(angles):astype(wide), tn.sin(angles):astype(wide)

        local shape = x.shape
        local axis = check.flag(options.interleaved, "interleaved") and x.ndim + 1 or x.ndim
        shape[x.ndim], shape[x.ndim + 1] = half, half
        shape[axis] = 2
        local a, b = x:reshape(shape):unstack(axis)
        local turned = tn.stack({ a * cos - b * sin, b * cos + a * sin }, axis)
        return layers.deliver(tn.asarray(turned:reshape(x.shape), dtype), options)
    end,
})
