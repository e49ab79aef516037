-- Figures of lines and points. However many there are, only what a picture can show is kept.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local samples = require("moontensor.plot.samples")
local tn = require("moontensor.core").module

local floor, max, min = math.floor, math.max, math.min

local MOST_SERIES, MOST_POINTS, MOST_VERTICES = 20, 5000, 20000
local FEW_POINTS = 50
local STRIPS = 640 -- of a long line
local GRID_COLUMNS, GRID_ROWS = 320, 200 -- of a dense cloud
local NAN = tn.sqrt(-1)

---Runs of x, y pairs from 0 to 1. A run of one pair is a dot.
---@alias moontensor.Strokes number[][]

---@param tensor any
---@return any floats with NaN for whatever is not finite
local function plain_floats(tensor)
    local floats = tensor:astype("float64", { copy = false })
    local is_finite = floats:isfinite()
    return is_finite:all() and floats or tn.where(is_finite, floats, NAN)
end

---@param floats any
---@param is_whole? boolean
---@return moontensor.Axis
local function axis_over(floats, is_whole)
    local low = floats.size > 0 and floats:nanmin() or NAN
    return low == low and Axis.new(low, floats:nanmax(), is_whole):padded() or Axis.new()
end

---From 0 to 1, even if another thread has written to the values since the axis was fitted to them.
---@param axis moontensor.Axis
---@param floats any
---@return any places
local function places_on(axis, floats)
    return axis:place(floats):clip_(0, 1)
end

---@param x any
---@param y any
---@param figure moontensor.Figure
---@param joins boolean
---@return moontensor.Strokes
local function exact_strokes(x, y, figure, joins)
    local across, up = places_on(figure.x, x):totable(), places_on(figure.y, y):totable()
    local strokes, stroke = {}, nil
    for k, height in ipairs(up) do
        if height ~= height or across[k] ~= across[k] then
            stroke = nil
        elseif stroke and joins then
            stroke[#stroke + 1], stroke[#stroke + 2] = across[k], height
        else
            stroke = { across[k], height }
            strokes[#strokes + 1] = stroke
        end
    end
    return strokes
end

---A dot for each cell of a fine grid that holds a point.
---@param x any
---@param y any
---@param figure moontensor.Figure
---@return moontensor.Strokes
local function occupied_cells(x, y, figure)
    local cells = GRID_COLUMNS * GRID_ROWS
    local counts = tn.zeros(cells + 1, "int64")
    local function count_block(first, last)
        local column = places_on(figure.x, x:slice(1, first, last)):mul_(GRID_COLUMNS - 1):round_()
        local row = places_on(figure.y, y:slice(1, first, last)):mul_(GRID_ROWS - 1):round_()
        local cell = row:mul_(GRID_COLUMNS):add_(column):nan_to_num({ nan = cells })
        counts:add_(cell:astype("int32"):bincount({ minlength = cells + 1, base = 0 }))
    end
    for first = 1, #y, samples.BLOCK do
        check.scope(count_block, first, first + samples.BLOCK - 1)
    end
    local dots = {}
    for k, cell in ipairs(counts:slice(1, 1, cells):nonzero({ base = 0 }):totable()) do
        local column, row = cell % GRID_COLUMNS, floor(cell / GRID_COLUMNS)
        dots[k] = { column / (GRID_COLUMNS - 1), row / (GRID_ROWS - 1) }
    end
    return dots
end

---Of each narrow strip, the first, least, greatest and last point: these light the same pixels as
---all of them would, so no spike is lost.
---@param x any ascending
---@param y any
---@param figure moontensor.Figure
---@return moontensor.Strokes
local function outline(x, y, figure)
    local share = tn.range(1, STRIPS) / STRIPS
    local edges = (1 - share) * figure.x.low + share * figure.x.high
    local ends = x:searchsorted(edges, { side = "right", base = 0 }):totable()
    local across, up, first = {}, {}, 1
    ends[STRIPS] = #x
    for _, last in ipairs(ends) do
        if last >= first then
            local strip = y:slice(1, first, last)
            local low, high = strip:nanmin(), strip:nanmax()
            local opening, closing = strip[1], strip[-1]
            opening, closing =
                opening == opening and opening or low, closing == closing and closing or high
            for k, value in ipairs({ opening, low, high, closing }) do
                across[#across + 1], up[#up + 1] = x[k <= 2 and first or last], value
            end
            first = last + 1
        end
    end
    return exact_strokes(tn.tensor(across), tn.tensor(up), figure, true)
end

---@param x any
---@param y any
---@param figure moontensor.Figure
---@param joins boolean
---@return moontensor.Strokes
local function strokes_of(x, y, figure, joins)
    if #y <= (joins and MOST_VERTICES or MOST_POINTS) then
        return exact_strokes(x, y, figure, joins)
    elseif joins and x:slice(1, 2):ge(x:slice(1, 1, -2)):all() then
        return outline(x, y, figure)
    elseif joins and x:slice(1, 2):le(x:slice(1, 1, -2)):all() then
        return outline(x:flip(), y:flip(), figure)
    end
    return occupied_cells(x, y, figure)
end

---@param first any
---@param second any
---@return any x one axis
---@return any y a column for each series
local function coordinates(first, second)
    local y = samples.real_tensor(check.default(second, first), "y")
    if y.ndim ~= 1 and y.ndim ~= 2 then
        check.expected(y, "y", "one axis of values, or two with a column for each series")
    elseif y.ndim == 2 and y:len(2) > MOST_SERIES then
        local advice = "plot y.T if its rows are the series, or use plot.image"
        check.fail("y has %.0f columns, and %d series fit; %s", y:len(2), MOST_SERIES, advice)
    end
    local x = second and samples.real_tensor(first, "x") or tn.range(1, #y)
    if x.ndim ~= 1 or #x ~= #y then
        check.fail(
            "x of shape %s does not match y of shape %s",
            tostring(x.shape),
            tostring(y.shape)
        )
    end
    return plain_floats(x), plain_floats(y.ndim == 1 and y:reshape(#y, 1) or y)
end

---@param kind "line"|"scatter"
---@param first any
---@param options table
---@return moontensor.Figure
return function(kind, first, options)
    local x, y = coordinates(first, options.y)
    local labels = options.labels
    if labels and #labels ~= y:len(2) then
        check.fail("labels must name each of the %d series, got %d", y:len(2), #labels)
    end
    local figure = { x = axis_over(x, not options.y), y = axis_over(y), series = {} }
    figure.dot = kind == "scatter" and max(2, min(6, 120 / max(#x, 1) ^ 0.5)) or 3
    figure.total, figure.missing = y.size, 0
    figure.is_sparse = y.size <= (kind == "scatter" and FEW_POINTS or 1)
    for number = 1, y:len(2) do
        local column = y[{ {}, number }]
        figure.missing = figure.missing + x:isnan():logical_or(column:isnan()):count_nonzero()
        figure.series[number] = {
            strokes = strokes_of(x, column, figure, kind == "line"),
            label = labels and labels[number] or y:len(2) > 1 and "column " .. number or nil,
        }
    end
    return figure
end
