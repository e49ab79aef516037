-- describe, plots and help. Each loads when it is first used.
local core = require("moontensor.core")
local load_part = require("moontensor.parts")

local define, next_pair = core.internal.define, core.internal.next_pair

define({
    name = "describe",
    required = "x",
    run = function(x)
        return load_part("moontensor.plot.describe")(x)
    end,
})

define({
    name = "help",
    variadic = true,
    run = function(...)
        return load_part("moontensor.help.pages").show(...)
    end,
})

local PLOTS = {
    line = { optional = "y", options = "labels" },
    scatter = { optional = "y", options = "labels" },
    histogram = { optional = "bins", options = "range" },
    image = { options = "range" },
}

for kind, own in next_pair, PLOTS do
    define({
        name = "plot." .. kind,
        required = "x",
        optional = own.optional,
        options = own.options .. " title xlabel ylabel width height file format",
        run = function(x, options)
            return load_part("moontensor.plot.draw")(kind, x, options)
        end,
    })
end
