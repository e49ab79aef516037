-- Convolutions, pooling and resizing.
--
-- A convolution ties three tensors together: its input, its weight and its result. Any two of them,
-- or their gradients, give the third's, by `forwards`, `backwards` or `for_weight`. So those three
-- serve for the transposed convolution too, and for derivatives of any order.
local core = require("moontensor.core")
local layers = require("moontensor.support.layers")
local rules = require("moontensor.gradients.rules.define")

local tn, internal = core.module, core.internal
local floor, max, type = math.floor, math.max, type

local FROM_ZERO = { base = 0 }

---@class moontensor.Windows
---@field stride integer[] down and across, as are the next two
---@field dilation integer[]
---@field padding integer[] before the image
---@field groups integer

---@param value any a setting, as a layer was given it
---@param default integer
---@param is_flat? boolean whether it is for the one axis of conv1d
---@return integer[]
local function pair_of(value, default, is_flat)
    value = value or default
    local list = type(value) == "number" and { value } or value
    return { is_flat and default or list[1], list[#list] }
end

---@param a moontensor.Arguments
---@param size integer[] the weight's shape, with 4 axes
---@param is_flat? boolean
---@return moontensor.Windows
local function windows_of(a, size, is_flat)
    local dilation = pair_of(a.dilation, 1, is_flat)
    local padding = pair_of(type(a.padding) ~= "string" and a.padding, 0, is_flat)
    for k = 1, a.padding == "same" and 2 or 0 do
        padding[k] = floor((size[k + 2] - 1) * dilation[k] / 2)
    end
    local stride = pair_of(a.stride, 1, is_flat)
    return { stride = stride, dilation = dilation, padding = padding, groups = a.groups or 1 }
end

---How much further than the padded input the windows reach along an axis. It is positive for the
---odd element of padding "same", and negative where a stride leaves some of the input over.
---@param w moontensor.Windows
---@param k integer 1 for down, or 2
---@param input integer[] shapes
---@param weight integer[]
---@param result integer[]
---@return integer
local function excess(w, k, input, weight, result)
    local reach = (result[k + 2] - 1) * w.stride[k] + (weight[k + 2] - 1) * w.dilation[k] + 1
    return reach - input[k + 2] - 2 * w.padding[k]
end

---@param images Tensor
---@param shape integer[]
---@return Tensor
local function cropped(images, shape)
    return images:slice(3, 1, shape[3]):slice(4, 1, shape[4])
end

---@param x Tensor
---@param weight Tensor
---@param w moontensor.Windows
---@param shape integer[] of the result
---@return Tensor
local function forwards(x, weight, w, shape)
    local down = max(excess(w, 1, x.shape, weight.shape, shape), 0)
    local across = max(excess(w, 2, x.shape, weight.shape, shape), 0)
    x = down + across > 0 and tn.pad(x, { { 0, 0 }, { 0, 0 }, { 0, down }, { 0, across } }) or x
    return cropped(tn.nn.conv2d(x, weight, w), shape)
end

---With strides of 1, a transposed convolution is a plain one by this weight, which is quicker.
---@param weight Tensor
---@param groups integer
---@return Tensor
local function turned(weight, groups)
    local filters, channels, height, width =
        weight:len(1) / groups, weight:len(2), weight:len(3), weight:len(4)
    weight = weight:reshape(groups, filters, channels, height, width):moveaxis(2, 3)
    return weight:flip({ 4, 5 }):reshape(groups * channels, filters, height, width)
end

---@param g Tensor
---@param weight Tensor
---@param w moontensor.Windows
---@param shape integer[] of the input
---@return Tensor
local function backwards(g, weight, w, shape)
    local rest, extra, is_plain = {}, {}, true
    for k = 1, 2 do
        rest[k] = (weight:len(k + 2) - 1) * w.dilation[k] - w.padding[k]
        extra[k] = max(-excess(w, k, shape, weight.shape, g.shape), 0)
        is_plain = is_plain and w.stride[k] == 1 and rest[k] >= 0 and extra[k] == 0
    end
    local options =
        { padding = is_plain and rest or w.padding, dilation = w.dilation, groups = w.groups }
    if is_plain then
        return cropped(tn.nn.conv2d(g, turned(weight, w.groups), options), shape)
    end
    options.stride, options.output_padding = w.stride, extra
    return cropped(tn.nn.conv_transpose2d(g, weight, options), shape)
end

---@param x Tensor
---@param g Tensor
---@param w moontensor.Windows
---@param shape integer[] of the weight
---@return Tensor
local function for_weight(x, g, w, shape)
    return internal.weight_gradient(x, g, { shape[3], shape[4] }, w)
end

rules.add("internal.weight_gradient", {
    by = "x gradient",
    needs = { x = "gradient", gradient = "x" },
    run = function(g, a, wanted)
        local w = windows_of(a, g.shape)
        return wanted.x and backwards(a.gradient, g, w, a.shapes.x),
            wanted.gradient and forwards(a.x, g, w, a.shapes.gradient)
    end,
})

---The shape of a batch of images. A signal is an image of one row.
---@param shape integer[]
---@param is_flat boolean
---@return integer[]
local function as_images(shape, is_flat)
    local last = #shape
    local channels = last - (is_flat and 1 or 2)
    return {
        channels > 1 and shape[1] or 1,
        shape[channels],
        is_flat and 1 or shape[last - 1],
        shape[last],
    }
end

---@param name string
---@param is_flat boolean
---@param is_transposed boolean
local function add_convolution(name, is_flat, is_transposed)
    rules.add(name, {
        by = "x weight bias",
        needs = { x = "weight", weight = "x" },
        run = function(g, a, wanted)
            local shape, size = as_images(a.shapes.x, is_flat), as_images(a.shapes.weight, is_flat)
            local w, of_x, of_weight = windows_of(a, size, is_flat), nil, nil
            g = g:reshape(as_images(g.shape, is_flat))
            if wanted.x then
                of_x = (is_transposed and forwards or backwards)(
                    g,
                    a.weight:reshape(size),
                    w,
                    shape
                )
            end
            if wanted.weight then
                local x = a.x:reshape(shape)
                of_weight = is_transposed and for_weight(g, x, w, size) or for_weight(x, g, w, size)
            end
            return of_x and of_x:reshape(a.shapes.x),
                of_weight and of_weight:reshape(a.shapes.weight),
                wanted.bias and g:sum({ 1, 3, 4 })
        end,
    })
end

add_convolution("nn.conv1d", true, false)
add_convolution("nn.conv2d", false, false)
add_convolution("nn.conv_transpose1d", true, true)
add_convolution("nn.conv_transpose2d", false, true)

---@param g Tensor
---@param a moontensor.Arguments
---@param spreads boolean
---@return Tensor
local function follow_maxima(g, a, spreads)
    local options =
        { stride = a.stride, padding = a.padding, dilation = a.dilation, ceil_mode = a.ceil_mode }
    return internal.follow_maxima(a.x, a.kernel_size, g, spreads, options)
end

rules.add("nn.max_pool2d", {
    by = "x",
    needs = "x",
    run = function(g, a)
        return follow_maxima(g, a, true)
    end,
})

rules.add("internal.follow_maxima", {
    by = "values x",
    needs = "x",
    run = function(g, a, wanted)
        return wanted.values and follow_maxima(g, a, not a.spreads), false
    end,
})

---What each window's sum was multiplied by: pooling ones gives that times how many it holds.
---@param a moontensor.Arguments
---@param ones Tensor
---@return Tensor
local function reciprocal_divisors(a, ones)
    local options = { stride = a.stride, padding = a.padding, ceil_mode = a.ceil_mode }
    options.count_include_pad, options.divisor_override = a.count_include_pad, a.divisor_override
    local means = tn.nn.avg_pool2d(ones, a.kernel_size, options)
    options.divisor_override = 1
    return means / tn.nn.avg_pool2d(ones, a.kernel_size, options)
end

rules.add("nn.avg_pool2d", {
    by = "x",
    run = function(g, a)
        if g.size == 0 then
            return false
        end
        g = layers.widened(g)
        local shape, size = as_images(a.shapes.x, false), pair_of(a.kernel_size, 1)
        g = g * reciprocal_divisors(a, tn.ones({ 1, shape[3], shape[4] }, g.dtype))
        local ones = tn.ones({ 1, 1, size[1], size[2] }, g.dtype)
        local w = windows_of({ stride = a.stride or size, padding = a.padding }, ones.shape)
        return backwards(g:reshape(-1, 1, g:len(-2), g:len(-1)), ones, w, shape):reshape(a.shapes.x)
    end,
})

rules.pass("nn.interpolate nn.adaptive_avg_pool2d")

rules.add("internal.resize", {
    by = "x",
    into = function(sum, g, a)
        local options = { align_corners = a.align_corners, antialias = a.antialias }
        local starts, weights =
            internal.filter_table(sum, a.filter, a.axis, a.length, a.step, options)
        local places = starts:expand_dims(2) + tn.arange(0, weights:len(2), "int64")
        weights = layers.along_channels(weights:astype(g.dtype), g.ndim - a.axis + 2)
        places = places:clip(0, sum:len(a.axis) - 1)
        sum:index_add_(places, g:expand_dims(a.axis + 1) * weights, a.axis, FROM_ZERO)
    end,
})

rules.constant("internal.filter_table")
