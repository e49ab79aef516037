-- Medians and quantiles, with and without NaN.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")

local tn, internal = core.module, core.internal
local insert, ipairs, tostring = table.insert, ipairs, tostring

local KEEP, FROM_ZERO = { keepdims = true }, { base = 0 }

---Sorts the elements behind each result of a reduction.
---@param x Tensor
---@param options table
---@return Tensor rows one for each result
---@return integer[] shape of the results
local function sorted_rows(x, options)
    local is_reduced, order, shape, rows, columns = {}, {}, {}, 1, 1
    for _, axis in ipairs(check.axes(options.axis, x.ndim)) do
        is_reduced[axis] = true
    end
    local keepdims, kept = check.flag(options.keepdims, "keepdims", false), 0
    for axis, length in ipairs(x.shape) do
        if is_reduced[axis] then
            order[#order + 1], columns = axis, columns * length
            shape[#shape + 1] = keepdims and 1 or nil
        else
            kept, rows, shape[#shape + 1] = kept + 1, rows * length, length
            insert(order, kept, axis)
        end
    end
    if columns == 0 then
        check.fail("needs at least one element, but shape %s has an empty axis", tostring(x.shape))
    end
    return x:permute_dims(order):reshape({ rows, columns }):sort(), shape
end

local ROUNDINGS = { lower = "floor", higher = "ceil", nearest = "round" }
local METHODS = { "linear", "lower", "higher", "nearest", "midpoint" }

---The values at fractional `ranks`, from 0, of each sorted row.
---@param rows Tensor
---@param ranks Tensor one row for all, or one for each
---@param method string
---@return Tensor
local function at_ranks(rows, ranks, method)
    if ROUNDINGS[method] then
        return rows:take_along_axis(tn[ROUNDINGS[method]](ranks), FROM_ZERO)
    end
    local low = at_ranks(rows, ranks, "lower"):astype("float64")
    local high = at_ranks(rows, ranks, "higher"):astype("float64")
    local share = method == "midpoint" and 0.5 or ranks - ranks:floor()
    -- Unlike low + (high - low) * share, this neither overflows nor loses an infinite end.
    local blend = low * (1 - share) + high * share
    -- Equal ends need no rounding, and keep their shares of a gradient.
    check.untraced(blend.copy_, blend, low, { where = low:eq(high) })
    return blend:astype(dtypes.inexact(rows.dtype))
end

---@param rows Tensor sorted, which puts NaN last
---@param fractions Tensor one row
---@param method string
---@param skips_nan boolean
---@return Tensor
local function quantiles_of(rows, fractions, method, skips_nan)
    if skips_nan then
        local last = rows:eq(rows):count_nonzero(2, KEEP):sub_(1):maximum_(0)
        return at_ranks(rows, fractions * last, method)
    end
    local greatest = rows:slice(2, -1, -1)
    local result = at_ranks(rows, fractions * (rows:len(2) - 1), method)
    return result:copy_(greatest, { where = greatest:isnan() })
end

---@param fractions Tensor
local function check_fractions(fractions)
    if fractions.size > 0 and not (fractions:min() >= 0 and fractions:max() <= 1) then
        local fault = fractions:min() < 0 and fractions:min() or fractions:max()
        check.fail("q must be from 0 to 1, got %s", check.describe(fault))
    end
end

---@param x Array
---@param q Array
---@param options table
---@param skips_nan boolean
---@return Tensor|number
local function quantile(x, q, options, skips_nan)
    local method = check.choice(check.default(options.method, "linear"), "method", METHODS)
    local fractions = check.real(q, "q"):astype("float64")
    check.untraced(check_fractions, fractions)
    local rows, kept = sorted_rows(check.real(x, "x"), options)
    local result = quantiles_of(rows, fractions:reshape(1, fractions.size), method, skips_nan)
    rows:free()

    local shape = {}
    for _, lengths in ipairs({ fractions.shape, kept }) do
        for _, length in ipairs(lengths) do
            shape[#shape + 1] = length
        end
    end
    result = result.T:reshape(shape):contiguous()
    return internal.deliver(result, { out = options.out, where = options.where })
end

for _, prefix in ipairs({ "", "nan" }) do
    internal.define({
        name = prefix .. "quantile",
        method = true,
        required = "x q",
        options = "axis keepdims method out where",
        run = function(x, q, options)
            return quantile(x, q, options, prefix == "nan")
        end,
    })
    internal.define({
        name = prefix .. "median",
        method = true,
        required = "x",
        options = "axis keepdims out where",
        run = function(x, options)
            return quantile(x, 0.5, options, prefix == "nan")
        end,
    })
end
