-- The layers that are a matrix of weights.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local layers = require("moontensor.support.layers")

local tn, internal = core.module, core.internal
local tostring = tostring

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
        local bias = options.bias ~= nil and check.float(options.bias, "bias", weight)
        if bias then
            layers.check_shape(bias, "bias", { weight:len(1) })
        end
        local dtype = layers.promote(tn.result_type(x, weight, bias or weight), options)
        local wide = bias and dtypes.widened(dtype) or dtype -- so that it rounds only once
        local out = wide == dtype and suits_product(options, dtype, bias or nil) and options.out
        local result = x:matmul(weight.T, { dtype = wide, out = out or nil })
        if bias then
            result:add_(bias)
        end
        return out or layers.deliver(tn.asarray(result, dtype), options)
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
        return layers.deliver(rows, options)
    end,
})
