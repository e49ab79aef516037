-- Tells the title, the header and the data apart in the first rows of delimited text.
local check = require("moontensor.check")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")

local ipairs, tonumber, max, min = ipairs, tonumber, math.max, math.min
local concat, remove = table.concat, table.remove
local find, gsub, lower, match = string.find, string.gsub, string.lower, string.match

local TOTALS = ",total,totals,subtotal,grand total,sum,average,mean,summe,gesamt,totale,totaal,"

local heading = {}

---@param sample moontensor.TextSample
---@return table<integer, boolean> columns in which a typical row has a number, more often than not
local function numeric_columns(sample)
    local balance, numeric = {}, {}
    for _, row in ipairs(sample.rows) do
        if #row.kinds == sample.cells and row.numeric_bytes > 0 then
            for column, kind in ipairs(row.kinds) do
                local vote = kind == "number" and 1.5 or kind == "text" and -1 or 0
                balance[column] = (balance[column] or 0) + vote
                numeric[column] = balance[column] > 0
            end
        end
    end
    return numeric
end

---@param row moontensor.TextRow
---@param numeric table<integer, boolean>
---@param wanted string
---@return boolean
local function has_kind(row, numeric, wanted)
    for column, kind in ipairs(row.kinds) do
        if kind == wanted and numeric[column] then
            return true
        end
    end
    return false
end

---@param sample moontensor.TextSample
---@param row moontensor.TextRow
---@return boolean
local function is_comment(sample, row)
    return dialect.excerpt(sample.text, row.offset, row.offset + 2) == "# " -- unlike #DIV/0!
end

---@param row moontensor.TextRow
---@return boolean
local function has_text(row)
    return find(concat(row.kinds), "text", 1, true) ~= nil
end

---@param sample moontensor.TextSample
---@return integer? index of the first row that looks like data
local function find_data(sample)
    local rows, numeric = sample.rows, numeric_columns(sample)
    for first, row in ipairs(rows) do
        if
            #row.kinds >= sample.cells
            and has_kind(row, numeric, "number")
            and not is_comment(sample, row)
        then
            -- Rows whose numbers are all missing may come before it.
            local index, above = first, rows[first - 1]
            while
                above
                and #above.kinds >= sample.cells
                and not has_kind(above, numeric, "text")
                and not is_comment(sample, above)
            do
                index, above = index - 1, rows[index - 2]
            end
            return index
        end
    end
    return nil
end

---@param sample moontensor.TextSample
---@param first integer the index of the first row of data
---@return integer width without the empty cells that end every row
local function data_width(sample, first)
    local width = 0
    for index = first, #sample.rows do
        local row = sample.rows[index]
        width = #row.kinds == sample.cells and max(width, row.width) or width
    end
    return width
end

---A spreadsheet pads a title with delimiters, so only the cells that are filled count.
---@param row moontensor.TextRow
---@param width integer
---@return boolean
local function is_title(row, width)
    return row.width == 1 and width > 1
end

