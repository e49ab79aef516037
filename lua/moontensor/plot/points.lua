-- Figures of lines and points.
local Axis = require("moontensor.plot.axis")
local read_series = require("moontensor.plot.series")
local samples = require("moontensor.plot.samples")
local strokes_of = require("moontensor.plot.strokes")
local tn = require("moontensor.core").module

local huge, max, min = math.huge, math.max, math.min

local FEW_POINTS = 50

---@param x any
---@param y any
---@return number count of the points where either is not finite
local function count_unknown(x, y)
    return #y - x:isfinite():logical_and_(y:isfinite()):count_nonzero()
end

---Turns a series into the floats that its axes place, and counts the points that they cannot.
---@param series moontensor.Series
---@param figure moontensor.Figure
---@param options table
local function rescale(series, figure, options)
    local x = (series.x or tn.range(1, #series.y)):astype("float64", { copy = false })
    local y = series.y:astype("float64", { copy = false })
    local missing = count_unknown(x, y)
    local unknown = missing
    if options.xscale.is_log or options.yscale.is_log then
        x, y = options.xscale.is_log and x:log10() or x, options.yscale.is_log and y:log10() or y
        unknown = count_unknown(x, y)
    end
    if unknown > 0 then
        x, y = tn.where(x:isfinite(), x, samples.NAN), tn.where(y:isfinite(), y, samples.NAN)
    end
    series.x, series.y, series.count = x, y, #y - unknown
    figure.total, figure.missing = figure.total + #y, figure.missing + missing
    figure.nonpositive = figure.nonpositive + unknown - missing
end

---@param parts any[] tensors of floats
---@param scale moontensor.Scale
---@param is_whole? boolean
---@return moontensor.Axis
local function axis_over(parts, scale, is_whole)
    local low, high = huge, -huge
    for _, floats in ipairs(parts) do
        local least = floats.size > 0 and floats:nanmin() or samples.NAN
        if least == least then
            low, high = min(low, least), max(high, floats:nanmax())
        end
    end
    if low > high then
        return Axis.new():under(scale)
    end
    low, high = min(max(low, scale.low), high), max(min(high, scale.high), low)
    return Axis.new(low, high, is_whole):padded():under(scale)
end

---@param x any
---@param y any
---@param edge number
---@return any heights at which a line crosses x = edge
local function crossings(x, y, edge)
    local is_left = x:lt(edge)
    local from = is_left:slice(1, 1, -2):ne(is_left:slice(1, 2)):nonzero():flatten()
    local x1, x2 = x[from] / 2, x[from + 1] / 2
    local share = (edge / 2 - x1) / (x2 - x1)
    return (1 - share) * y[from] + share * y[from + 1]
end

---The y axis is fitted to what lies within the x axis.
---@param list moontensor.Series[]
---@param axis moontensor.Axis
---@param is_limited boolean
---@return any[] parts
local function heights_within(list, axis, is_limited)
    local parts = {}
    for _, series in ipairs(list) do
        local x, y = series.x, series.y
        parts[#parts + 1] = (is_limited or series.count < #y) and y[axis:holds(x)] or y
        if is_limited and series.joins and #y > 1 then
            parts[#parts + 1] = crossings(x, y, axis.low)
            parts[#parts + 1] = crossings(x, y, axis.high)
        end
    end
    return parts
end

---@param series moontensor.Series
---@param figure moontensor.Figure
---@param is_limited boolean
local function add_strokes(series, figure, is_limited)
    local x, y, shown = series.x, series.y, series.count
    if is_limited then
        shown = figure.x:holds(x):logical_and_(figure.y:holds(y)):count_nonzero()
        figure.outside = figure.outside + series.count - shown
    end
    series.strokes = strokes_of(x, y, figure, series.joins)
    series.dot = series.joins and 3 or max(2, min(6, 120 / max(shown, 1) ^ 0.5))
    series.is_sparse = series.joins and #y <= 1 or not series.joins and shown <= FEW_POINTS
end

---@param first any
---@param options table
---@param style "line"|"points"
---@return moontensor.Figure
return function(first, options, style)
    local list, across, is_numbered = read_series(first, options, style), {}, true
    local figure = { series = list, total = 0, missing = 0, nonpositive = 0, outside = 0 }
    for number, series in ipairs(list) do
        is_numbered = is_numbered and not series.x
        rescale(series, figure, options)
        across[number] = series.x
    end
    figure.x = axis_over(across, options.xscale, is_numbered)
    figure.y = axis_over(heights_within(list, figure.x, options.xscale.is_limited), options.yscale)
    for _, series in ipairs(list) do
        add_strokes(series, figure, options.xscale.is_limited or options.yscale.is_limited)
    end
    return figure
end
