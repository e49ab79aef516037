-- An Asian option's price by Monte Carlo: 20,000 paths over 16 dates. The random numbers are drawn
-- beforehand, so that every contender must reach the same price.

local tn = require "moontensor"

local SPOT, STRIKE, RATE, VOLATILITY = 100, 105, 0.03, 0.2

return {
    start = function(random)
        return { shocks = random:normal({ 16, 20000 }, "float32"), price = tn.zeros(1, "float32") }
    end,
    step = function(s)
        local dates, paths = s.shocks:len(1), s.shocks:len(2)
        local drift, spread = (RATE - VOLATILITY ^ 2 / 2) / dates, VOLATILITY / math.sqrt(dates)
        local stock, total = tn.full({ paths }, SPOT, "float32"), tn.zeros({ paths }, "float32")
        for date = 1, dates do
            stock = stock * (drift + spread * s.shocks[date]):exp()
            total = total + stock
        end
        s.price:set(1, math.exp(-RATE) * (total / dates - STRIKE):maximum(0):mean())
    end,
}
