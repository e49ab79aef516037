-- Fits a damped wave to noisy readings of a plucked spring.
local tn = require("moontensor")
local t = tn.linspace(0, 6, 200)
local readings = 2 * tn.exp(-0.4 * t) * tn.cos(3 * t) + tn.random.new(7):normal(#t) * 0.05
local function misfit(p)
    return ((p.height * tn.exp(-p.decay * t) * tn.cos(p.rate * t) - readings) ^ 2):mean()
end
local p, left = tn.optim.minimize(misfit, { height = 1, decay = 1, rate = 2 })
print(("%.2f exp(-%.2f t) cos(%.2f t), noise %.2f"):format(p.height, p.decay, p.rate, left ^ 0.5))
assert(tn.allclose({ p.height, p.decay, p.rate }, { 2, 0.4, 3 }, { atol = 0.05 }))
