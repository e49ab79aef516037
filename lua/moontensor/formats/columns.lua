-- The options that choose columns of delimited text, and say what they hold.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local tensors = require("moontensor.formats.tensors")
local core = require("moontensor.core")

local internal, tn = core.internal, core.module
local ipairs, type = ipairs, type
local concat, max, min = table.concat, math.max, math.min
local lower, sub = string.lower, string.sub

local columns = {}

---@param names string[]
---@return string
local function list_names(names)
    local quoted = {}
    for column = 1, min(#names, 20) do
        quoted[column] = faults.quote(names[column])
    end
    return concat(quoted, ", ") .. (#names > #quoted and ", ..." or "")
end

---@param names? string[]
---@return fun(name: string): integer
local function column_finder(names)
    local exact, folded = {}, {} -- false where several columns share a name
    for column, name in ipairs(names or {}) do
        exact[name] = exact[name] == nil and column
        folded[lower(name)] = folded[lower(name)] == nil and column
    end
    return function(name)
        local column = exact[name] or folded[lower(name)]
        if not names then
            check.fail("no header was found to name %s; see the option header", faults.quote(name))
        elseif column == false then
            check.fail("several columns are named %s; choose by number", faults.quote(name))
        elseif not column then
            check.fail("no column is named %s; there are %s", faults.quote(name), list_names(names))
        end
        return column --[[@as integer]]
    end
end

---An empty last column is not counted, but can be chosen.
---@param number any
---@param option string
---@param layout moontensor.TextLayout
---@return integer
local function numbered_column(number, option, layout)
    local width = layout.width
    if type(number) ~= "number" then
        check.expected(number, "each of " .. option, "a name or a number")
    end
    local column = check.integer(number, "each of " .. option)
    if column == 0 then
        check.fail("there is no column 0: counting starts at 1, and -1 is the last")
    elseif column > max(width, layout.cells) or column < -width then
        check.fail("column %.0f is out of range: there are %d", column, width)
    end
    return column > 0 and column or column + width + 1
end

---@param options table
---@param option string
---@return any[] items its names and numbers; a single one needs no braces
local function items_of(options, option)
    local value = options[option]
    if option ~= "columns" and type(value) == "boolean" then
        return {}
    end
    return type(value) == "table" and check.sequence(value, option) or { value }
end

---@param options table
---@param option string
---@param layout moontensor.TextLayout
---@param names? string[]
---@return integer[] columns of the file
local function listed(options, option, layout, names)
    local found, named = {}, column_finder(names)
    for k, item in ipairs(items_of(options, option)) do
        found[k] = type(item) == "string" and named(item) or numbered_column(item, option, layout)
    end
    return found
end

---Whether an option calls a column by name, which shows that there is a header.
---@param options table
---@return boolean
function columns.are_named(options)
    for _, option in ipairs({ "columns", "dates", "categories" }) do
        for _, item in ipairs(items_of(options, option)) do
            if type(item) == "string" then
                return true
            end
        end
    end
    return false
end

---@param options table
---@param first integer the first of those that are read without the option `columns`
---@param layout moontensor.TextLayout
---@param names? string[]
---@return integer[] chosen
function columns.choose(options, first, layout, names)
    local chosen = listed(options, "columns", layout, names)
    for column = first, options.columns == nil and layout.width or 0 do
        chosen[#chosen + 1] = column
    end
    return chosen
end

---@param chosen integer[]
---@param width integer
---@return any places for each column of the file, its place in the result from 0, or -1
function columns.places(chosen, width)
    local places = tn.full({ width }, -1, "int64")
    for k, column in ipairs(chosen) do
        if places:get(column) >= 0 then
            check.fail("column %d is chosen twice", column)
        end
        places:set(column, k - 1)
    end
    return places
end

---@param options table
---@param chosen integer[]
---@param layout moontensor.TextLayout
---@param names? string[]
---@return string? kinds a letter of mt_csv_kind for each chosen column, unless all hold numbers
function columns.kinds(options, chosen, layout, names)
    if not options.dates and not options.categories then
        return nil
    end
    local kinds, places = {}, {}
    local usual = (options.dates == true or options.categories == true) and "?" or "n"
    for k, column in ipairs(chosen) do
        kinds[k], places[column] = usual, k
    end
    for _, option in ipairs({ "dates", "categories" }) do
        local items, kind = items_of(options, option), option == "dates" and "d" or "l"
        for k, column in ipairs(listed(options, option, layout, names)) do
            local place = places[column]
            if not place and type(items[k]) == "number" then
                local message = "%s counts the file's columns, and column %d is not read"
                check.fail(message .. "; see the option columns", option, column)
            elseif place and kinds[place] == "d" and kind == "l" then
                check.fail("column %d is in both dates and categories", column)
            elseif place then
                kinds[place] = kind
            end
        end
    end
    return concat(kinds)
end

---Takes the two tensors of labels that mt_csv_read gives.
---@param sizes any
---@param bytes any
---@param names? string[] of the result's columns
---@return table<string|integer, string[]>
function columns.labels(sizes, bytes, names)
    local labels, text, total = {}, tensors.into_string(bytes), sizes.size
    local column, at, offset = 0, 1, 0
    while at <= total do
        local count, list = sizes:get(at), {}
        for code = 1, count do
            local size = sizes:get(at + code)
            list[code], offset = sub(text, offset + 1, offset + size), offset + size
            internal.poll(100 + size)
        end
        column, at = column + 1, at + 1 + #list
        labels[column] = count >= 0 and list or nil
        if names then
            labels[names[column]] = labels[names[column]] or labels[column]
        end
    end
    return labels
end

return columns
