-- The layers that normalise.
local layers = require("moontensor.support.layers")
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local along_channels, widened = layers.along_channels, layers.widened

local KEEP = { keepdims = true }

---The gradient through giving some axes a mean square of 1.
---@param g Tensor
---@param x Tensor
---@param axes integer[]
---@param eps number
---@param centres boolean whether their mean was first made 0
---@return Tensor gradient
---@return Tensor normalized
local function through_normalizing(g, x, axes, eps, centres)
    x = centres and x - x:mean(axes, KEEP) or x
    local scale = 1 / tn.sqrt((x * x):mean(axes, KEEP) + eps)
    local normalized = x * scale
    local along = (g * normalized):mean(axes, KEEP)
    return ((centres and g - g:mean(axes, KEEP) or g) - normalized * along) * scale, normalized
end

---@param a moontensor.Arguments
---@return integer[]
local function normalized_axes(a)
    local shape, axes = a.normalized_shape or a.shapes.weight or 1, {}
    for back = 1, type(shape) == "number" and 1 or #shape do
        axes[back] = -back
    end
    return axes
end

local LEAST_EPS = { float32 = 2 ^ -23, float64 = 2 ^ -52 }

for _, name in ipairs({ "nn.layer_norm", "nn.rms_norm" }) do
    local centres = name == "nn.layer_norm"
    rules.add(name, {
        by = "x weight bias",
        needs = "x weight",
        run = function(g, a)
            g = widened(g)
            local eps = a.eps or centres and 1e-5 or LEAST_EPS[a.x.dtype] or LEAST_EPS.float32
            local x, scaled = tn.asarray(a.x, g.dtype), a.weight and g * a.weight or g
            local of_x, normalized =
                through_normalizing(scaled, x, normalized_axes(a), eps, centres)
            return of_x, g * normalized, g
        end,
    })
end

rules.add("nn.group_norm", {
    by = "x weight bias",
    needs = "x weight",
    run = function(g, a, wanted)
        if g.size == 0 then
            return false, false, false
        end
        g = widened(g)
        local shape, axes = g.shape, layers.axes_but_channels(g.ndim)
        local groups = { shape[1], a.num_groups, -1 }
        local scaled = (a.weight and g * along_channels(a.weight, g.ndim) or g):reshape(groups)
        local x = tn.asarray(a.x, g.dtype):reshape(groups)
        local of_x, normalized = through_normalizing(scaled, x, { 3 }, a.eps or 1e-5, true)
        return of_x:reshape(shape),
            wanted.weight and (g * normalized:reshape(shape)):sum(axes),
            wanted.bias and g:sum(axes)
    end,
})

rules.add("internal.batch_norm", {
    by = "x running_mean running_var weight bias",
    needs = {
        x = "running_var weight",
        running_mean = "running_var weight",
        running_var = "x running_mean running_var weight",
        weight = "x running_mean running_var",
    },
    run = function(g, a, wanted)
        g = widened(g)
        local axes, ndim = layers.axes_but_channels(g.ndim), g.ndim
        local variance = a.running_var and tn.asarray(a.running_var, g.dtype) + (a.eps or 1e-5)
        local scale = variance and (a.weight or 1) / tn.sqrt(variance)
        local total = (wanted.running_mean or wanted.bias) and g:sum(axes)
        local along = a.x and (g * (widened(a.x) - along_channels(a.running_mean, ndim))):sum(axes)
        return wanted.x and g * along_channels(tn.asarray(scale, g.dtype), ndim),
            wanted.running_mean and -total * scale,
            wanted.running_var and along * scale / (-2 * variance),
            wanted.weight and along / tn.sqrt(variance),
            total
    end,
})
