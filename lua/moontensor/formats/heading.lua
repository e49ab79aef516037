-- Tells titles, the header and a last row of totals from the data in delimited text.
local check = require("moontensor.support.check")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")

local ipairs, tonumber, abs, max = ipairs, tonumber, math.abs, math.max
local find, gmatch, gsub = string.find, string.gmatch, string.gsub
local lower, match = string.lower, string.match

local TOTALS = { sum = true, average = true, mean = true, all = true }
local MOST_TOTALS = 8 -- a whole file may be labelled All
local TITLE = "line %d could be a title or a part of the table; skip = %d starts the table at %s"
local HEADER = "line %d, %s, could be %s; say which with header = true or header = false"

---@class moontensor.TextLayout: moontensor.TextSample
---@field numeric? table<integer, boolean> the columns with numbers, and no more text than that
---@field width integer without the last columns that have no name and no value

local heading = {}

---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@return string
local function line_of(layout, row)
    return match(dialect.excerpt(layout.text, row.offset, row.after.offset), "[^\r\n]*")
end

---Labels that differ only in their digits, as dates do, belong to rows of data.
---@param label string
---@param other? string
---@return boolean
local function is_alike(label, other)
    return gsub(label, "%d+", "0") == (gsub(other or "", "%d+", "0"))
end

