-- CSV and TSV. C reads and prints the cells; this side deals with encodings, options and names.
local check = require("moontensor.support.check")
local columns = require("moontensor.formats.columns")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")
local heading = require("moontensor.formats.heading")
local tensors = require("moontensor.formats.tensors")
local totals = require("moontensor.formats.totals")
local core = require("moontensor.core")

local internal, tn = core.internal, core.module
local ipairs, type = ipairs, type
local concat, floor, max, min = table.concat, math.floor, math.max, math.min
local find, gsub, sub = string.find, string.gsub, string.sub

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
        na = true,
        dates = true,
        categories = true,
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

---@param mark any
---@return string
local function mark_text(mark)
    if type(mark) == "number" then
        local line = internal.csv_format(tn.full({ 1, 1 }, mark, "float64"), ",", ".")
        return sub(tensors.into_string(line), 1, -2)
    elseif type(mark) ~= "string" or find(mark, "[^\1-\255]") then
        check.expected(mark, "each of na", "a string of text or a number")
    end
    return mark
end

---@param na any the option
---@return string marks for missing values, each ended by a zero byte
---@return string labels likewise: the words that are none in a column of labels
local function marks_of(na)
    local marks, labels = {}, {}
    for key, value in internal.next_pair, type(na) == "table" and na or { na } do
        if type(key) == "number" then
            marks[#marks + 1] = mark_text(value) .. "\0"
        elseif type(key) == "string" and value == false then
            labels[#labels + 1] = mark_text(key) .. "\0"
        else
            check.expected(na, "na", 'a list of marks, such as {"***", -999} or {NA = false}')
        end
    end
    return concat(marks), concat(labels)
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
---@param marks string
---@return moontensor.TextSample
local function sample_of(source, options, marks)
    local skip, footer = line_count(options, "skip"), line_count(options, "footer")
    local text = read_text(source)
    local stop = text.size
    while footer > 0 and stop > 0 do
        stop, footer = dialect.last_line(text, stop), footer - 1
    end
    text = text:slice(1, 1, stop)
    local sample = dialect.sample(text, skip, options, marks)
    if #sample.rows == 0 then
        local has_cuts = skip > 0 or options.footer
        check.fail(
            "it has no rows%s",
            has_cuts and " but those that skip or footer leaves out" or ""
        )
    end
    return sample
end

---@param source moontensor.Source
---@param options table
---@return any tensor
---@return string[]? names
---@return table<string|integer, string[]>? labels
function csv.read(source, options)
    check_dialect(options)
    local marks, words = marks_of(options.na)
    local layout = sample_of(source, options, marks) --[[@as moontensor.TextLayout]]
    local start, texts, has_row_names = heading.find(layout, options)
    local width, names, first = layout.width, texts and {}, has_row_names and 2 or 1
    if texts then
        for column = 1, width do
            names[column] = restore(texts[column - first + 1] or "")
        end
    end
    local chosen, chosen_names = columns.choose(options, first, layout, names), names and {}
    for k, column in ipairs(chosen) do
        width = max(width, column)
        if names then
            chosen_names[k] = names[column] or ""
        end
    end
    local label, footer, lines
    if options.footer == nil then
        label, footer, lines = totals.last_label(layout, start, options.dates or options.categories)
    end
    local kinds = columns.kinds(options, chosen, layout, names)
    if footer then -- it is refused, and so only its line is wanted
        chosen, kinds = {}, nil
    end
    local tensor, sizes, bytes, last_line, is_sum = internal.csv_read(
        layout.text,
        start.offset,
        start.line,
        layout.delimiter,
        options.decimal or "",
        columns.places(chosen, width),
        #chosen,
        {
            dtype = options.dtype,
            missing = options.missing,
            empty_rows = options.empty_rows,
            checks_sums = label ~= nil,
            header_rows = layout.header_rows,
            kinds = kinds,
            finds_dates = options.dates == true,
            finds_labels = options.categories == true,
            marks = marks,
            labels = words,
        }
    )
    if label and (footer or is_sum) then
        check.fail(TOTAL, last_line, faults.quote(label), footer or lines)
    elseif options.categories then
        local labels = columns.labels(sizes, bytes, chosen_names)
        for column = 1, #chosen do
            local twin = labels[column] and labels[column][options.missing]
            if twin then
                check.fail("missing is also the code of %s; choose 0, say", faults.quote(twin))
            end
        end
        return tensor, chosen_names, labels
    end
    return tensor, chosen_names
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
