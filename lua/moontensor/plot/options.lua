-- Checks the options of a plot.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local internal = require("moontensor.core").internal
local labels = require("moontensor.plot.labels")

local huge = math.huge

---@param value any
---@param name string
---@param may_be_open boolean
---@return number[]?
local function range_of(value, name, may_be_open)
    if type(value) == "nil" then
        return nil
    end
    local range = check.sequence(value, name)
    local low, high = check.number(range[1], name .. "[1]"), check.number(range[2], name .. "[2]")
    if #range > 2 or not (low < high and (may_be_open or -huge < low and high < huge)) then
        local given = check.describe(low) .. ", " .. check.describe(high)
        local message = "%s must be two %snumbers, the lesser first, got {%s%s}"
        check.fail(
            message,
            name,
            may_be_open and "" or "finite ",
            given,
            range[3] and ", ..." or ""
        )
    end
    return { low, high }
end

---@param options table
---@param letter "x"|"y"
---@param bins_span? number[] a histogram's range
---@return moontensor.Scale
local function scale_of(options, letter, bins_span)
    local name, scale = letter .. "lim", check.default(options[letter .. "scale"], "linear")
    local is_log = check.choice(scale, letter .. "scale", { "linear", "log" }) == "log"
    local limits = range_of(options[name], name, true)
    if bins_span then
        if limits then
            check.fail("range and xlim both say what the bins span; give one")
        end
        name, limits = "range", bins_span
    end
    for _, limit in ipairs(is_log and limits or {}) do
        if limit <= 0 and limit > -huge then
            local message = "%s must be above 0 on a log axis, got %s"
            check.fail(message, name, check.describe(limit))
        end
    end
    return Axis.scale(limits, is_log)
end

---@param file any
---@param format? string
local function check_file(file, format)
    if internal.is_sandboxed then
        check.fail('a sandbox has no files; format = "svg" returns the picture as a string')
    elseif
        type(file) ~= "string"
        or not file:lower():find("%.svg$")
        or file:find("\0", 1, true)
    then
        check.expected(file, "file", 'a path that ends in ".svg"')
    elseif format == "text" then
        check.fail('a file is SVG, but format is "text"')
    end
end

---@param options table is changed in place; xscale and yscale become scales, with the limits
---@param kind string
return function(options, kind)
    for _, name in ipairs({ "title", "xlabel", "ylabel" }) do
        options[name] = labels.one(options[name], name)
    end
    options.range = range_of(options.range, "range", false)
    local bins_span = kind == "histogram" and options.range or nil
    options.xscale, options.yscale = scale_of(options, "x", bins_span), scale_of(options, "y")
    if options.format ~= nil then
        check.choice(options.format, "format", { "text", "svg" })
    end
    if options.file ~= nil then
        check_file(options.file, options.format)
    end
end