---@param layout moontensor.TextLayout
local function survey(layout)
    local balance, numeric, width = {}, {}, nil
    for _, row in ipairs(layout.rows) do
        if #row.kinds == layout.cells and row.bytes > 0 then
            for column, kind in gmatch(row.kinds, "()([wft])") do
                balance[column] = (balance[column] or 0) + (kind == "t" and -1 or 1)
                numeric[column] = balance[column] >= 0
            end
            layout.numeric = find(row.kinds, "[wf]") and numeric or layout.numeric
            width = max(width or 1, row.width)
        end
    end
    layout.width = width or layout.rows[#layout.rows].width
end

---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@return "header"|"mixed"|nil role if it has text in a column of numbers: mixed if numbers too
local function role_of(layout, row)
    for column in gmatch(row.kinds, "()t") do
        if layout.numeric and layout.numeric[column] then
            return find(row.kinds, "[wf]") and "mixed" or "header"
        end
    end
    local has_labels = #layout.rows > 1 and find(layout.rows[#layout.rows].kinds, "t")
    return not layout.numeric and find(row.kinds, has_labels and "^e*t+$" or "t") and "header"
        or nil
end

---Whether it has cells enough for the table. A spreadsheet pads a title with delimiters.
---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@return boolean
local function is_full(layout, row)
    local spare, is_title = #row.kinds - layout.width, layout.width > 1 and find(row.kinds, "^te*$")
    return not is_title and (spare == 0 or spare > 0 and layout.delimiter ~= " ")
end

---Whether it could be a header with no cell above a column of row names, as R writes one.
---@param layout moontensor.TextLayout
---@param index integer
---@return boolean
local function is_short(layout, index)
    local row, below = layout.rows[index], layout.rows[index + 1]
    local fits = row and below and row.after.line == below.line and #row.kinds == layout.width - 1
    return fits and not find(below.kinds, "^f") and role_of(layout, below) ~= "header"
end

---The last header above the numbers, or else the first full row. Raises unless each row above that
---is text that could be no part of the table.
---@param layout moontensor.TextLayout
---@param header? boolean the option
---@return integer index
local function find_top(layout, header)
    local rows, top = layout.rows, nil
    for index, row in ipairs(rows) do
        local role = role_of(layout, row)
        if is_full(layout, row) then
            top = (not top or role == "header") and index or top
            if not layout.numeric or not role and find(row.kinds, "[wf]") then
                break
            end
        end
    end
    top = top or 1
    if header ~= false and is_short(layout, top - 1) then -- R quotes both, and pandas indents
        local lines = line_of(layout, rows[top - 1]) .. "\n" .. line_of(layout, rows[top])
        top = (find(lines, '^".*\n"') or find(lines, "^ ")) and top - 1 or top
    end
    local first = rows[top]
    for index = 1, top - 1 do
        local row = rows[index]
        local touches = row.after.line + top - index - 1 == first.line
        local has_number, has_cells = find(row.kinds, "[wf]"), #row.kinds == layout.cells
        local fits = false -- as a label with no values, or as a short header
        local competes = is_full(layout, row)
            and (has_number and has_cells or touches and row.width >= first.width)
        if role_of(layout, first) ~= "header" then
            local is_label = touches and has_cells and layout.numeric and not layout.numeric[1]
            fits = is_label or row.width > 1 and is_short(layout, index)
            competes = row.width > 1 and (has_number or touches and layout.delimiter ~= " ")
        end
        if fits or competes or not find(row.kinds, "t") then
            local message = fits and TITLE .. ", and skip = %d keeps it" or TITLE
            local shown = faults.quote(line_of(layout, first))
            check.fail(message, row.line, first.line - 1, shown, row.line - 1)
        end
    end
    return top
end

---Whether whole numbers rise as names do, and are unlike the rows below: 0, 1, 2 above fractions,
---years above other numbers, or any above two rows of nothing but fractions.
---@param row moontensor.TextRow
---@param other number the first of the next row
---@param rest string the kinds of the rows below, each after a line end
---@return any
local function is_numbering(row, other, rest)
    local first, last = tonumber(row.texts[1]), -1
    for column = 1, row.width do
        local number = tonumber(match(row.texts[column], "^%d+$") or "-1") or -1
        if number <= last then
            return false
        end
        last = number
    end
    local is_run = last > first and last - first == row.width - 1
    local is_years = last > first and first >= 1800 and last <= 2200 and abs(other - 2000) > 200
    local is_alone = find(rest, "\n", 2) and not find(rest, "w")
    return is_years and is_run
        or find(rest, "f") and (is_years or is_run and first == 0 or is_alone)
end

---Whether a first row that is no plain header differs from those below it as a header would.
---@param layout moontensor.TextLayout
---@param top integer
---@return any
local function stands_out(layout, top)
    local row = dialect.split(layout, layout.rows[top], true)
    local below, rest = dialect.split(layout, layout.rows[top + 1] or row, true), ""
    for index = top + 1, #layout.rows do
        rest = rest .. "\n" .. layout.rows[index].kinds
    end
    local has_corner = find(row.kinds, "^e+[^e]+e*$") and rest ~= "" and not find(rest, "\ne")
    local is_quoted = find(line_of(layout, row), '"[%d.]+"$')
        and find(line_of(layout, below), '[^"]$')
    if role_of(layout, row) or has_corner or is_quoted then
        return true
    end
    for column, kind in gmatch(row.kinds, "()([tw])") do
        local cell, other = row.texts[column], below.texts[column] or ""
        if kind == "t" and is_alike(cell, other) then
            return false
        elseif kind == "w" and not find(cell, "%d") and find(other, "%d") then
            return true -- True or False above a number
        end
    end
    local other = tonumber(match(below.texts[1], "^%d+$") or "0") or 0
    return not find(row.kinds, "f") and (find(row.kinds, "t") or is_numbering(row, other, rest))
end

---@param layout moontensor.TextLayout a sample, to which this adds the other fields
---@param options table
---@return moontensor.TextPlace start of the data
---@return string[]? names which may end early
---@return boolean? is_short whether the first column has row names, and no cell in the header
function heading.find(layout, options)
    survey(layout)
    local top = options.skip and 1 or find_top(layout, options.header)
    local row, short = layout.rows[top], is_short(layout, top)
    local is_named = not short and role_of(layout, row) == "header"
    if not is_named and not short and row.comment then -- as numpy.savetxt writes a header
        local comment = dialect.split(layout, row.comment)
        is_named = comment.width == layout.width and comment.after.line == comment.line + 1
        row = is_named and comment or row
    end
    if options.header == nil and not is_named and (short or stands_out(layout, top)) then
        local doubt = short and "a header above row names, or a title" or "a header or data"
        check.fail(HEADER, row.line, faults.quote(line_of(layout, row)), doubt)
    elseif not check.flag(options.header, "header", is_named) then
        return top > 1 and layout.rows[top - 1].after or layout
    end
    layout.width = max(layout.width, row.width)
    return row.after, dialect.split(layout, row, true).texts, short
end

---Looks for a label in the last row, unless that is the only one.
---@param layout moontensor.TextLayout
---@param start moontensor.TextPlace of the data
---@return string? label but none of the same form as the label above it
---@return integer? footer the lines to leave out, if it and any above it say that they are totals
---@return integer lines from it to the end, with the comments
function heading.last_label(layout, start)
    local text, label, footer, lines = layout.text, nil, nil, 0
    local offset = dialect.last_line(text, text.size)
    while offset > start.offset do
        local above = { offset = dialect.last_line(text, offset), line = 1 }
        lines = lines + 1
        if dialect.excerpt(text, offset, offset + 2) ~= "# " then
            local row, others = dialect.split(layout, { offset = offset, line = 1 }, true), nil
            for column in gmatch(row.kinds, "()t") do
                local cell, word = row.texts[column], gsub(lower(row.texts[column]), ":$", "")
                others = others or dialect.split(layout, above, true).texts
                if TOTALS[word] or find(word, "totals?%f[%A]") then
                    label, footer = footer and label or cell, lines
                end
                label = label or not is_alike(cell, others[column]) and cell or nil
            end
            if footer ~= lines or lines > MOST_TOTALS then
                break
            end
        end
        offset = above.offset
    end
    return label, footer, lines
end

return heading
