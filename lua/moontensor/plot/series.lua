-- Reads the arguments of plot.line and plot.scatter as a list of series.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local labels = require("moontensor.plot.labels")
local samples = require("moontensor.plot.samples")

local tn, next_pair = core.module, core.internal.next_pair

local MOST_SERIES = 20

---@class moontensor.Series
---@field x? any one axis, as long as `y`; without it, the points are numbered
---@field y any
---@field joins boolean whether it is a line
---@field label? string
---@field count? number of its points that the scales can show
---@field strokes? moontensor.Strokes what is drawn of it
---@field dot? number the diameter of a point, in pixels
---@field is_sparse? boolean whether the points are so few that single dots would be overlooked

---@param value any
---@return boolean
local function has_fields(value)
    return type(value) == "table" and type((next_pair(value))) == "string"
end

---@param value any
---@param y any
---@return any x
local function matching_x(value, y)
    local x = samples.real_tensor(value, "x")
    if x.ndim ~= 1 or #x ~= #y then
        local message = "x of shape %s does not match y of shape %s"
        check.fail(message, tostring(x.shape), tostring(y.shape))
    end
    return x
end

---@param fields table
---@param style string unless it has its own
---@return moontensor.Series
local function from_fields(fields, style)
    check.options(fields, "x y style label")
    local x, y = rawget(fields, "x"), samples.real_tensor(rawget(fields, "y"), "y")
    if y.ndim ~= 1 then
        check.expected(y, "y", "one axis of values")
    end
    style = check.default(rawget(fields, "style"), style)
    return {
        x = type(x) ~= "nil" and matching_x(x, y) or nil,
        y = y,
        joins = check.choice(style, "style", { "line", "points" }) == "line",
        label = labels.one(rawget(fields, "label"), "label"),
    }
end

---@param given table
---@param style string
---@return moontensor.Series[]
local function from_list(given, style)
    local list = check.sequence(given, "the series")
    if #list > MOST_SERIES then
        check.fail("%d series fit, got %d", MOST_SERIES, #list)
    end
    for number, fields in ipairs(list) do
        if tn.is_tensor(fields) then
            fields = { y = fields }
        elseif not has_fields(fields) then
            check.expected(fields, "series " .. number, "a table with the field y")
        end
        list[number] = check.within("series " .. number, from_fields, fields, style)
    end
    return list
end

---@param first any
---@param second any
---@param style string
---@return moontensor.Series[]
local function from_columns(first, second, style)
    local y = samples.real_tensor(check.default(second, first), "y")
    if y.ndim ~= 1 and y.ndim ~= 2 then
        check.expected(y, "y", "one axis of values, or two with a column for each series")
    elseif y.ndim == 2 and y:len(2) > MOST_SERIES then
        local advice = "plot y.T if its rows are the series, or use plot.image"
        check.fail("y has %.0f columns, and %d series fit; %s", y:len(2), MOST_SERIES, advice)
    end
    local x, list = second and matching_x(first, y), {}
    for number = 1, y.ndim == 1 and 1 or y:len(2) do
        local column = y.ndim == 1 and y or y[{ {}, number }]
        local label = y.size > #y and "column " .. number or nil
        list[number] = { x = x, y = column, joins = style == "line", label = label }
    end
    return list
end

---@param first any
---@param options table
---@param style "line"|"points"
---@return moontensor.Series[]
return function(first, options, style)
    first = has_fields(first) and { first } or first
    local head = type(first) == "table" and rawget(first, 1)
    local is_list = has_fields(head) or tn.is_tensor(head) and head.ndim > 0
    if is_list and type(options.y) ~= "nil" then
        check.fail("the series go in one list, and only options follow it")
    end
    local list = is_list and from_list(first, style) or from_columns(first, options.y, style)
    if type(options.labels) ~= "nil" then -- LuaJIT's NULL equals nil, yet is true
        for number, label in ipairs(labels.list(options.labels, "labels", #list, "series")) do
            list[number].label = label
        end
    end
    return list
end
