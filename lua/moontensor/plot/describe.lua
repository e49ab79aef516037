-- t:describe().
local bars = require("moontensor.plot.bars")
local cells = require("moontensor.plot.cells")
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local samples = require("moontensor.plot.samples")
local text = require("moontensor.repl.text")

local tn = core.module
local concat, ceil = table.concat, math.ceil

local ROWS = { "shape", "dtype", "device", "memory", "min", "max", "mean", "std", "nan", "inf" }
local Description = {}

---@param description table
---@return string
local function as_text(description)
    local precision, rows = tn.print_options().precision, {}
    for _, name in ipairs(ROWS) do
        local value = description[name]
        if name == "memory" then
            value = description.nbytes and text.bytes(description.nbytes)
        end
        value = type(value) == "number" and text.number(value, precision) or value
        rows[#rows + 1] = value and { name, tostring(value) } or nil
    end
    rows[#rows + 1] = description.histogram and { "histogram", description.histogram }
    local note = description.dtype:find("complex") and description.min and "\n(of the magnitudes)"
    return concat(text.align(rows), "\n") .. (note or "")
end

---@param description table
---@return string
function Description.__tostring(description)
    return check.within("describe", as_text, description)
end

---@param tensor any
---@param survey moontensor.Survey
---@return string
local function sparkline(tensor, survey)
    local axis, bins = bars.usual_bins(tensor, survey)
    local counts, tallest = samples.count(tensor, bins, axis.low, axis.high)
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
local function add_statistics(description, tensor)
    tensor = tensor.device == "cpu" and tensor or tensor:to("cpu")
    local survey = samples.survey(tensor)
    description.nan, description.inf = survey.nan, survey.inf
    if survey.count > 0 then
        description.min = exact_extreme(tensor, "min", survey.min)
        description.max = exact_extreme(tensor, "max", survey.max)
        description.mean, description.std = survey.mean, survey.std
        description.histogram = sparkline(tensor, survey)
    end
end

---@param x any
---@return table
local function describe(x)
    local tensor = tn.is_tensor(x) and x or samples.real_tensor(x, "x")
    local description = { shape = tensor.shape, dtype = tensor.dtype, device = tensor.device }
    if not tensor.is_unsized then
        description.nbytes = tensor.nbytes
        check.scope(add_statistics, description, tensor)
    end
    return setmetatable(description, Description)
end

core.internal.define({
    name = "describe",
    method = true,
    kind = "opaque",
    required = "x",
    run = describe,
})
