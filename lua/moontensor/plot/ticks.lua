-- The round values that are marked along an axis.
local float_text = require("moontensor.printing.float")

local ceil, floor, log, max, min = math.ceil, math.floor, math.log, math.max, math.min

local LN10, SLACK = log(10), 1e-9
local MOST_RULED_DECADES = 8

---@class moontensor.Tick
---@field value number a logarithm, on a log axis
---@field label? string one without it is a faint line in SVG
---@field place? number from 0 to 1 along its axis

local ticks = {}

---@param least number
---@return number step the first of 1, 2, 5, 10, 20... or their tenths that is no smaller
local function round_step(least)
    local power = 10 ^ floor(log(least) / LN10)
    for _, factor in ipairs({ 1, 2, 5 }) do
        if factor * power >= least * (1 - SLACK) then
            return factor * power
        end
    end
    return min(10 * power, 1e308)
end

---Labels have the digits that tell neighbours apart. Where that is most of a whole number, as for
---dates in seconds, it is written in full and without an exponent.
---@param low number
---@param high number
---@param intervals number the most that the ticks may divide the range into
---@param least_step number
---@return moontensor.Tick[]
function ticks.linear(low, high, intervals, least_step)
    local step = max(round_step(high / intervals - low / intervals), least_step)
    local whole = floor(log(max(-low, high)) / LN10 + SLACK) + 1
    local digits = floor(log(max(-low, high) / step) / LN10) + 2
    digits = max(digits, 8, whole <= min(digits + 5, 15) and digits > 3 and whole or 0)
    local list = {}
    for multiple = ceil(low / step - SLACK), floor(high / step + SLACK) do
        local value = multiple == 0 and 0 or multiple * step
        list[#list + 1] = { value = value, label = float_text(value, digits) }
    end
    if #list < 2 and intervals < 12 then
        return ticks.linear(low, high, intervals * 2, least_step)
    end
    return list
end

---@param digit integer
---@param exponent integer
---@return string
local function power_text(digit, exponent)
    if exponent < -4 or exponent > 5 then
        return ("%de%+03d"):format(digit, exponent)
    end
    return float_text(digit * 10 ^ exponent, 6)
end

---@param low number a logarithm, as is `high`
---@param high number
---@param stride number in decades
---@param labelled string the first digits that get a label
---@return moontensor.Tick[]
---@return integer count of the labels
local function decades(low, high, stride, labelled)
    local list, last_digit = {}, stride == 1 and high - low <= MOST_RULED_DECADES and 9 or 1
    local count = 0
    for exponent = floor(low / stride) * stride, high + SLACK, stride do
        for digit = 1, last_digit do
            local value = exponent + log(digit) / LN10
            if value >= low - SLACK and value <= high + SLACK then
                local label = labelled:find(digit) and power_text(digit, floor(exponent)) or nil
                list[#list + 1] = { value = value, label = label }
                count = count + (label and 1 or 0)
            end
        end
    end
    return list, count
end

---Powers of ten: every few of them, or each, or with 3 or with 2 and 5 between them, as there is
---room. A range that holds too few of those gets the round values of a linear axis.
---@param low number a logarithm, as is `high`
---@param high number
---@param intervals number
---@return moontensor.Tick[]
function ticks.logarithmic(low, high, intervals)
    local span = high - low
    local is_narrow = span < 1 and (intervals > 6 or select(2, decades(low, high, 1, "125")) < 3)
    if is_narrow and low > -300 and high < 308 then
        local list = ticks.linear(10 ^ low, 10 ^ high, intervals, 0)
        for _, tick in ipairs(list) do
            tick.value = log(tick.value) / LN10
        end
        return list
    end
    local stride = max(1, floor(round_step(span / intervals) + 0.5))
    while stride > 1 and floor(high / stride) <= ceil(low / stride) do
        stride = floor(stride / 2)
    end
    local is_crowded = span >= 2 and 2 * span > intervals
    local labelled = 3 * span <= intervals and "125" or is_crowded and "1" or "13"
    return (decades(low, high, stride, labelled))
end

return ticks
