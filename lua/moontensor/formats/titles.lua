-- Finds the columns of numbers in delimited text, and by them where the table begins.
local check = require("moontensor.support.check")
local dialect = require("moontensor.formats.dialect")
local faults = require("moontensor.formats.faults")

local ipairs, max = ipairs, math.max
local find, gmatch, match = string.find, string.gmatch, string.match

local TITLE = "line %d could be a title or a part of the table; skip = %d starts the table at %s"
local KEPT = ", and skip = %d keeps it"
local STACKED = "line %d, %s, could be a title, or the header above line %d, %s; say skip = %d "
    .. "for a title, header = %d for a row of units, or na%s for a mark of missing values%s"

---@class moontensor.TextLayout: moontensor.TextSample
---@field numeric? table<integer, boolean> the columns with numbers, and no more text than that
---@field width integer without the last columns that have no name and no value
---@field gap integer the blank lines between rows of data
---@field header_rows integer

local titles = {}

---@param layout moontensor.TextLayout
---@param row moontensor.TextRow
---@return string
function titles.line_of(layout, row)
    return match(dialect.excerpt(layout.text, row.offset, row.after.offset), "[^\r\n]*")
end

---@param layout moontensor.TextLayout
function titles.survey(layout)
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
function titles.mark_in(layout, row)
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
function titles.role_of(layout, row)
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
function titles.is_short(layout, index)
    local row, below = layout.rows[index], layout.rows[index + 1]
    local fits = row and below and row.after.line == below.line and #row.kinds == layout.width - 1
    return fits and not find(below.kinds, "^f") and titles.role_of(layout, below) ~= "header"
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
    local mark = titles.mark_in(layout, below)
    check.fail(
        STACKED,
        row.line,
        faults.quote(titles.line_of(layout, row), 60),
        below.line,
        faults.quote(titles.line_of(layout, below), 60),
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
function titles.find_top(layout, count, options)
    local rows, top = layout.rows, nil
    for index, row in ipairs(rows) do
        local role = titles.role_of(layout, row)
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
    if count ~= 0 and titles.is_short(layout, top - 1) then -- R quotes both, and pandas indents
        local lines = titles.line_of(layout, rows[top - 1])
            .. "\n"
            .. titles.line_of(layout, rows[top])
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
        if titles.role_of(layout, first) ~= "header" or count == 0 and not layout.numeric then
            local is_label = touches and has_cells and not (layout.numeric or {})[1]
            fits = is_label or row.width > 1 and titles.is_short(layout, index)
            competes = row.width > 1 and (has_number or touches and layout.delimiter ~= " ")
        elseif competes and touches and count ~= 0 then
            refuse_stack(layout, index, top, options)
        end
        if fits or competes or not find(row.kinds, "t") then
            local message = fits and TITLE .. KEPT or TITLE
            local shown = faults.quote(titles.line_of(layout, first))
            check.fail(message, row.line, first.line - 1, shown, row.line - 1)
        end
    end
    return top
end

---Raises for the row above the top, which was taken for a title.
---@param layout moontensor.TextLayout
---@param top integer
function titles.refuse_last(layout, top)
    local above, row = layout.rows[top - 1].line, layout.rows[top]
    local shown = faults.quote(titles.line_of(layout, row))
    check.fail(TITLE .. KEPT, above, row.line - 1, shown, above - 1)
end

return titles
