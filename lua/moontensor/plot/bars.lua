-- Figures of bars. Named bars stand if each name fits under its own. Otherwise they lie on their
-- side, one to a line, so that no name is lost.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local labels = require("moontensor.plot.labels")
local samples = require("moontensor.plot.samples")
local text = require("moontensor.repl.text")
local tn = require("moontensor.core").module
local width = require("moontensor.printing.width")

local abs, floor, huge, max, min = math.abs, math.floor, math.huge, math.max, math.min

local MOST_BARS = 500
local LEAST_LOG_BAR = 0.3 -- in decades

---@class moontensor.Bars
---@field [integer] number|false where each ends on the axis of values; false if it cannot be shown
---@field base number where they all begin
---@field cut integer how many of them end beyond the limits
---@field values? string[] written beside them, if they lie on their side

local bars = {}

---Bars begin at 0. A log axis has none, so there they begin a little below the least.
---Named bars stop short of the frame, or the longest would look cut off.
---@param ends (number|false)[]
---@param scale moontensor.Scale
---@param are_counts? boolean
---@return moontensor.Axis
local function axis_over(ends, scale, are_counts)
    local low, high = huge, -huge
    for _, value in ipairs(ends) do
        if value and value > -huge then
            low, high = min(low, value), max(high, value)
        end
    end
    local base = scale.is_log and low <= high and low - max(LEAST_LOG_BAR, (high - low) / 10) or 0
    low, high = min(low, base), max(high, base)
    local axis = Axis.new(low, low == high and 1 or high, are_counts)
    if not are_counts then
        local padded = axis:padded()
        axis = Axis.new(
            low == base and axis.low or padded.low,
            low < base and high == base and base or padded.high
        )
    end
    return axis:under(scale)
end

---@param values number[]
---@param scale moontensor.Scale
---@param are_counts? boolean then 0 on a log axis is an empty bar, and not a lost one
---@return moontensor.Figure figure with its bars and its y axis
function bars.standing(values, scale, are_counts)
    local ends = { cut = 0 }
    for number, value in ipairs(values) do
        value = scale.is_log and tn.log10(value) or value
        ends[number] = (are_counts or abs(value) < huge) and value
    end
    local axis = axis_over(ends, scale, are_counts)
    local low, high = axis:bounds()
    ends.base = scale.is_log and axis.low or max(axis.low, min(axis.high, 0))
    for number, value in ipairs(ends) do
        local is_empty = value == (scale.is_log and -huge or 0)
        if value and not is_empty and (value < low or value > high) then
            ends.cut = ends.cut + 1
        end
        ends[number] = value and max(axis.low, min(axis.high, value))
    end
    return { y = axis, bars = ends }
end

---@param first any
---@param second any
---@return string[] names
---@return number[] values
local function read_bars(first, second)
    local tensor = samples.real_tensor(check.default(second, first), "values")
    if tensor.ndim ~= 1 then
        check.expected(tensor, "values", "one axis of numbers")
    elseif #tensor > MOST_BARS then
        local advice = "pick the largest with topk, or use plot.line"
        check.fail("%d bars fit, got %.0f; %s", MOST_BARS, #tensor, advice)
    end
    local names = labels.list(second and first or tn.range(1, #tensor), "names", #tensor, "values")
    return names, tensor:astype("float64"):totable()
end

---@param figure moontensor.Figure
---@param names string[]
---@param values number[]
---@param letters integer
local function lay_down(figure, names, values, letters)
    figure.x, figure.y = figure.y, Axis.new(#names + 0.5, 0.5)
    figure.y.names, figure.bars.values = {}, {}
    for number, name in ipairs(names) do
        figure.y.names[number] = width.shorten(name, floor(letters * 0.4))
        figure.bars.values[number] = text.number(values[number], 6)
    end
end

---@param first any
---@param options table
---@param letters integer that fit across the picture
---@return moontensor.Figure
function bars.figure(first, options, letters)
    local names, values = read_bars(first, options.values)
    if #values == 0 then
        return { x = Axis.new(), y = Axis.new(), series = {}, total = 0, missing = 0 }
    end
    local figure = bars.standing(values, options.yscale)
    figure.total, figure.missing, figure.nonpositive = #values, 0, 0
    for number, value in ipairs(values) do
        local reason = abs(value) < huge and "nonpositive" or "missing"
        figure[reason] = figure[reason] + (figure.bars[number] and 0 or 1)
    end
    local room = letters - width.greatest(figure.y:labels(10)) - 6
    if (width.greatest(names) + 2) * #names > room then
        lay_down(figure, names, values, letters)
    else
        figure.x = Axis.new(0.5, #names + 0.5)
        figure.x.names = names
    end
    return figure
end

return bars
