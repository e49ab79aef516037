-- Finds a step that meets the strong Wolfe conditions: the value has fallen enough, and the slope
-- has flattened. It lengthens the step until it has passed such a place, and then narrows the
-- bracket by cubic interpolation. A step whose value or gradient is not finite counts as too long.
local abs, max, min, sqrt = math.abs, math.max, math.min, math.sqrt

local DECREASE, CURVATURE = 1e-4, 0.9
local GROWTH, MARGIN, MOST_TRIALS = 4, 0.1, 40

---@class moontensor.Trial: moontensor.Point
---@field step number
---@field slope number

---@param low moontensor.Trial the lowest so far, which slopes down towards the other
---@param high moontensor.Trial
---@return number step
local function between(low, high)
    local width = high.step - low.step
    local share = low.step == 0 and MARGIN or 0.5
    if high.is_finite then
        local a, b = low.slope * width, high.slope * width
        local bend = a + b - 3 * (high.value - low.value)
        local root = sqrt(bend * bend - a * b)
        local least = 1 - (b + root - bend) / (b - a + 2 * root)
        share = least == least and max(MARGIN, min(least, 1 - MARGIN)) or share
    end
    return low.step + share * width
end

---@param objective moontensor.Objective
---@param from moontensor.Point
---@param direction Tensor downhill, and scaled so that a step of 1 is worth trying
---@return moontensor.Point? lowest that was found, if any is as low as `from`
return function(objective, from, direction)
    local slope = from.gradient:dot(direction) --[[@as number]]
    local low = { x = from.x, value = from.value, is_finite = true, step = 0, slope = slope }
    local step, high = 1, nil
    for _ = 1, slope < 0 and MOST_TRIALS or 0 do
        local trial = objective.at(from.x + direction * step) --[[@as moontensor.Trial]]
        trial.step, trial.slope = step, trial.gradient:dot(direction)
        local enough = min(low.value, from.value + DECREASE * step * slope)
        if high and (trial.x == low.x or trial.x == high.x) then
            break -- rounding leaves nothing in between
        elseif not trial.is_finite or trial.value > enough and trial.x ~= low.x then
            high = trial
        elseif abs(trial.slope) <= -CURVATURE * slope then
            return trial
        else
            low, high = trial, trial.slope * (step - low.step) >= 0 and low or high
        end
        step = high and between(low, high) or step * GROWTH
    end
    return low.value < from.value and low or nil
end
