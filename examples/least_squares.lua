-- Fits a parabola to the noisy heights of a thrown ball, and so measures gravity.
local tn = require("moontensor")

local time = tn.linspace(0, 2, 101)
local noise = tn.random.new(7):normal({ 101 }) * 0.02
local height = 1.5 + 12 * time - 9.81 / 2 * time ^ 2 + noise

-- A column for each power of the time: 1, t and t^2.
local powers = time:expand_dims(2) ^ { 0, 1, 2 }
local fit, squared_error, rank = tn.linalg.lstsq(powers, height)

local gravity, spread = -2 * fit[3], math.sqrt(squared_error / (#time - rank))
print(("thrown from %.2f m at %.2f m/s"):format(fit[1], fit[2]))
print(("gravity %.2f m/s^2, with noise of %.3f m"):format(gravity, spread))

assert(rank == 3)
assert(tn.allclose(fit, { 1.5, 12, -9.81 / 2 }, { atol = 0.06 }))
assert(spread > 0.015 and spread < 0.025)
