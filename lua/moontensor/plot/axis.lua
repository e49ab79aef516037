-- The range that an axis of a plot spans, and its ticks.
local float_text = require("moontensor.printing.float")

local abs, ceil, floor, log, max, min =
    math.abs, math.ceil, math.floor, math.log, math.max, math.min

local GREATEST, LEAST_SPAN = 1.7976931348623157e308, 1e-300

---@class moontensor.Axis
---@field low number at the left or the bottom; it exceeds `high` down the rows of an image
---@field high number
---@field is_whole? boolean whether ticks fall on whole numbers only
local Axis = {}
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

---With a margin, so that no point lies on the frame and a curve that nears 1 shows that tick.
---@return moontensor.Axis
function Axis:padded()
    local margin = self.high / 50 - self.low / 50
    local low, high = max(self.low - margin, -GREATEST), min(self.high + margin, GREATEST)
    return Axis.new(low, high, self.is_whole)
end

---Halving first keeps the span of huge values finite.
---@param value any a number or a tensor
---@return any place from 0 at `low` to 1 at `high`
function Axis:place(value)
    return (value * 0.5 - self.low / 2) / (self.high / 2 - self.low / 2)
end

---@param least number
---@return number step the first of 1, 2, 5, 10, 20... or their tenths that is no smaller
local function round_step(least)
    local power = 10 ^ floor(log(least) / log(10))
    for _, factor in ipairs({ 1, 2, 5 }) do
        if factor * power >= least * (1 - 1e-9) then
            return factor * power
        end
    end
    return min(10 * power, 1e308)
end

---@param intervals number the most that the ticks may divide the axis into
---@return { place: number, label: string }[]
function Axis:ticks(intervals)
    local low, high = min(self.low, self.high), max(self.low, self.high)
    intervals = max(intervals, 3)
    local step = max(round_step(high / intervals - low / intervals), self.is_whole and 1 or 0)
    local digits = floor(log(max(-low, high) / step) / log(10)) + 2
    local ticks = {}
    for multiple = ceil(low / step - 1e-9), floor(high / step + 1e-9) do
        local value = multiple == 0 and 0 or multiple * step
        local label = float_text(value, max(digits, 8))
        ticks[#ticks + 1] = { place = max(0, min(1, self:place(value))), label = label }
    end
    return #ticks < 2 and intervals < 12 and self:ticks(intervals * 2) or ticks
end

return Axis