---@param sample moontensor.TextSample
---@param row moontensor.TextRow
---@return string[]
local function names_in(sample, row)
    local names = dialect.texts(sample, row)
    if is_comment(sample, row) and sample.delimiter == " " and names[1] == "#" then
        remove(names, 1) -- NumPy's savetxt writes the header as a comment
    elseif is_comment(sample, row) then
        names[1] = gsub(names[1], "^# +(.)", "%1")
    end
    while names[#names] == "" do
        names[#names] = nil
    end
    return names
end

---@param text? string
---@return number whole or -1
local function whole_number(text)
    return tonumber(match(text or "", "^%d+$") or "-1") or -1
end

---@param text? string
---@return boolean
local function is_year(text)
    return whole_number(text) >= 1800 and whole_number(text) <= 2200
end

---Such as the 0,1,2 that pandas writes for unnamed columns, or a run of years.
---@param texts string[]
---@param first integer
---@return boolean
local function is_numbering(texts, first)
    for column = first + 1, #texts do
        if whole_number(texts[column]) ~= whole_number(texts[column - 1]) + 1 then
            return false
        end
    end
    return #texts > first and (texts[first] == "0" or is_year(texts[first]))
end

---Raises if a first row of numbers is more likely a header.
---@param sample moontensor.TextSample
---@param top integer
local function check_headless(sample, top)
    local row = sample.rows[top]
    local texts, first = dialect.texts(sample, row), 1
    while row.kinds[first] and row.kinds[first] ~= "number" do
        first = first + 1
    end
    if not is_numbering(texts, first) then
        return
    end
    for index = top + 1, #sample.rows do
        local below = dialect.texts(sample, sample.rows[index])
        if
            row.kinds[1] == "empty"
            or find(concat(below, " "), "%d[.,]%d")
            or is_year(texts[first]) and not is_year(below[first])
        then
            local message = "line %d could be numbered columns or data; say which with header = "
            check.fail(message .. "true or false", row.line)
        end
    end
end

---"1,5" under a single name, or in a .tsv, is more likely one number than two.
---@param sample moontensor.TextSample
---@param first integer
---@param options table
local function check_decimal_commas(sample, first, options)
    if sample.cells ~= 2 or sample.delimiter ~= "," or options.delimiter or options.decimal then
        return
    end
    for index = first, #sample.rows do
        local row = sample.rows[index]
        local stop = min(row.after.offset, row.offset + 64) -- the pattern backtracks
        local line = dialect.excerpt(sample.text, row.offset, stop)
        if not find(line, "^[-+]?[%d.]+,?%d*[eE]?[-+]?%d*%s*$") or find(line, "%.%d?%d?%f[%D]") then
            return
        end
    end
    check.fail(
        'line %d could hold one number or two; say which with decimal = "," or delimiter = ","',
        sample.rows[first].line
    )
end

---Raises if a row that would be dropped as a title could be part of the table.
---@param sample moontensor.TextSample
---@param top integer the index of the table's first row
---@param width integer
---@param is_header boolean
local function check_titles(sample, top, width, is_header)
    for index = 1, top - 1 do
        local row, below = sample.rows[index], sample.rows[index + 1]
        local is_adjacent = index == top - 1 and row.after.offset == below.offset
        local fault
        if is_comment(sample, row) then
            fault = nil
        elseif not has_text(row) or not is_header and row.numeric_bytes > 0 and row.filled > 1 then
            fault = "holds numbers, but does not fit the table below it"
        elseif is_adjacent and is_header and row.filled >= max(below.filled, min(width, 2)) then
            fault = "and the next both look like a header"
        elseif
            not is_header
            and row.filled > 1
            and (row.filled == width or is_adjacent and sample.delimiter ~= " ")
        then
            fault = "is a title, or a header that does not fit the rows below it"
        end
        if fault then
            check.fail("line %d %s; skip = %d leaves it out", row.line, fault, row.after.line - 1)
        end
    end
end

---@param sample moontensor.TextSample
---@param row? moontensor.TextRow
---@param width integer
---@return boolean
local function could_be_header(sample, row, width)
    if not row or is_title(row, width) or not has_text(row) then
        return false
    elseif is_comment(sample, row) or sample.delimiter == " " then
        return #names_in(sample, row) == width
    end
    return #row.kinds >= width
end

---@param sample moontensor.TextSample
---@return integer index of the first row with the typical number of cells
local function first_typical(sample)
    local fallback
    for index, row in ipairs(sample.rows) do
        if #row.kinds == sample.cells and not is_title(row, sample.cells) then
            return index
        end
        fallback = fallback or #row.kinds == sample.cells and index
    end
    return fallback or 1
end

---@param sample moontensor.TextSample
---@param options table
---@return integer top the index of the table's first row
---@return boolean is_header
local function find_top(sample, options)
    local rows, first = sample.rows, find_data(sample)
    if options.skip or not first then
        local top = options.skip and 1 or first_typical(sample)
        local is_header = first ~= top and has_text(rows[top])
        return top, check.flag(options.header, "header", is_header)
    end
    local width = data_width(sample, first)
    local is_header = could_be_header(sample, rows[first - 1], width)
    local top = is_header and first - 1 or first
    if not is_header and (first > 1 or options.expects_tabs) then
        check_decimal_commas(sample, first, options)
    end
    is_header = check.flag(options.header, "header", is_header)
    check_titles(sample, top, width, is_header)
    return top, is_header
end

---@param sample moontensor.TextSample
---@param options table
---@return moontensor.TextPlace start of the data
---@return integer width
---@return string[]? names
function heading.find(sample, options)
    local top, is_header = find_top(sample, options)
    local row = sample.rows[top]
    if not is_header then
        if options.header == nil then
            check_headless(sample, top)
        end
        return row, max(data_width(sample, top), 1), nil
    end
    local names = names_in(sample, row)
    local width = max(#names, min(#row.kinds, data_width(sample, top + 1)), 1)
    for column = #names + 1, width do
        names[column] = ""
    end
    return row.after, width, names
end

---Raises if the last row is labelled as a total, which leaving out the label's column would hide.
---@param sample moontensor.TextSample
---@param start moontensor.TextPlace of the data
function heading.check_total(sample, start)
    local offset = dialect.last_line(sample.text, sample.text.size)
    for _, cell in
        ipairs(offset > start.offset and dialect.texts(sample, { offset = offset, line = 1 }) or {})
    do
        if find(TOTALS, "," .. gsub(lower(cell), ":$", "") .. ",", 1, true) then
            check.fail(
                "the last row is labelled %s; footer = 1 leaves it out, and footer = 0 keeps it",
                faults.quote(cell)
            )
        end
    end
end

return heading
