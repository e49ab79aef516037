-- CSV and TSV. C reads and prints the numbers; this side deals with encodings, options and names.
local check = require("moontensor.support.check")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")
local heading = require("moontensor.formats.heading")
local tensors = require("moontensor.formats.tensors")
local core = require("moontensor.core")

local internal, tn = core.internal, core.module
local ipairs, type = ipairs, type
local concat, floor, max, min = table.concat, math.floor, math.max, math.min
local find, gsub, lower, sub = string.find, string.gsub, string.lower, string.sub

local CELLS_PER_PIECE = 2 ^ 15
local CONTROL_Z = 26 -- old Windows programs end a file with it
local TOTAL = "line %d, labelled %s, could be a total; footer = %d leaves it out, and footer = 0 "
    .. "keeps it"

local csv = {
    read_options = {
        columns = true,
        header = true,
        delimiter = true,
        decimal = true,
        skip = true,
        footer = true,
        dtype = true,
        missing = true,
        empty_rows = true,
    },
    write_options = { header = true, delimiter = true, decimal = true },
}

---@param options table
local function check_dialect(options)
    local delimiter = options.delimiter
    if type(delimiter) ~= "nil" then -- LuaJIT's NULL equals nil, yet is true
        if type(delimiter) ~= "string" or not find(delimiter, "^[\t !#-*,/:-@[-`{-~]$") then
            check.expected(delimiter, "delimiter", 'one character such as ",", ";" or "\\t"')
        end
    end
    if type(options.decimal) ~= "nil" then
        check.choice(options.decimal, "decimal", { ".", "," })
    end
end

---The file as UTF-8, without its byte-order mark.
---@param source moontensor.Source
---@return any text
local function read_text(source)
    local start = source:text(0, min(source.size, 512), "the text")
    if find(start, "^PK\3\4") or find(start, "^\208\207\17\224") then
        check.fail("it is a workbook or a zip file, not text; save the sheet as CSV")
    elseif find(start, "^\31\139") then
        check.fail("it is compressed with gzip; unpack it first")
    end
    start = gsub(start, "[^\1-\255]", "\1") -- Lua 5.1's patterns cannot hold a zero byte
    local is_big_endian = find(start, "^\254\255") or find(start, "^\1[^\1]\1")
    local is_utf16 = is_big_endian or find(start, "^\255\254") or find(start, "^[^\1]\1[^\1]\1")
    if find(start, "^\255\254\1\1") or not is_utf16 and find(start, "\1") then
        check.fail("it is not text in UTF-8 or UTF-16")
    end
    local text = source:bytes(0, source.size, "the text")
    if is_utf16 then
        local units = text
        text = internal.from_utf16(units, is_big_endian ~= nil)
        units:free()
    end
    while dialect.excerpt(text, 0, 3) == "\239\187\191" do
        text = text:slice(1, 4, max(4, text.size))
    end
    local ends_in_mark = text.size > 0 and text:get(-1) == CONTROL_Z
    return ends_in_mark and text:slice(1, 1, text.size - 1) or text
end

-- A spreadsheet runs a cell that begins with one of =+-@, and may split a name at any separator
-- whatever its quotes. An apostrophe after the separator makes it text.
local SEPARATOR, FORMULA = "([,;|\t\r\n])", "(['\" ]*[=+@-])"

---@param name string
---@return string
local function disarm(name)
    return sub(gsub("\n" .. name, SEPARATOR .. FORMULA, "%1'%2"), 2)
end

---@param name string
---@return string
local function restore(name)
    return sub(gsub("\n" .. name, SEPARATOR .. "'" .. FORMULA, "%1%2"), 2)
end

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
---@param layout moontensor.TextLayout
---@return integer
local function numbered_column(number, layout)
    local width = layout.width
    if type(number) ~= "number" then
        check.expected(number, "each of columns", "a name or a number")
    end
    local column = check.integer(number, "each of columns")
    if column == 0 then
        check.fail("there is no column 0: counting starts at 1, and -1 is the last")
    elseif column > max(width, layout.cells) or column < -width then
        check.fail("column %.0f is out of range: there are %d", column, width)
    end
    return column > 0 and column or column + width + 1
end

