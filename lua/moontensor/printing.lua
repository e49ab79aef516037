-- tostring for tensors, and its settings.
local check = require("moontensor.check")
local core = require("moontensor.core")
local format_tensor = require("moontensor.printing.tensor")

local huge, pairs = math.huge, pairs

---@class moontensor.PrintOptions
---@field precision integer significant digits of a float
---@field threshold number a tensor with more elements is elided
---@field width number the columns that a line of elements may fill

---@type moontensor.PrintOptions
local settings = { precision = 6, threshold = 1000, width = 80 }

---@param options table
---@param name string
---@param least integer
---@param most number math.huge is then a valid setting too
---@return number
local function setting(options, name, least, most)
    local value = options[name]
    if value == nil then
        return settings[name]
    elseif value == huge and most == huge then
        return value
    end
    value = check.integer(value, name)
    if value < least then
        check.fail("%s must be at least %d, got %.0f", name, least, value)
    elseif value > most then
        check.fail("%s must be at most %d, got %.0f", name, most, value)
    end
    return value
end

core.internal.define({
    name = "print_options",
    options = "precision threshold width",
    ---@param options table
    ---@return moontensor.PrintOptions previous
    run = function(options)
        local previous = {}
        for name, value in pairs(settings) do
            previous[name] = value
        end
        settings = {
            precision = setting(options, "precision", 1, 17),
            threshold = setting(options, "threshold", 0, huge),
            width = setting(options, "width", 1, huge),
        }
        return previous
    end,
})

---@param tensor any
---@return string
return function(tensor)
    if not core.module.is_tensor(tensor) then
        check.expected(tensor, "tostring: x", "a tensor")
    end
    return format_tensor(tensor, settings)
end
