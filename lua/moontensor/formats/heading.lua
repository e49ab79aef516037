-- Tells titles, the header and a last row of totals from the data in delimited text.
local check = require("moontensor.support.check")
local columns = require("moontensor.formats.columns")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")

local ipairs, tonumber, type, abs, max = ipairs, tonumber, type, math.abs, math.max
local find, gmatch, gsub = string.find, string.gmatch, string.gsub
local lower, match = string.lower, string.match

local TOTALS = { sum = true, average = true, mean = true, all = true }
local MOST_TOTALS = 8 -- a whole file may be labelled All
local TITLE = "line %d could be a title or a part of the table; skip = %d starts the table at %s"
local HEADER = "line %d, %s, could be %s; say which with header = true or header = false"
local STACKED = "line %d, %s, could be a title, or the header above line %d, %s; say skip = %d for a "
    .. "title, header = %d for a row of units, or na%s for a mark of missing values%s"

---@class moontensor.TextLayout: moontensor.TextSample
---@field numeric? table<integer, boolean> the columns with numbers, and no more text than that
---@field width integer without the last columns that have no name and no value
---@field gap integer the blank lines between rows of data
---@field header_rows integer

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
    local rows = layout.rows
    layout.width = width or rows[#rows].width
    for _, row in ipairs(width and {} or rows) do
        layout.width = max(layout.width, #row.kinds == layout.cells and row.width or 0)
    end
    layout.gap = #rows > 3 and rows[#rows].line - rows[#rows - 1].after.line or 0
end

---Whether only as many blank lines part two rows as part the rows of data.
---@param layout moontensor.TextLayout
---@param first integer
---@param last integer
---@return boolean
local function are_joined(layout, first, last)
    for index = first, last - 1 do
        local gap = layout.rows[index + 1].line - layout.rows[index].after.line
        if gap ~= 0 and gap ~= layout.gap then
            return false
        end
    end
    return true
end

---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@return string? mark if the text that it has in columns of numbers is all like *** or -
local function mark_in(layout, row)
    local texts, mark = dialect.split(layout, row, true).texts, nil
    for column in gmatch(row.kinds, "()t") do
        if layout.numeric and layout.numeric[column] then
            mark = match(texts[column], "^[-*?.]+$")
            if not mark then
                return nil
            end
        end
    end
    return mark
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

---@param layout moontensor.TextLayout
---@param top integer the last of the rows that look like a header
---@return integer index of the first
local function top_of_stack(layout, top)
    while top > 1 and is_full(layout, layout.rows[top - 1]) and are_joined(layout, top - 1, top) do
        top = top - 1
    end
    return top
end

---@param layout moontensor.TextLayout
---@param index integer
---@param top integer
---@param options table
local function refuse_stack(layout, index, top, options)
    local row, below = layout.rows[index], layout.rows[top]
    local mark = mark_in(layout, below)
    check.fail(
        STACKED,
        row.line,
        faults.quote(line_of(layout, row), 60),
        below.line,
        faults.quote(line_of(layout, below), 60),
        below.line - 1,
        top - index + 1,
        mark and " = {" .. faults.quote(mark) .. "}" or "",
        options.categories and "; header = true takes it for a row of labels" or ""
    )
end

---The last header above the numbers, or else the first full row. Raises unless each row above that
---is text that could be no part of the table.
---@param layout moontensor.TextLayout
---@param count? integer of header rows, if the options say
---@param options table
---@return integer index
local function find_top(layout, count, options)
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
    if count and count > (options.categories and 0 or 1) then
        top = top_of_stack(layout, top)
    end
    if count ~= 0 and is_short(layout, top - 1) then -- R quotes both, and pandas indents
        local lines = line_of(layout, rows[top - 1]) .. "\n" .. line_of(layout, rows[top])
        top = (find(lines, '^".*\n"') or find(lines, "^ ")) and top - 1 or top
    end
    local first = rows[top]
    for index = 1, top - 1 do
        local row = rows[index]
        local touches = are_joined(layout, index, top)
        local has_number, has_cells = find(row.kinds, "[wf]"), #row.kinds == layout.cells
        local fits = false -- as a label with no values, or as a short header
        local competes = is_full(layout, row)
            and (has_number and has_cells or touches and row.width >= first.width)
        if role_of(layout, first) ~= "header" or count == 0 and not layout.numeric then
            local is_label = touches and has_cells and not (layout.numeric or {})[1]
            fits = is_label or row.width > 1 and is_short(layout, index)
            competes = row.width > 1 and (has_number or touches and layout.delimiter ~= " ")
        elseif competes and touches and count ~= 0 then
            refuse_stack(layout, index, top, options)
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

---@param header any the option
---@return integer? count of header rows
local function count_of(header)
    if type(header) == "nil" or type(header) == "boolean" then
        return header and 1 or header == false and 0 or nil
    elseif type(header) ~= "number" or header < 0 or header % 1 ~= 0 then
        check.expected(header, "header", "true, false or a number of rows")
    end
    return check.integer(header, "header")
end

---The comments just above a row, if the first has a name for each column. numpy.savetxt writes a
---header so.
---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@param count integer how many
---@return moontensor.TextRow? first
local function commented_header(layout, row, count)
    local place = row.comment
    while place and count > 1 do
        local offset = dialect.last_line(layout.text, place.offset - 1)
        local is_comment = place.offset > layout.offset + 1
            and dialect.excerpt(layout.text, offset, offset + 2) == "# "
        place, count =
            is_comment and { offset = offset + 1, line = place.line - 1 } or nil, count - 1
    end
    local comment = place and dialect.split(layout, place)
    return comment
            and comment.width == layout.width
            and comment.after.line == comment.line + 1
            and comment
        or nil
end

---Empty lines are no rows, but a line of delimiters is one.
---@param layout moontensor.TextLayout
---@param row moontensor.TextRow the first of the header
---@param count integer
---@return moontensor.TextRow last
local function last_of_header(layout, row, count)
    local left = count - 1
    while left > 0 do
        if row.after.offset >= layout.text.size then
            check.fail("header = %.0f, but it has only %.0f rows", count, count - left)
        end
        row = dialect.split(layout, row.after)
        left = left - ((row.kinds ~= "e" or layout.width == 1 and layout.gap == 0) and 1 or 0)
    end
    return row
end

---A header that would end in a row of data may have begun in what looked like a comment or a title.
---@param layout moontensor.TextLayout
---@param top integer
---@param comment? moontensor.TextRow that begins the header
---@return moontensor.TextRow first
---@return moontensor.TextRow last
local function header_span(layout, top, comment)
    local row = layout.rows[top]
    local last = last_of_header(layout, comment or row, layout.header_rows)
    if comment or last == row or not find(last.kinds, "[wf]") or role_of(layout, last) then
        return comment or row, last
    end
    comment = commented_header(layout, row, 1)
    if comment then
        return comment, last_of_header(layout, comment, layout.header_rows)
    elseif top > 1 then
        local above, shown = layout.rows[top - 1].line, faults.quote(line_of(layout, row))
        check.fail(TITLE .. ", and skip = %d keeps it", above, row.line - 1, shown, above - 1)
    end
    return row, last
end

---Whether a row that reads as a header could as well be data.
---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@param options table
---@return any
local function could_be_data(layout, row, options)
    local is_all_text = options.categories and not layout.numeric and #layout.rows > 1
    return is_all_text and not columns.are_named(options) or mark_in(layout, row)
end

---@param layout moontensor.TextLayout a sample, to which this adds the other fields
---@param options table
---@return moontensor.TextPlace start of the data
---@return string[]? names which may end early
---@return boolean? is_short whether the first column has row names, and no cell in the header
function heading.find(layout, options)
    survey(layout)
    local count = count_of(options.header)
    local top = options.skip and 1 or find_top(layout, count, options)
    local row, short = layout.rows[top], is_short(layout, top)
    local is_named = not short and role_of(layout, row) == "header"
    local comment = not (is_named or short) and commented_header(layout, row, count or 1) or nil
    if not count and not comment then
        local is_doubtful = is_named and could_be_data(layout, row, options)
        if is_doubtful or not is_named and (short or stands_out(layout, top)) then
            local doubt = short and "a header above row names, or a title" or "a header or data"
            check.fail(HEADER, row.line, faults.quote(line_of(layout, row)), doubt)
        end
    end
    layout.header_rows = count or (is_named or comment) and 1 or 0
    if layout.header_rows == 0 then
        return top > 1 and layout.rows[top - 1].after or layout
    end
    local names, last = header_span(layout, top, comment)
    layout.width = max(layout.width, names.width)
    return last.after, dialect.split(layout, names, true).texts, short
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