---@param wanted any the option `columns`
---@param first integer the first of those that are read without it
---@param layout moontensor.TextLayout
---@param names? string[]
---@return integer[] columns
local function choose_columns(wanted, first, layout, names)
    local columns, named = {}, column_finder(names)
    if wanted == nil then
        for column = first, layout.width do
            columns[#columns + 1] = column
        end
        return columns
    end
    for k, item in
        ipairs(type(wanted) == "table" and check.sequence(wanted, "columns") or { wanted })
    do
        columns[k] = type(item) == "string" and named(item) or numbered_column(item, layout)
    end
    return columns
end

---@param options table
---@param name string
---@return integer
local function line_count(options, name)
    local count = options[name] == nil and 0 or check.integer(options[name], name)
    if count < 0 then
        check.expected(count, name, "a number of lines")
    end
    return count
end

---@param source moontensor.Source
---@param options table
---@return moontensor.TextSample
local function sample_of(source, options)
    local skip, footer = line_count(options, "skip"), line_count(options, "footer")
    local text = read_text(source)
    local stop = text.size
    while footer > 0 and stop > 0 do
        stop, footer = dialect.last_line(text, stop), footer - 1
    end
    text = text:slice(1, 1, stop)
    local sample = dialect.sample(text, skip, options)
    if #sample.rows == 0 then
        local has_cuts = skip > 0 or options.footer
        check.fail(
            "it has no rows%s",
            has_cuts and " but those that skip or footer leaves out" or ""
        )
    end
    return sample
end

---@param columns integer[]
---@param width integer
---@return any places for each column of the file, its place in the result from 0, or -1
local function places_of(columns, width)
    local places = tn.full({ width }, -1, "int64")
    for k, column in ipairs(columns) do
        if places:get(column) >= 0 then
            check.fail("column %d is chosen twice", column)
        end
        places:set(column, k - 1)
    end
    return places
end

---@param source moontensor.Source
---@param options table
---@return any tensor
---@return string[]? names
function csv.read(source, options)
    check_dialect(options)
    local layout = sample_of(source, options) --[[@as moontensor.TextLayout]]
    local start, texts, has_row_names = heading.find(layout, options)
    local width, names, first = layout.width, texts and {}, has_row_names and 2 or 1
    if texts then
        for column = 1, width do
            names[column] = restore(texts[column - first + 1] or "")
        end
    end
    local columns, chosen = choose_columns(options.columns, first, layout, names), {}
    for k, column in ipairs(columns) do
        chosen[k], width = names and names[column] or "", max(width, column)
    end
    local label, footer, lines
    if options.footer == nil then
        label, footer, lines = heading.last_label(layout, start)
    end
    local tensor, last_line, is_sum = internal.csv_read(
        layout.text,
        start.offset,
        start.line,
        layout.delimiter,
        options.decimal or "",
        places_of(columns, width),
        #columns,
        {
            dtype = options.dtype,
            missing = options.missing,
            empty_rows = options.empty_rows,
            checks_sums = label ~= nil,
        }
    )
    if label and (footer or is_sum) then
        check.fail(TOTAL, last_line, faults.quote(label), footer or lines)
    end
    return tensor, names and chosen
end

---@param names any
---@param width integer
---@param delimiter string
---@return string
local function header_line(names, width, delimiter)
    local cells = check.sequence(names, "header")
    if #cells ~= width then
        check.fail("header has %d names for %d columns", #cells, width)
    end
    local last = cells[width]
    if last == "" or width == 1 and type(last) == "string" and find(last, "^sep=[,;\t|]$") then
        local message = "the last name in header cannot be %s, which would not load as a name"
        check.fail(message, check.describe(last))
    end
    for column, name in ipairs(cells) do
        if type(name) ~= "string" then
            check.expected(name, "each name in header", "a string")
        elseif find(name, "[^\2-\255]") then -- read_text would not take the file for text
            check.expected(name, "each name in header", "text without the bytes 0 and 1")
        end
        name = disarm(name)
        local is_plain = find(name, "^[A-Za-z_][0-9A-Za-z_.]*$")
            and not find(name, delimiter, 1, true)
        cells[column] = is_plain and name or '"' .. gsub(name, '"', '""') .. '"'
    end
    local line = concat(cells, delimiter) .. "\n"
    -- Without the byte-order mark Excel would misread the names.
    return find(line, "[\128-\255]") and "\239\187\191" .. line or line
end

---@param x any
---@param options table
---@return fun(write: moontensor.Writer)
function csv.prepare(x, options)
    check_dialect(options)
    local mark = options.decimal or "."
    local delimiter = options.delimiter or mark == "," and ";" or ","
    local rows = tensors.operand(x, "x")
    if delimiter == mark then
        check.fail("delimiter and decimal cannot both be a comma")
    elseif rows.ndim ~= 1 and rows.ndim ~= 2 or rows.ndim == 2 and rows:len(2) == 0 then
        check.expected(rows, "x", "a tensor with one or two axes and at least one column")
    end
    rows = rows.ndim == 1 and rows:expand_dims(2) or rows
    local header = options.header and header_line(options.header, rows:len(2), delimiter)
    local step = max(1, floor(CELLS_PER_PIECE / rows:len(2)))
    return function(write)
        write(header or "")
        for first = 1, max(1, rows:len(1)), step do
            local text =
                internal.csv_format(rows:slice(1, first, first + step - 1), delimiter, mark)
            write(text)
            text:free()
        end
    end
end

return csv
