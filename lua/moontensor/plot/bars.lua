-- The figure of a histogram.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local samples = require("moontensor.plot.samples")

local ceil, max, min, sqrt = math.ceil, math.max, math.min, math.sqrt

local MOST_BINS, USUAL_BINS = 1000, 32

local bars = {}

---Whole numbers get bins of a whole width, or some bins would hold more values than others.
---@param tensor any
---@param survey moontensor.Survey
---@return moontensor.Axis
---@return integer bins
function bars.usual_bins(tensor, survey)
    local low, high = survey.min, survey.max
    local is_whole = not dtypes.is_inexact(tensor.dtype)
    if low and high and is_whole and max(-low, high) < 1e12 then
        local width = ceil((high - low + 1) / USUAL_BINS)
        local bins = ceil((high - low + 1) / width)
        return Axis.new(low - 0.5, low - 0.5 + bins * width, true), bins
    end
    return Axis.new(low, high),
        low == high and 9 or min(USUAL_BINS, max(5, ceil(sqrt(survey.count))))
end

---@param _ string
---@param values any
---@param options table
---@return moontensor.Figure
function bars.figure(_, values, options)
    local tensor = samples.real_tensor(values, "x")
    local survey = samples.survey(tensor)
    local axis, bins = bars.usual_bins(tensor, survey)
    if options.range then
        axis, bins = Axis.new(options.range[1], options.range[2]), USUAL_BINS
    elseif options.bins then
        axis = Axis.new(survey.min, survey.max)
    end
    bins = check.integer(check.default(options.bins, bins), "bins")
    if bins < 1 or bins > MOST_BINS then
        check.expected(bins, "bins", "from 1 to " .. MOST_BINS)
    end
    local counts, tallest = samples.count(tensor, bins, axis.low, axis.high)
    local figure = { x = axis, y = Axis.new(0, tallest, true), bars = counts }
    figure.total, figure.missing = tensor.size, survey.nan + survey.inf
    return figure
end

return bars
