-- What is drawn of a series. However many points it has, only what a picture can show is kept.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local samples = require("moontensor.plot.samples")
local tn = require("moontensor.core").module

local floor, max, min = math.floor, math.max, math.min

local MOST_POINTS, MOST_VERTICES = 5000, 20000
local STRIPS = 640 -- of a long line
local GRID_COLUMNS, GRID_ROWS = 320, 200 -- of a dense cloud
local FAR = 1e300 -- the differences of places stay finite
local NEAR_END, FAR_END = -Axis.SLACK, 1 + Axis.SLACK

---Runs of x, y pairs from 0 to 1. A run of one pair is a dot.
---@alias moontensor.Strokes number[][]

---Moves the first end of a segment along it until u is within the frame. The step is measured from
---the other end, so that a distant point costs no precision.
---@param u number
---@param v number
---@param other_u number
---@param other_v number
---@return number u
---@return number v
local function pull_in(u, v, other_u, other_v)
    if u >= NEAR_END and u <= FAR_END then
        return u, v
    end
    local edge = u < 0 and NEAR_END or FAR_END
    return edge, other_v + (v - other_v) * ((edge - other_u) / (u - other_u))
end

---@param u1 number
---@param v1 number
---@param u2 number
---@param v2 number
---@return number? u1 and the other three, of the part whose u is within the frame, if there is one
---@return number v1
---@return number u2
---@return number v2
local function cut(u1, v1, u2, v2)
    if max(u1, u2) < NEAR_END or min(u1, u2) > FAR_END then
        return nil, 0, 0, 0
    end
    local u, v = pull_in(u1, v1, u2, v2)
    return u, v, pull_in(u2, v2, u1, v1)
end

---@param stroke number[]
---@param x number
---@param y number
---@return number[] stroke
local function extend(stroke, x, y)
    stroke[#stroke + 1], stroke[#stroke + 2] = max(0, min(1, x)), max(0, min(1, y))
    return stroke
end

---Adds the part of a segment that lies within the frame.
---@param strokes moontensor.Strokes
---@param continues boolean whether the last stroke ends where the segment begins
---@param from_x number
---@param from_y number
---@param to_x number
---@param to_y number
local function add_segment(strokes, continues, from_x, from_y, to_x, to_y)
    local x1, y1, x2, y2 = cut(from_x, from_y, to_x, to_y)
    if not x1 then
        return
    end
    local up1, across1, up2, across2 = cut(y1, x1, y2, x2)
    if up1 then
        strokes[#strokes + 1] = not continues and extend({}, across1, up1) or nil
        extend(strokes[#strokes], across2, up2)
    end
end

---@param x any
---@param y any
---@param figure moontensor.Figure
---@param joins boolean
---@return moontensor.Strokes
local function exact_strokes(x, y, figure, joins)
    local across = figure.x:place(x):clip_(-FAR, FAR):totable()
    local up = figure.y:place(y):clip_(-FAR, FAR):totable()
    local strokes, was_known, was_inside = {}, false, false
    for k, v in ipairs(up) do
        local u = across[k]
        local is_known = u == u and v == v
        local is_inside = is_known and min(u, v) >= NEAR_END and max(u, v) <= FAR_END
        if joins and was_known and is_known then
            add_segment(strokes, was_inside, across[k - 1], up[k - 1], u, v)
        elseif is_inside then
            strokes[#strokes + 1] = extend({}, u, v)
        end
        was_known, was_inside = is_known, is_inside
    end
    return strokes
end

---@param axis moontensor.Axis
---@param floats any
---@param count integer
---@return any cells from 0, or NaN for a value outside the axis
local function cells_along(axis, floats, count)
    local places = axis:place(floats)
    if places:nanmin() < 0 or places:nanmax() > 1 then
        places = tn.where(axis:holds(floats), places, samples.NAN)
    end
    return places:clip_(0, 1):mul_(count - 1):round_()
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
        local column = cells_along(figure.x, x:slice(1, first, last), GRID_COLUMNS)
        local row = cells_along(figure.y, y:slice(1, first, last), GRID_ROWS)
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
---all of them would, so no spike is lost. The two end points may lie beyond the axis, so each is
---a strip by itself.
---@param x any ascending
---@param y any
---@param figure moontensor.Figure
---@return moontensor.Strokes
local function outline(x, y, figure)
    local share = tn.range(1, STRIPS - 1) / STRIPS
    local edges = (1 - share) * figure.x.low + share * figure.x.high
    local ends = x:searchsorted(edges, { side = "right", base = 0 }):clip_(1, #x - 1):totable()
    local across, up, first = {}, {}, 1
    table.insert(ends, 1, 1)
    ends[#ends + 1], ends[#ends + 2] = #x - 1, #x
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

---Keeps the points within the axis and the nearest on each side, from which the line comes in.
---@param x any ascending
---@param y any
---@param figure moontensor.Figure
---@return moontensor.Strokes
local function ordered_line(x, y, figure)
    local ends = x:searchsorted(tn.tensor({ figure.x:bounds() }))
    x, y = x:slice(1, max(1, ends[1] - 1), ends[2]), y:slice(1, max(1, ends[1] - 1), ends[2])
    return #x <= MOST_VERTICES and exact_strokes(x, y, figure, true) or outline(x, y, figure)
end

---Leaves off the ends where x is NaN, as it is up to 0 on a log axis.
---@param x any
---@param y any
---@return any x
---@return any y
local function trimmed(x, y)
    if x[1] == x[1] and x[-1] == x[-1] then
        return x, y
    end
    local is_known = x:isfinite()
    local first, last = is_known:argmax(), -is_known:flip():argmax()
    return x:slice(1, first, last), y:slice(1, first, last)
end

---@param x any float64, with NaN for what cannot be shown; so is y
---@param y any
---@param figure moontensor.Figure
---@param joins boolean
---@return moontensor.Strokes
return function(x, y, figure, joins)
    if #y <= (joins and MOST_VERTICES or MOST_POINTS) then
        return exact_strokes(x, y, figure, joins)
    end
    x, y = trimmed(x, y)
    if joins and x:slice(1, 2):ge(x:slice(1, 1, -2)):all() then
        return ordered_line(x, y, figure)
    elseif joins and x:slice(1, 2):le(x:slice(1, 1, -2)):all() then
        return ordered_line(x:flip(), y:flip(), figure)
    end
    return occupied_cells(x, y, figure)
end
