-- The figure of a histogram.
local Axis = require("moontensor.plot.axis")
local bars = require("moontensor.plot.bars")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local samples = require("moontensor.plot.samples")

local ceil, floor, huge, max, min, sqrt =
    math.ceil, math.floor, math.huge, math.max, math.min, math.sqrt

local MOST_BINS = 1000

local histogram = { USUAL_BINS = 32 }

---Whole numbers get bins of a whole width, or some bins would hold more values than others.
---@param low number
---@param high number
---@param most integer
---@return moontensor.Axis
---@return integer bins
local function whole_bins(low, high, most)
    local width = ceil((high - low + 1) / most)
    local bins = ceil((high - low + 1) / width)
    return Axis.new(low - 0.5, low - 0.5 + bins * width, true), bins
end

---@param tensor any
---@param low? number
---@param high? number
---@return boolean
local function has_whole_bins(tensor, low, high)
    local is_known = low ~= nil and not dtypes.is_inexact(tensor.dtype)
    return is_known and low <= high and max(-low, high) < 1e12
end

---@param survey moontensor.Survey
---@param most integer
---@return integer
local function bins_for(survey, most)
    return survey.min == survey.max and 9 or min(most, max(5, ceil(sqrt(survey.count))))
end

---@param tensor any
---@param survey moontensor.Survey
---@param most integer
---@return moontensor.Axis
---@return integer bins
function histogram.usual_bins(tensor, survey, most)
    if has_whole_bins(tensor, survey.min, survey.max) then
        return whole_bins(survey.min, survey.max, most)
    end
    return Axis.new(survey.min, survey.max), bins_for(survey, most)
end

---@param tensor any
---@param survey moontensor.Survey
---@param options table
---@return moontensor.Axis
---@return integer bins
local function choose_bins(tensor, survey, options)
    local scale, most = options.xscale, histogram.USUAL_BINS
    local low = scale.low > -huge and ceil(scale.low) or survey.min
    local high = scale.high < huge and floor(scale.high) or survey.max
    local is_free = options.bins == nil and not options.range and not scale.is_log
    if is_free and survey.min and has_whole_bins(tensor, low, high) then
        return whole_bins(low, high, most)
    end
    local bins = scale.is_limited and most or bins_for(survey, most)
    bins = check.integer(check.default(options.bins, bins), "bins")
    if bins < 1 or bins > MOST_BINS then
        check.expected(bins, "bins", "from 1 to " .. MOST_BINS)
    end
    return Axis.new(survey.min, survey.max):under(scale), bins
end

---@param values any
---@param options table
---@return moontensor.Figure
function histogram.figure(values, options)
    local tensor, is_log = samples.real_tensor(values, "x"), options.xscale.is_log
    local plain = samples.survey(tensor)
    local survey = is_log and samples.survey(tensor, true) or plain
    local axis, bins = choose_bins(tensor, survey, options)
    local counts = samples.count(tensor, bins, axis)
    local figure = bars.standing(counts, options.yscale, true)
    figure.x, figure.total, figure.missing = axis, tensor.size, plain.nan + plain.inf
    figure.nonpositive, figure.outside = plain.count - survey.count, survey.count
    for _, count in ipairs(counts) do
        figure.outside = figure.outside - count
    end
    return figure
end

return histogram
