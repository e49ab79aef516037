-- describe, plots, help, and advice on unknown names. Each loads when it is first used.
local core = require("moontensor.core")

local tn, define, require = core.module, core.internal.define, require

define({
    name = "describe",
    required = "x",
    method = true,
    run = function(x)
        return require("moontensor.plot.describe")(x)
    end,
})

define({
    name = "help",
    variadic = true,
    run = function(...)
        return require("moontensor.help.pages").show(...)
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
            return require("moontensor.plot.draw")(kind, x, options)
        end,
    })
end

---@param name string a key that tensors lack
---@return string?
function core.internal.suggest(name)
    return require("moontensor.help.advice").for_tensor(name)
end

for _, prefix in ipairs({ "", "fft.", "linalg.", "nn.", "plot.", "random." }) do
    setmetatable(prefix == "" and tn or tn[prefix:sub(1, -2)], {
        __index = function(_, key)
            local message = require("moontensor.help.advice").for_module(prefix, key)
            return message and error(message, 2)
        end,
    })
end
