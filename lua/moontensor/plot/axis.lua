-- The range that an axis of a plot spans. On a log axis, that range and every value that is placed
-- on it are logarithms to base ten, so that only the ticks differ from those of a linear one.
local ticks = require("moontensor.plot.ticks")
local tn = require("moontensor.core").module

local abs, floor, huge, max, min = math.abs, math.floor, math.huge, math.max, math.min

local GREATEST, LEAST_SPAN, LEAST_DECADES = 1.7976931348623157e308, 1e-300, 1e-12

---What the options ask of an axis. An end that they leave open is infinite.
---@class moontensor.Scale
---@field low number
---@field high number
---@field is_log boolean
---@field is_limited boolean

---@class moontensor.Axis
---@field low number at the left or the bottom; it exceeds `high` down the rows of an image
---@field high number
---@field is_whole? boolean whether ticks fall on whole numbers only
---@field is_log? boolean
---@field names? string[] the labels of 1, 2, 3 and so on
local Axis = { SLACK = 1e-6 } -- of the span: what rounds to just past a limit is still within it
Axis.__index = Axis

---Widens a range that is empty, or too narrow for floats to divide. Without one, it is 0 to 1.
---@param low? number
---@param high? number
---@param is_whole? boolean
---@return moontensor.Axis
function Axis.new(low, high, is_whole)
    low, high = (low or 0) * 1.0, (high or 1) * 1.0
    if abs(high - low) <= max(abs(low) * 1e-13, LEAST_SPAN) then
        local margin = abs(low) > LEAST_SPAN * 10 and abs(low) / 10 or 1
        low, high = max(low - margin, -GREATEST), min(high + margin, GREATEST)
    end
    return setmetatable({ low = low, high = high, is_whole = is_whole }, Axis)
end

---@param limits? number[]
---@param is_log boolean
---@return moontensor.Scale
function Axis.scale(limits, is_log)
    local low, high = limits and limits[1] or -huge, limits and limits[2] or huge
    if is_log then
        low, high = low > 0 and tn.log10(low) or -huge, tn.log10(high)
    end
    return { low = low, high = high, is_log = is_log, is_limited = low > -huge or high < huge }
end

---With a margin, so that no point lies on the frame and a curve that nears 1 shows that tick.
---@return moontensor.Axis
function Axis:padded()
    local margin = self.high / 50 - self.low / 50
    local low, high = max(self.low - margin, -GREATEST), min(self.high + margin, GREATEST)
    return Axis.new(low, high, self.is_whole)
end

---Puts the limits of a scale in place of the ends that were fitted to the data.
---@param scale moontensor.Scale
---@return moontensor.Axis
function Axis:under(scale)
    local low = scale.low > -huge and scale.low or self.low
    local high = scale.high < huge and scale.high or self.high
    if low >= high then -- all the data is beyond the one limit
        local limit = scale.high < huge and high or low
        local around = Axis.new(limit, limit)
        low, high = max(scale.low, around.low), min(scale.high, around.high)
    end
    if scale.is_log and high - low < LEAST_DECADES then
        low, high = low - 0.5, high + 0.5
    end
    local axis = Axis.new(low, high, self.is_whole and high - low >= 2)
    axis.is_log = scale.is_log
    return axis
end

---Wider by as little as it takes, so that 0 falls between two of `count` equal cells.
---@param count integer
---@return moontensor.Axis
function Axis:split_at_zero(count)
    if self.is_log or self.low >= 0 or self.high <= 0 then
        return self
    end
    local function cell_for(below)
        return max(-self.low / below, self.high / (count - below))
    end
    local fewer = max(1, min(count - 1, floor(self:place(0) * count)))
    local more = min(count - 1, fewer + 1)
    local below = cell_for(more) < cell_for(fewer) and more or fewer
    local cell = cell_for(below)
    local low, high = max(-cell * below, -GREATEST), min(cell * (count - below), GREATEST)
    return Axis.new(low, high, self.is_whole)
end

---Halving first keeps the span of huge values finite.
---@param value any a number or a tensor
---@return any place from 0 at `low` to 1 at `high`
function Axis:place(value)
    return (value * 0.5 - self.low / 2) / (self.high / 2 - self.low / 2)
end

---@return number low just outside the axis, as is the other
---@return number high
function Axis:bounds()
    local slack = self.high * Axis.SLACK - self.low * Axis.SLACK
    return self.low - slack, self.high + slack
end

---@param floats any
---@return any mask of those within the axis
function Axis:holds(floats)
    local low, high = self:bounds()
    return floats:ge(low):logical_and_(floats:le(high))
end

---@param intervals number the most that the ticks may divide the axis into, unless they are names
---@return moontensor.Tick[]
function Axis:ticks(intervals)
    local low, high, list = min(self.low, self.high), max(self.low, self.high), {}
    if self.names then
        for number, name in ipairs(self.names) do
            list[number] = { value = number, label = name }
        end
    elseif self.is_log then
        list = ticks.logarithmic(low, high, max(intervals, 3))
    else
        list = ticks.linear(low, high, max(intervals, 3), self.is_whole and 1 or 0)
    end
    for _, tick in ipairs(list) do
        tick.place = max(0, min(1, self:place(tick.value)))
    end
    return list
end

---@param intervals number
---@return string[]
function Axis:labels(intervals)
    local labels = {}
    for _, tick in ipairs(self:ticks(intervals)) do
        labels[#labels + 1] = tick.label
    end
    return labels
end

return Axis
