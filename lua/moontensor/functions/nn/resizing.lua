-- Resizing images. The filters are in C, and choosing the nearest elements of any dtype is `take`.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local layers = require("moontensor.support.layers")

local tn, internal = core.module, core.internal
local floor, ipairs, tostring = math.floor, ipairs, tostring

local MODES = { "nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "area" }
local AXES_OF_MODE = { linear = 1, bilinear = 2, trilinear = 3, bicubic = 2 }
local FILTERS = {
    linear = "linear",
    bilinear = "linear",
    trilinear = "linear",
    bicubic = "cubic",
    area = "area",
}

---@class moontensor.Resizing
---@field axis integer
---@field length integer
---@field step number in the input, from one output to the next

---@param x Tensor
---@param options table
---@return moontensor.Resizing[]
local function read_resizings(x, options)
    if (options.size == nil) == (options.scale_factor == nil) then
        check.fail("needs exactly one of size and scale_factor")
    end
    local name = options.size ~= nil and "size" or "scale_factor"
    local given, resizings = options[name], {}
    if type(given) == "table" and #check.sequence(given, name) ~= x.ndim - 2 then
        check.fail("%s must have %d entries for shape %s", name, x.ndim - 2, tostring(x.shape))
    end
    for axis = 3, x.ndim do
        local old, value = x:len(axis), type(given) == "table" and given[axis - 2] or given
        local new = name == "size" and check.integer(value, name) or old * check.number(value, name)
        if not (old >= 1 and new >= 1 and new < 2 ^ 53) then
            check.fail("cannot resize axis %d from %.0f to %s", axis, old, check.describe(new))
        end
        new = floor(new)
        local step = name == "size" and old / new or 1 / value
        if new == old and (options.antialias or FILTERS[options.mode] == "linear") then
            step = 1 -- PyTorch then leaves the axis alone, whatever the factor.
        elseif options.align_corners then
            step = new > 1 and (old - 1) / (new - 1) or 0
        end
        resizings[axis - 2] = { axis = axis, length = new, step = step }
    end
    return resizings
end

---PyTorch rounds the places to float32, which decides the ones that fall on a boundary.
---@param x Tensor
---@param resizing moontensor.Resizing
---@param is_centred boolean
---@return Tensor
local function take_nearest(x, resizing, is_centred)
    local old = x:len(resizing.axis)
    local dtype = math.max(old, resizing.length) < 2 ^ 22 and "float32" or "float64"
    local places = tn.arange(0, resizing.length, dtype):add_(is_centred and 0.5 or 0)
    local indices = places:mul_(resizing.step):astype("int64"):clip_(0, old - 1)
    return x:take(indices, resizing.axis, { base = 0 })
end

---@param x Tensor
---@param options table
---@return string
local function read_mode(x, options)
    local mode = check.choice(options.mode == nil and "nearest" or options.mode, "mode", MODES)
    if x.ndim < 3 or x.ndim ~= 2 + (AXES_OF_MODE[mode] or x.ndim - 2) then
        check.fail(
            'the mode "%s" needs a batch axis, a channel axis and %s more, got shape %s',
            mode,
            tostring(AXES_OF_MODE[mode] or "1 or"),
            tostring(x.shape)
        )
    end
    for _, name in ipairs({ "align_corners", "antialias" }) do
        if check.flag(options[name], name) and not AXES_OF_MODE[mode] then
            check.fail('%s means nothing in the mode "%s"', name, mode)
        end
    end
    return mode
end

---@param x Tensor
local function check_channels_come_second(x)
    if x.layout == "NHWC" or x.layout == "NC4HW4" then
        check.fail('x is labelled %s; use to_layout("NCHW")', x.layout)
    end
end

---The options for a step in C. Only the last step gets the output.
---@param options table
---@param is_last boolean
---@return table
local function settings_of(options, is_last)
    local settings = { align_corners = options.align_corners, antialias = options.antialias }
    if is_last then
        settings.out, settings.where = options.out, options.where
    end
    return settings
end

---Resizes one axis at a time, and frees what each step made for the next.
---@param x Tensor which it frees too
---@param resizings moontensor.Resizing[]
---@param step fun(x: Tensor, resizing: moontensor.Resizing, is_last: boolean): Tensor
---@return Tensor
local function by_axes(x, resizings, step)
    -- The last axis is the slow one to resample, so it goes while the tensor is smallest.
    local last = table.remove(resizings)
    table.insert(resizings, last.length > x:len(-1) and 1 or #resizings + 1, last)
    for k, resizing in ipairs(resizings) do
        local before = x
        x = step(before, resizing, k == #resizings)
        before:free()
    end
    return x
end

---@param x Tensor
---@param filter string
---@param resizings moontensor.Resizing[]
---@param options table
---@return Tensor
local function resize_floats(x, filter, resizings, options)
    local dtype = layers.promote(layers.check_float(x.dtype), options)
    local wide = dtypes.widened(dtype)
    local result = by_axes(tn.asarray(x, wide), resizings, function(part, r, is_last)
        local settings = settings_of(options, is_last and wide == dtype)
        return internal.resize(part, filter, r.axis, r.length, r.step, settings)
    end)
    return wide == dtype and result or layers.deliver(result:astype(dtype), options)
end

---C resizes images. So any other number of axes goes one by one: the last as a width, and each
---of the rest as the height of an image whose width is all the axes after it.
---@param x Tensor
---@param filter string
---@param resizings moontensor.Resizing[]
---@param options table
---@return Tensor
local function resize_bytes(x, filter, resizings, options)
    local down, across = resizings[1], resizings[2]
    if #resizings == 2 then
        local last = settings_of(options, true)
        return internal.resize_bytes(
            x,
            filter,
            down.length,
            down.step,
            across.length,
            across.step,
            last
        )
    end
    local shape, inner, settings = x.shape, 1, settings_of(options, false)
    for k = #resizings, 1, -1 do
        local r = resizings[k]
        local old = shape[r.axis]
        local count = floor(x.size / inner / old)
        if inner == 1 then
            x = internal.resize_bytes(
                x:reshape(count, 1, 1, old),
                filter,
                1,
                1,
                r.length,
                r.step,
                settings
            )
        else
            x = internal.resize_bytes(
                x:reshape(count, 1, old, inner),
                filter,
                r.length,
                r.step,
                inner,
                1,
                settings
            )
        end
        shape[r.axis], inner = r.length, inner * r.length
    end
    return layers.deliver(x:reshape(shape), options)
end

internal.define({
    name = "nn.interpolate",
    kind = "opaque",
    required = "x",
    optional = "size scale_factor mode",
    options = "align_corners antialias out where",
    run = function(x, options)
        x = tn.asarray(x)
        check_channels_come_second(x)
        local mode, resizings = read_mode(x, options), read_resizings(x, options)
        if x.dtype == "uint8" then
            return resize_bytes(x, FILTERS[mode] or mode, resizings, options)
        elseif FILTERS[mode] then
            return resize_floats(x, FILTERS[mode], resizings, options)
        end
        local result = by_axes(x, resizings, function(part, resizing)
            return take_nearest(part, resizing, mode == "nearest-exact")
        end)
        return layers.deliver(result, options)
    end,
})

internal.define({
    name = "nn.adaptive_avg_pool2d",
    kind = "opaque",
    required = "x output_size",
    options = "out where",
    run = function(x, size, options)
        x = check.array(x, "x")
        check_channels_come_second(x)
        if x.ndim ~= 3 and x.ndim ~= 4 then
            local shapes = "(batch, channels, height, width) or (channels, height, width)"
            check.fail("x must have shape %s, got %s", shapes, tostring(x.shape))
        end
        size = type(size) == "table" and check.sequence(size, "output_size") or { size }
        if #size ~= 1 and #size ~= 2 then
            check.fail("output_size must be a number or {height, width}, got %d numbers", #size)
        end
        local resizings = {}
        for k, length in ipairs({ size[1], size[#size] }) do
            if check.integer(length, "output_size") < 1 then
                check.expected(length, "output_size", "at least 1")
            end
            local axis = x.ndim - 2 + k
            resizings[k] = { axis = axis, length = length, step = x:len(axis) / length }
        end
        if size[1] == 1 and size[#size] == 1 and x.size > 0 then -- which is quicker in one step
            x = tn.asarray(x, layers.promote(layers.check_float(x.dtype), options))
            return layers.deliver(x:mean({ -2, -1 }, { keepdims = true }), options)
        end
        return resize_floats(x, "area", resizings, options)
    end,
})
