-- describe, plots and help. Each loads when it is first used.
local define = require("moontensor.core").internal.define
local load_part = require("moontensor.parts")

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

for kind, own in pairs({
    line = { optional = "y", options = "labels" },
    scatter = { optional = "y", options = "labels" },
    histogram = { optional = "bins", options = "range" },
    image = { options = "range" },
}) do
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
