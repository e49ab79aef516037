-- The layers of tn.nn that are composed of others. The rest are in C.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")

local tn, internal = core.module, core.internal
local floor, ipairs, tostring = math.floor, ipairs, tostring

---@param x Tensor
---@return boolean
local function is_float(x)
    return dtypes.rows[x.dtype].kind == "FLOAT"
end

---@param x Tensor
---@return string
local function widened(x)
    if not is_float(x) then
        check.fail("needs floats of 16 bits or more, got %s; convert with astype", x.dtype)
    end
    return dtypes.widened(x.dtype)
end

---@param value any
---@param name string
---@param x Tensor
---@param length integer
---@return Tensor
local function vector(value, name, x, length)
    value = check.float(value, name, x)
    if value.ndim ~= 1 or value.size ~= length then
        check.fail("%s must have shape (%.0f), got %s", name, length, tostring(value.shape))
    end
    return value
end

---@param options table
---@return table
local function output_of(options)
    return { out = options.out, where = options.where }
end

---@param dtype string
---@param options table
---@return string
local function promoted(dtype, options)
    local out = options.out
    return tn.is_tensor(out) and is_float(out) and tn.result_type(dtype, out.dtype) or dtype
end

---Whether a product can be made in `out` and the bias added there.
---@param options table
---@param dtype string
---@param bias? Tensor
---@return boolean
local function suits_product(options, dtype, bias)
    local out = options.out
    return tn.is_tensor(out)
        and out.dtype == dtype
        and options.where == nil
        and not (bias and internal.overlap(out, bias))
end

internal.define({
    name = "nn.linear",
    required = "x weight",
    optional = "bias",
    options = "out where",
    run = function(x, weight, options)
        x = check.float(x, "x", weight)
        weight = check.float(weight, "weight", x)
        if weight.ndim ~= 2 or x.ndim == 0 or x:len(-1) ~= weight:len(2) then
            check.fail(
                "x and weight must have shapes (..., inputs) and (outputs, inputs), got %s and %s",
                tostring(x.shape),
                tostring(weight.shape)
            )
        end
        local bias = options.bias ~= nil and vector(options.bias, "bias", weight, weight:len(1))
        local dtype = promoted(tn.result_type(x, weight, bias or weight), options)
        local wide = bias and dtypes.widened(dtype) or dtype -- so that it rounds only once
        local out = wide == dtype and suits_product(options, dtype, bias or nil) and options.out
        local result = x:matmul(weight.T, { dtype = wide, out = out or nil })
        if bias then
            result:add_(bias)
        end
        return out or internal.deliver(tn.asarray(result, dtype), output_of(options))
    end,
})

local SIGNED = { "signed integer", "real floating" }

internal.define({
    name = "nn.embedding",
    required = "indices weight",
    options = "base out where",
    run = function(indices, weight, options)
        weight = check.array(weight, "weight")
        if weight.ndim ~= 2 then
            check.fail("weight must have shape (entries, features), got %s", tostring(weight.shape))
        end
        indices = check.array(indices, "indices")
        -- take would count a padding id such as -100 from the end.
        local least = indices.size > 0
            and tn.isdtype(indices.dtype, SIGNED)
            and indices:min("float64")
        if least and least < 0 then
            check.fail("indices must not be negative, got %s", check.describe(least))
        end
        local rows = weight:take(indices, 1, { base = options.base })
        return internal.deliver(rows, output_of(options))
    end,
})

---@param x Tensor
local function check_channels_come_second(x)
    if x.layout == "NHWC" or x.layout == "NC4HW4" then
        check.fail('x is labelled %s; use to_layout("NCHW")', x.layout)
    end
end

internal.define({
    name = "nn.batch_norm",
    kind = "opaque",
    required = "x running_mean running_var",
    optional = "weight bias",
    options = "eps out where",
    run = function(x, mean, variance, options)
        x = check.float(x, "x", mean)
        check_channels_come_second(x)
        local dtype, eps = promoted(widened(x), options), options.eps == nil and 1e-5 or options.eps
        if x.ndim < 2 then
            check.fail("x must have shape (batch, channels, ...), got %s", tostring(x.shape))
        elseif check.number(eps, "eps") < 0 or eps ~= eps then
            check.expected(eps, "eps", "at least 0")
        end
        local shape = { x:len(2) }
        for axis = 2, x.ndim - 1 do
            shape[axis] = 1
        end
        local function per_channel(value, name, default)
            if value == nil and default then
                return tn.full(shape, default, dtype)
            end
            return vector(value, name, x, shape[1]):astype(dtype):reshape(shape)
        end
        local deviation = per_channel(variance, "running_var"):add_(eps):sqrt_()
        return internal.standardize(
            x,
            per_channel(mean, "running_mean"),
            per_channel(options.weight, "weight", 1):div_(deviation),
            per_channel(options.bias, "bias", 0),
            output_of(options)
        )
    end,
})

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
        local filter = FILTERS[mode]
        local settings = { align_corners = options.align_corners, antialias = options.antialias }
        -- The last axis is the slow one to resample, so it goes while the tensor is smallest.
        local last = table.remove(resizings)
        table.insert(resizings, last.length > x:len(-1) and 1 or #resizings + 1, last)
        local result = filter and tn.asarray(x, promoted(widened(x), options)) or x:alias()
        for _, r in ipairs(resizings) do
            local before = result
            result = filter and internal.resize(before, r.axis, r.length, r.step, filter, settings)
                or take_nearest(before, r, mode == "nearest-exact")
            before:free()
        end
        return internal.deliver(
            tn.asarray(result, filter and promoted(x.dtype, options) or x.dtype),
            output_of(options)
        )
    end,
})
