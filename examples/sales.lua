-- From a messy table to a fitted, plotted curve: how the sales of ice cream follow the temperature.
-- The table is made up. It has dates with offsets, names, a row of units, and *** for a gap.
local tn = require("moontensor")

local path = arg[0]:gsub("lua$", "csv")
local sales, names, labels = tn.load_csv(
    path,
    { header = 2, na = { "***" }, dates = { "sold at" }, categories = { "shop" } }
)
print(sales:describe({ axis = 1, names = names }))

-- Keep the rows that have no gap, and give each column a name.
local complete = sales[sales:isfinite():all(2)]
local time, shop, units, price, temperature = complete:unstack(2)
local first, last = os.date("!%d %b", time:min()), os.date("!%d %b %Y", time:max())

local parabola = tn.polyfit(temperature, units, 2)
local grid = tn.linspace(temperature:min(), temperature:max(), 100)
tn.plot.line({
    { x = temperature, y = units, style = "points", label = "sold" },
    { x = grid, y = parabola:polyval(grid), label = "fitted" },
}, { title = ("Units sold, %s to %s"):format(first, last), xlabel = "°C" })

local takings = shop:bincount(units * price)
tn.plot.bar(labels.shop, takings, { title = "Takings in EUR", height = 6 })

-- The table was drawn from 0.3 t^2 - 1.5 t + 40, with noise of 7 units.
local misfit = (units - parabola:polyval(temperature)):std({ ddof = 3 })
print(
    ("units = %.2f t^2 %+.2f t %+.1f, give or take %.1f"):format(
        parabola[1],
        parabola[2],
        parabola[3],
        misfit
    )
)
assert(#complete == 33 and math.abs(parabola[1] - 0.3) < 0.05 and misfit < 10)
