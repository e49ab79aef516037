-- Tells the header from the data in delimited text.
local check = require("moontensor.support.check")
local columns = require("moontensor.formats.columns")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")
local titles = require("moontensor.formats.titles")
local totals = require("moontensor.formats.totals")

local tonumber, type, abs, max = tonumber, type, math.abs, math.max
local find, gmatch, match = string.find, string.gmatch, string.match
local is_alike, line_of, role_of = totals.is_alike, titles.line_of, titles.role_of

local HEADER = "line %d, %s, could be %s; say which with header = true or header = false"

local heading = {}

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
        titles.refuse_last(layout, top)
    end
    return row, last
end

---Whether a label of the row comes again in its column.
---@param layout moontensor.TextLayout
---@param top integer
---@return boolean
local function has_echo(layout, top)
    local row = dialect.split(layout, layout.rows[top], true)
    for index = top + 1, #layout.rows do
        local below = dialect.split(layout, layout.rows[index], true)
        for column in gmatch(row.kinds, "()t") do
            if below.texts[column] == row.texts[column] then
                return true
            end
        end
    end
    return false
end

---Whether the first row could be a header or data. Where labels are read, its text cannot tell.
---@param layout moontensor.TextLayout
---@param top integer
---@param is_named boolean whether it reads as a header
---@param options table
---@return any
local function is_doubtful(layout, top, is_named, options)
    local row, below = layout.rows[top], layout.rows[top + 1]
    local has_labels = options.categories and below
    if is_named then
        return titles.mark_in(layout, row)
            or has_labels
                and not columns.are_named(options)
                and (not layout.numeric or has_echo(layout, top))
    end
    local has_corner = has_labels and find(row.kinds, "^t[wf]+$") and not has_echo(layout, top)
    return has_corner or stands_out(layout, top)
end

---@param layout moontensor.TextLayout a sample, to which this adds the other fields
---@param options table
---@return moontensor.TextPlace start of the data
---@return string[]? names which may end early
---@return boolean? is_short whether the first column has row names, and no cell in the header
function heading.find(layout, options)
    titles.survey(layout)
    local count = count_of(options.header)
    local top = options.skip and 1 or titles.find_top(layout, count, options)
    local row, short = layout.rows[top], titles.is_short(layout, top)
    local is_named = not short and role_of(layout, row) == "header"
    local comment = not (is_named or short) and commented_header(layout, row, count or 1) or nil
    if not count and not comment and (short or is_doubtful(layout, top, is_named, options)) then
        local doubt = short and "a header above row names, or a title" or "a header or data"
        check.fail(HEADER, row.line, faults.quote(line_of(layout, row)), doubt)
    end
    layout.header_rows = count or (is_named or comment) and 1 or 0
    if layout.header_rows == 0 then
        return top > 1 and layout.rows[top - 1].after or layout
    end
    local names, last = header_span(layout, top, comment)
    layout.width = max(layout.width, names.width)
    return last.after, dialect.split(layout, names, true).texts, short
end

return heading
