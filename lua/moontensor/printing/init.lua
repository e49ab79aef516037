-- tostring for tensors, and its settings.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local format_tensor = require("moontensor.printing.tensor")

local huge = math.huge

---@class moontensor.PrintOptions
---@field precision integer significant digits of a float
---@field decimals integer|false digits after a fixed point, in place of those
---@field threshold number a tensor with more elements is elided
---@field width number the columns that a line of elements may fill

-- The settings are kept with the core, since this file runs again if package.loaded is cleared.
local internal = core.internal
internal.print_settings = internal.print_settings
    or { precision = 6, decimals = false, threshold = 1000, width = 80 }

---@param options table
---@param name string
---@param least integer
---@param most number math.huge is then a valid setting too
---@return number
local function setting(options, name, least, most)
    local value = options[name]
    if value == nil then
        return internal.print_settings[name]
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

---A precision by itself ends the fixed point, or it would have no effect.
---@param options table
---@return integer|false
local function decimals_setting(options)
    if options.decimals == false or options.decimals == nil and options.precision ~= nil then
        return false
    end
    return setting(options, "decimals", 0, 17)
end

internal.define({
    name = "print_options",
    kind = "opaque",
    options = "precision decimals threshold width",
    ---@param options table
    ---@return moontensor.PrintOptions previous
    run = function(options)
        local previous = internal.print_settings
        internal.print_settings = {
            precision = setting(options, "precision", 1, 17),
            decimals = decimals_setting(options),
            threshold = setting(options, "threshold", 0, huge),
            width = setting(options, "width", 1, huge),
        }
        return previous
    end,
})

---@param tensor any
---@return string
local function to_string(tensor)
    if not core.module.is_tensor(tensor) then
        check.expected(tensor, "x", "a tensor")
    end
    return format_tensor(tensor, internal.print_settings)
end

---@param tensor any
---@return string
return function(tensor)
    return check.within("tostring", to_string, tensor)
end
