-- t:describe().
local cells = require("moontensor.plot.cells")
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local histogram = require("moontensor.plot.histogram")
local labels = require("moontensor.plot.labels")
local report = require("moontensor.plot.report")
local samples = require("moontensor.plot.samples")

local tn = core.module
local concat, ceil = table.concat, math.ceil

local MOST_PARTS = 10000
local PART_BINS = 12 -- so that a line of the report fits a terminal

local Description, Descriptions = {}, {}

---@param description table
---@return string
function Description.__tostring(description)
    return check.within("describe", report.of_whole, description)
end

---@param descriptions table
---@return string
function Descriptions.__tostring(descriptions)
    return check.within("describe", report.of_parts, descriptions)
end

---@param tensor any
---@param survey moontensor.Survey
---@param most_bins integer
---@return string
local function sparkline(tensor, survey, most_bins)
    local axis, bins = histogram.usual_bins(tensor, survey, most_bins)
    local counts, tallest = samples.count(tensor, bins, axis)
    local glyphs = {}
    for bin, count in ipairs(counts) do
        glyphs[bin] = cells.EIGHTHS[ceil(count / tallest * 8)]
    end
    return "│" .. concat(glyphs) .. "│"
end

---A float would round a large 64-bit integer, so that comes as a decimal string.
---@param tensor any
---@param name "min"|"max"
---@param rounded number
---@return number|string
local function exact_extreme(tensor, name, rounded)
    if not tensor.dtype:find("int64") or rounded > -2 ^ 53 and rounded < 2 ^ 53 then
        return rounded
    end
    return tn[name](tensor, { keepdims = true }):flatten():get_string(1)
end

---@param description table
---@param tensor any
---@param most_bins integer
local function add_statistics(description, tensor, most_bins)
    tensor = tensor.device == "cpu" and tensor or tensor:to("cpu")
    local survey = samples.survey(tensor)
    description.nan, description.inf = survey.nan, survey.inf
    if survey.count > 0 then
        description.min = exact_extreme(tensor, "min", survey.min)
        description.max = exact_extreme(tensor, "max", survey.max)
        description.mean, description.std = survey.mean, survey.std
        description.histogram = sparkline(tensor, survey, most_bins)
    end
end

---@param tensor any
---@param most_bins integer
---@return table
local function describe_whole(tensor, most_bins)
    local description = { shape = tensor.shape, dtype = tensor.dtype, device = tensor.device }
    if not tensor.is_unsized then
        description.nbytes = tensor.nbytes
        check.scope(add_statistics, description, tensor, most_bins)
    end
    return setmetatable(description, Description)
end

---@param tensor any
---@param axis any
---@return integer? kept the axis that is left, if one is
local function axis_left(tensor, axis)
    local is_summarised, kept = {}, {}
    for _, number in ipairs(check.axes(axis, tensor.ndim)) do
        is_summarised[number] = true
    end
    for number = 1, tensor.ndim do
        kept[#kept + 1] = not is_summarised[number] and number or nil
    end
    if #kept > 1 then
        local message = "axis must leave one axis to report on, but leaves %d of shape %s"
        check.fail(message, #kept, tostring(tensor.shape))
    end
    return kept[1]
end

---@param tensor any
---@param kept integer
---@param names any
---@return table
local function describe_parts(tensor, kept, names)
    local count, part = tensor:len(kept), kept == 1 and "row" or "column"
    if count > MOST_PARTS then
        local advice = "use min, max, mean and std with an axis"
        check.fail("a report holds %d %ss, got %.0f; %s", MOST_PARTS, part, count, advice)
    end
    names = type(names) ~= "nil" and labels.list(names, "names", count, part .. "s") or {}
    local parts = tensor:moveaxis(kept, 1):expand_dims(2)
    local descriptions = { shape = tensor.shape, dtype = tensor.dtype, device = tensor.device }
    for number = 1, count do
        descriptions[number] = check.scope(function()
            local view = parts[number]
            return describe_whole(view.ndim > 1 and view[1] or view, PART_BINS)
        end)
        descriptions[number].name = names[number]
    end
    return setmetatable(descriptions, Descriptions)
end

---@param x any
---@param options table
---@return table
local function describe(x, options)
    local tensor = tn.is_tensor(x) and x or samples.real_tensor(x, "x")
    local kept = type(options.axis) ~= "nil" and axis_left(tensor, options.axis)
    if kept then
        return check.scope(describe_parts, tensor, kept, options.names)
    elseif type(options.names) ~= "nil" then
        check.fail("names are for the columns of a matrix, and need axis = 1")
    end
    return describe_whole(tensor, histogram.USUAL_BINS)
end

core.internal.define({
    name = "describe",
    method = true,
    kind = "opaque",
    required = "x",
    options = "axis names",
    run = describe,
})
