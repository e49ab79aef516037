-- Passes over a tensor of any size in blocks, so that a mapped file needs no copy of itself.
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local tn = require("moontensor.core").module

local floor, huge, max, min, sqrt = math.floor, math.huge, math.max, math.min, math.sqrt

local samples = { BLOCK = 2 ^ 17, NAN = tn.sqrt(-1) }

---@param value any
---@param name string
---@return any tensor real, and in host memory
function samples.real_tensor(value, name)
    if type(value) ~= "table" and type(value) ~= "number" and not tn.is_tensor(value) then
        check.expected(value, name, "a tensor or a table of numbers")
    end
    local tensor = tn.is_tensor(value) and value or check.array(value, name)
    if dtypes.is_complex(tensor.dtype) then
        check.fail("%s is %s; plot its abs, real or imag", name, tensor.dtype)
    end
    -- An exclusive tensor within a series has not been lent, and so could not be sliced.
    tensor = tensor.is_exclusive and tensor:copy() or tensor
    return tensor.device == "cpu" and tensor or tensor:to("cpu")
end

---@param tensor any
---@param visit fun(block: any) gets float64 values along one axis; magnitudes if they are complex
local function each_block(tensor, visit)
    if tensor.size <= samples.BLOCK then
        local real = dtypes.is_complex(tensor.dtype) and tensor:flatten():abs() or tensor:flatten()
        return visit(real:astype("float64", { copy = false }))
    end
    local rows = max(1, floor(samples.BLOCK / (tensor.size / #tensor)))
    for first = 1, #tensor, rows do
        check.scope(function()
            each_block(
                rows == 1 and tensor[first] or tensor:slice(1, first, first + rows - 1),
                visit
            )
        end)
    end
end

---@param tensor any
---@param is_log? boolean whether to take logarithms first
---@param visit fun(finite: any, block: any)
local function each_finite_block(tensor, is_log, visit)
    each_block(tensor, function(block)
        block = is_log and block:log10() or block
        local is_finite = block:isfinite()
        visit(is_finite:all() and block or block[is_finite], block)
    end)
end

---@class moontensor.Survey
---@field count number of finite values, which the next four describe; they are nil without any
---@field min? number
---@field max? number
---@field mean? number
---@field std? number
---@field nan number
---@field inf number

---Merges a block's moments by Chan's formula, in a form that does not overflow.
---@param survey moontensor.Survey
---@param finite any
local function add_block(survey, finite)
    local low, high, count = finite:min(), finite:max(), survey.count + #finite
    local unit = max(-low, high) > 1e150 and 2 ^ 600 or max(-low, high) < 1e-150 and 2 ^ -600 or 1
    local scaled = unit == 1 and finite or finite / unit
    local mean, std = scaled:mean() * unit, scaled:std() * unit
    local old, new = survey.count / count, #finite / count
    local half_shift = mean / 2 - (survey.mean or mean) / 2
    local spread = tn.hypot((survey.std or 0) * sqrt(old), std * sqrt(new))
    survey.min, survey.max = min(survey.min or huge, low), max(survey.max or -huge, high)
    survey.mean = (survey.mean or mean) + half_shift * new + half_shift * new
    survey.std, survey.count = tn.hypot(spread, half_shift * (2 * sqrt(old * new))), count
end

---@param tensor any
---@param is_log? boolean whether it is of the logarithms
---@return moontensor.Survey
function samples.survey(tensor, is_log)
    local survey = { count = 0, nan = 0, inf = 0 }
    each_finite_block(tensor, is_log, function(finite, block)
        local nan = #finite < #block and block:isnan():count_nonzero() or 0
        survey.nan, survey.inf = survey.nan + nan, survey.inf + #block - #finite - nan
        if #finite > 0 then
            add_block(survey, finite)
        end
    end)
    return survey
end

---@param tensor any
---@param bins integer
---@param axis moontensor.Axis
---@return number[] counts of the finite values, as tn.histogram has them
---@return number tallest at least 1
function samples.count(tensor, bins, axis)
    local counts = tn.zeros(bins, "int64")
    each_finite_block(tensor, axis.is_log, function(finite)
        counts:add_((finite:histogram(bins, { range = { axis.low, axis.high } })))
    end)
    return counts:totable(), max(1, counts:max() --[[@as number]])
end

return samples
