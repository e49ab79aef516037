-- The text of what t:describe() returns.
local fixed_text = require("moontensor.printing.fixed")
local text = require("moontensor.repl.text")
local tn = require("moontensor.core").module
local width = require("moontensor.printing.width")

local concat = table.concat

local FIGURES = { "min", "max", "mean", "std", "nan", "inf" }
local LONGEST_NAME = 24
local EDGE = 3 -- parts at each end of a report that is shortened

local report = {}

---@param description table
---@param name string
---@param options table from print_options
---@return string?
local function figure_text(description, name, options)
    local value = description[name]
    if type(value) ~= "number" then
        return value and tostring(value)
    end
    local is_extreme, dtype = name == "min" or name == "max", description.dtype
    local is_whole = name == "nan"
        or name == "inf"
        or is_extreme and (dtype:find("int") or dtype == "bool")
    if options.decimals and not is_whole then
        return fixed_text(value, options.decimals)
    end
    return text.number(value, options.precision)
end

---@param description table
---@return string
local function footnote(description)
    return description.dtype:find("complex") and "\n(of the magnitudes)" or ""
end

---@param description table
---@return string
function report.of_whole(description)
    local options = tn.print_options()
    local rows = {}
    local function add(name, value)
        rows[#rows + 1] = value and { name, tostring(value) } or nil
    end
    for _, name in ipairs({ "name", "shape", "dtype", "device" }) do
        add(name, description[name])
    end
    add("memory", description.nbytes and text.bytes(description.nbytes))
    for _, name in ipairs(FIGURES) do
        add(name, figure_text(description, name, options))
    end
    add("histogram", description.histogram)
    return concat(text.align(rows), "\n") .. (description.min and footnote(description) or "")
end

---Adds a column to the lines of a table.
---@param lines string[]
---@param cells string[]
---@param align fun(line: string, columns: integer): string
local function add_column(lines, cells, align)
    local columns = width.greatest(cells)
    for number, cell in ipairs(cells) do
        lines[number] = (lines[number] and lines[number] .. "  " or "") .. align(cell, columns)
    end
end

---@param descriptions table
---@return string
function report.of_parts(descriptions)
    local options = tn.print_options()
    local is_long = #descriptions > math.max(tn.print_options().threshold, 2 * EDGE)
    local shown, names, lines = {}, { "" }, {}
    for number, description in ipairs(descriptions) do
        if not is_long or number <= EDGE or number > #descriptions - EDGE then
            shown[#shown + 1] = description
            names[#names + 1] = width.shorten(description.name or tostring(number), LONGEST_NAME)
        end
    end
    add_column(lines, names, width.align_left)
    for _, name in ipairs(FIGURES) do
        local cells = { name }
        for number, description in ipairs(shown) do
            cells[number + 1] = figure_text(description, name, options) or "-"
        end
        add_column(lines, cells, width.align_right)
    end
    lines[1] = lines[1] .. "  histogram"
    for number, description in ipairs(shown) do
        local histogram = description.histogram
        lines[number + 1] = lines[number + 1] .. (histogram and "  " .. histogram or "")
    end
    if is_long then
        table.insert(lines, EDGE + 2, "...")
    end
    local facts = ("shape=%s, dtype=%s\n"):format(tostring(descriptions.shape), descriptions.dtype)
    return facts .. concat(lines, "\n") .. footnote(descriptions)
end

return report
