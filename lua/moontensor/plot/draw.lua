-- What every plot shares: its options, and where it goes.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local text = require("moontensor.repl.text")

local internal = core.internal
local huge, max, min = math.huge, math.max, math.min

---@class moontensor.Figure
---@field x moontensor.Axis
---@field y moontensor.Axis
---@field total number of values
---@field missing number of them that are not finite
---@field series? { strokes: moontensor.Strokes, label?: string }[] or one of the next two
---@field bars? number[]
---@field image? moontensor.Image
---@field dot? number the diameter of a point, in pixels
---@field is_sparse? boolean whether the points are so few that single dots would be overlooked
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field note? string

local FIGURES = {
    line = require("moontensor.plot.points"),
    scatter = require("moontensor.plot.points"),
    histogram = require("moontensor.plot.bars").figure,
    image = require("moontensor.plot.pixels"),
}
local LONGEST_LABEL = 1000

---@param value any
---@param name string
---@return string?
local function label_of(value, name)
    if type(value) ~= "nil" and type(value) ~= "string" then
        check.expected(value, name, "a string")
    end
    return value and text.clean(value:sub(1, LONGEST_LABEL))
end

---@param value any
---@return number[]
local function range_of(value)
    local range = check.sequence(value, "range")
    local low, high = check.number(range[1], "range[1]"), check.number(range[2], "range[2]")
    if #range > 2 or not (-huge < low and low < high and high < huge) then
        local given = check.describe(low)
            .. ", "
            .. check.describe(high)
            .. (range[3] and ", ..." or "")
        check.fail("range must be two finite numbers, the lesser first, got {%s}", given)
    end
    return range
end

---@param options table is changed in place
local function check_options(options)
    for _, name in ipairs({ "title", "xlabel", "ylabel" }) do
        options[name] = label_of(options[name], name)
    end
    options.range = options.range ~= nil and range_of(options.range) or nil
    if type(options.labels) ~= "nil" then -- LuaJIT's NULL equals nil, yet is true
        options.labels = check.sequence(options.labels, "labels")
        for number, label in ipairs(options.labels) do
            options.labels[number] = label_of(label, "labels[" .. number .. "]")
        end
    end
    if options.format ~= nil then
        check.choice(options.format, "format", { "text", "svg" })
    end
    local file = options.file
    if file == nil then
        return
    elseif internal.is_sandboxed then
        check.fail('a sandbox has no files; format = "svg" returns the picture as a string')
    elseif
        type(file) ~= "string"
        or not file:lower():find("%.svg$")
        or file:find("\0", 1, true)
    then
        check.expected(file, "file", 'a path that ends in ".svg"')
    elseif options.format == "text" then
        check.fail('a file is SVG, but format is "text"')
    end
end

---@param options table
---@param name string
---@param usual integer
---@param least integer
---@param most integer
---@return integer
local function size_option(options, name, usual, least, most)
    local size = options[name] == nil and usual or check.integer(options[name], name)
    if size < least or size > most then
        check.expected(size, name, ("from %d to %d"):format(least, most))
    end
    return size
end

---@return integer width
---@return 8|24|nil depth bits of colour
local function terminal_style()
    local _, is_terminal, width = internal.terminal()
    width = width > 0 and max(20, min(width, 100)) or 72
    if not is_terminal or (os.getenv("NO_COLOR") or "") ~= "" or os.getenv("TERM") == "dumb" then
        return width, nil
    end
    local ability = os.getenv("COLORTERM")
    return width, (ability == "truecolor" or ability == "24bit") and 24 or 8
end

---@param kind string
---@param x any
---@param options table
---@return moontensor.Figure
local function figure_of(kind, x, options)
    local figure = FIGURES[kind](kind, x, options)
    figure.title, figure.xlabel, figure.ylabel = options.title, options.xlabel, options.ylabel
    if figure.total == 0 then
        figure.note = "no data"
    elseif figure.missing > 0 then
        figure.note = ("%.0f of %.0f values are NaN or infinite"):format(
            figure.missing,
            figure.total
        )
    end
    return figure
end

---@param kind string
---@param x any
---@param options table
---@return string? picture unless it was shown or saved
local function draw(kind, x, options)
    check_options(options)
    if options.file or options.format == "svg" then
        local width = size_option(options, "width", 640, 160, 10000)
        local height = size_option(options, "height", 400, 120, 10000)
        local svg = require("moontensor.plot.svg")(figure_of(kind, x, options), width, height)
        if not options.file then
            return svg
        end
        return require("moontensor.formats.destination")(options.file, function(write)
            write(svg)
        end)
    end
    local is_returned, width, depth = options.format or internal.is_sandboxed, 72, nil
    if not is_returned then
        width, depth = terminal_style()
    end
    width = size_option(options, "width", width, 20, 1000)
    local height = size_option(options, "height", kind == "image" and 20 or 15, 2, 200)
    local lines =
        require("moontensor.plot.terminal")(figure_of(kind, x, options), width, height, depth)
    if is_returned then
        return lines
    end
    print(lines)
end

local PLOTS = {
    line = { optional = "y", options = "labels" },
    scatter = { optional = "y", options = "labels" },
    histogram = { optional = "bins", options = "range" },
    image = { options = "range" },
}

for kind, own in internal.next_pair, PLOTS do
    internal.define({
        name = "plot." .. kind,
        kind = "opaque",
        required = "x",
        optional = own.optional,
        options = own.options .. " title xlabel ylabel width height file format",
        run = function(x, options)
            return check.scope(draw, kind, x, options)
        end,
    })
end
