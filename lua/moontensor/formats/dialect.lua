-- Splits the first rows of delimited text, and settles its delimiter.
local check = require("moontensor.support.check")
local tensors = require("moontensor.formats.tensors")
local internal = require("moontensor.core").internal

local ipairs, concat, max = ipairs, table.concat, math.max
local find, gsub, match = string.find, string.gsub, string.match
local reverse, sub = string.reverse, string.sub

-- A sample ends at the most rows, or at the most cells once it has the fewest rows.
local FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 12, 400, 4000
local TWO_SPLITS = 'line %d can be split two ways; say delimiter = "%s" or delimiter = "%s"'
local ONE_OR_TWO = 'line %d could hold one number or two; say which with %s or delimiter = "%s"'

---@class moontensor.TextPlace
---@field offset integer
---@field line integer

---@class moontensor.TextRow: moontensor.TextPlace
---@field after moontensor.TextPlace
---@field kinds string of each cell: (w)hole, (f)raction or date, (m)issing as NA, (t)ext or (e)mpty
---@field width integer without the empty cells that end it
---@field bytes integer of its values, with one more for each
---@field texts string[] if asked for
---@field comment? moontensor.TextPlace the text of the last comment since the row above

---@class moontensor.TextStart: moontensor.TextPlace
---@field text any a uint8 tensor of UTF-8
---@field values { marks: string, has_dates: boolean } which cells are no text, beside numbers

---@class moontensor.TextSample: moontensor.TextStart
---@field delimiter string
---@field rows moontensor.TextRow[] without comments and blank rows
---@field cells integer the commonest number in the rows that have values, or else in all
---@field score integer the bytes of the values in rows that have that many
---@field misfits integer how many rows of text alone have another number
---@field is_even boolean whether every row has that number

local dialect = {}

---@param text any
---@param first integer
---@param stop integer
---@return string
function dialect.excerpt(text, first, stop)
    return stop > first and tensors.into_string(text:slice(1, first + 1, stop)) or ""
end

---@param sample { text: any, delimiter: string, values: table }
---@param place moontensor.TextPlace|moontensor.TextRow
---@param wants_texts? boolean
---@return moontensor.TextRow
function dialect.split(sample, place, wants_texts)
    local row = { offset = place.offset, line = place.line, width = 0, bytes = 0, texts = {} }
    local offset, line, kinds = place.offset, place.line, {}
    local after = wants_texts and (place.after or dialect.split(sample, place).after)
    local whole = after and dialect.excerpt(sample.text, offset, after.offset)
    repeat
        local first, stop, kind, is_quoted, is_last
        offset, line, first, stop, kind, is_quoted, is_last =
            internal.csv_cell(sample.text, offset, line, sample.delimiter, sample.values)
        -- A row that is only "" holds a missing value.
        kind = kind == "e" and is_quoted and is_last and #kinds == 0 and "m" or kind
        kinds[#kinds + 1], row.width = kind, kind == "e" and row.width or #kinds + 1
        row.bytes = row.bytes + ((kind == "t" or kind == "e") and 0 or stop - first + 1)
        if whole then
            local cell = sub(whole, first - place.offset + 1, stop - place.offset)
            row.texts[#kinds] = is_quoted and gsub(cell, '""', '"') or cell
        end
    until is_last
    row.after, row.kinds = { offset = offset, line = line }, concat(kinds)
    return row
end

---Where the last line before `stop` begins, passing over blank ones.
---@param text any
---@param stop integer
---@return integer offset
function dialect.last_line(text, stop)
    local has_content = false
    while stop > 0 do
        local behind = reverse(dialect.excerpt(text, max(0, stop - 256), stop))
        local content = has_content and 1 or find(behind, "[^\r\n\t ,;|]")
        local line_end = content and find(behind, "[\r\n]", content)
        if line_end then
            return stop - line_end + 1
        end
        stop, has_content = stop - #behind, content ~= nil
        internal.poll(1000)
    end
    return 0
end

---@param start moontensor.TextStart
---@param delimiter string
---@return moontensor.TextSample
local function take_sample(start, delimiter)
    local text, rows, votes, cells, seen = start.text, {}, { [0] = 0 }, 0, 0
    local sample = { text = text, offset = start.offset, line = start.line, delimiter = delimiter }
    local place, comment = start, nil
    sample.values = start.values
    while place.offset < text.size and #rows < (seen < MOST_CELLS and MOST_ROWS or FEWEST_ROWS) do
        local offset, line, is_comment = internal.csv_line(text, place.offset, place.line, "")
        local row = not is_comment and dialect.split(sample, place)
        if row and row.width > 0 then
            local count = #row.kinds
            rows[#rows + 1], row.comment, comment, seen = row, comment, nil, seen + count
            votes[count] = (votes[count] or 0) + (row.bytes > 0 and MOST_ROWS or 1)
            cells = votes[count] >= votes[cells] and count or cells
        end
        comment = is_comment and { offset = place.offset + 1, line = place.line } or comment
        place = row and row.after or { offset = offset, line = line }
    end
    sample.rows, sample.cells, sample.score, sample.misfits, sample.is_even =
        rows, cells, 0, 0, true
    for _, row in ipairs(rows) do
        sample.score = sample.score + (#row.kinds == cells and row.bytes or 0)
        sample.misfits = sample.misfits + (#row.kinds ~= cells and row.bytes == 0 and 1 or 0)
        sample.is_even = sample.is_even and #row.kinds == cells
    end
    return sample
end

---@param sample moontensor.TextSample
---@param row moontensor.TextRow
---@return string kind of the row as one cell, with its commas and spaces
local function kind_alone(sample, row)
    return dialect.split({ text = sample.text, delimiter = ";", values = sample.values }, row).kinds
end

---@param sample moontensor.TextSample
---@param other moontensor.TextSample
local function refuse_splits(sample, other)
    local one, two = gsub(sample.delimiter, "\t", "\\t"), gsub(other.delimiter, "\t", "\\t")
    check.fail(TWO_SPLITS, sample.rows[#sample.rows].line, one, two)
end

---Text holds spaces, so those split it only where they find values and nothing else does. Where
---labels are to be read, they must also give every row as many cells, and nothing else may.
---@param spaced moontensor.TextSample
---@param best? moontensor.TextSample of the other delimiters, if one splits the rows
---@param whole moontensor.TextSample from as_one_column
---@param options table
---@return boolean
local function is_spaced(spaced, best, whole, options)
    local has_values = spaced.score > 0
    local is_dates = options.dates and whole.score > spaced.score
    local is_prose = options.categories and 2 * spaced.misfits > #spaced.rows
    if spaced.cells < 2 or is_dates or is_prose or best and best.score > 0 then
        return false
    elseif best and best.is_even and (options.categories or not spaced.is_even) then
        return false
    elseif options.categories and has_values ~= (spaced.misfits == 0) then
        refuse_splits(best or whole, spaced)
    end
    return has_values
end

---Labels may hold commas, so a single column of them may need another delimiter to stay whole.
---@param samples moontensor.TextSample[] with the one by commas first
---@param options table
---@return moontensor.TextSample
local function as_one_column(samples, options)
    for _, sample in ipairs(options.categories and samples or {}) do
        if sample.cells == 1 and sample.misfits == 0 then
            return sample
        end
    end
    return samples[1]
end

---Whether it suits the header better, or shows that the commas could be decimal marks.
---@param other moontensor.TextSample
---@param best moontensor.TextSample
---@param options table
---@return boolean
local function is_rival(other, best, options)
    local gain, row = best.misfits - other.misfits, best.rows[#best.rows]
    if other.cells < 2 or gain < 0 then
        return false
    elseif other.delimiter ~= " " then
        return gain > 0 and (other.score > 0 or options.categories and other.misfits == 0)
    elseif other.score == 0 or best.delimiter ~= "," then
        return false
    end
    local lines = " " .. dialect.excerpt(best.text, best.rows[1].offset, row.after.offset)
    return not find(gsub(lines, "%s%-?%d+,%d+%f[^%d.]", ""), ",")
        and (gain > 0 or other.score > best.score or kind_alone(best, row) == "t")
end

---The delimiter that finds the most values, or with none, that leaves the fewest rows uneven.
---Raises if it has a rival.
---@param start moontensor.TextStart
---@param usual string wins a tie where there are no values
---@param options table
---@return moontensor.TextSample
local function best_sample(start, usual, options)
    local samples, best = {}, nil
    for k, delimiter in ipairs({ ",", ";", "\t", "|" }) do
        local sample = take_sample(start, delimiter)
        local gain = best and best.misfits - sample.misfits
        local wins = not best
            or sample.score >= max(best.score, 1)
            or best.score == 0 and (gain > 0 or gain == 0 and delimiter == usual)
        samples[k], best = sample, wins and sample.cells > 1 and sample or best
    end
    local whole = as_one_column(samples, options)
    local has_title = best and best.score == 0 and #best.rows[1].kinds == 1
    if options.categories and has_title and whole.cells == 1 then -- or a name above "Lee, Ann"
        refuse_splits(best, whole)
    end
    samples[5] = take_sample(start, " ")
    best = is_spaced(samples[5], best, whole, options) and samples[5] or best
    for _, other in ipairs(best and samples or {}) do
        if is_rival(other, best, options) then
            refuse_splits(best, other)
        end
    end
    return best or whole
end

---Commas and spaces stand inside numbers too: "1,5" and "1 234" could each be one cell.
---@param sample moontensor.TextSample
---@param options table
---@return boolean
local function is_one_column(sample, options)
    local split, has_names, is_alone = nil, false, options.expects_tabs
    for _, row in ipairs(sample.rows) do
        if #row.kinds == 1 or find(row.kinds, "t") and not split then
            has_names = #row.kinds > 1 or split ~= nil and has_names
            is_alone = true
        elseif kind_alone(sample, row) == "f" then
            split = split or row
        else
            return false
        end
    end
    local is_mark = options.decimal == sample.delimiter
    if split and (has_names and is_mark or not has_names and is_alone and not options.decimal) then
        local option = is_mark and 'delimiter = ";"' or 'decimal = ","'
        check.fail(ONE_OR_TWO, split.line, option, sample.delimiter)
    end
    return split and not has_names and (is_alone or is_mark) or is_mark and sample.cells == 1
end

---@param text any
---@param skip integer lines
---@param options table
---@param marks string for missing values
---@return moontensor.TextSample
function dialect.sample(text, skip, options, marks)
    local declared = match(dialect.excerpt(text, 0, 8), '^"?sep=([,;\t|])"?[\r\n]') -- Excel's hint
    local start, delimiter = { text = text, offset = 0, line = 1 }, options.delimiter or declared
    start.values = { marks = marks, has_dates = not not options.dates }
    while start.line <= max(skip, declared and 1 or 0) and start.offset < text.size do
        start.offset, start.line = internal.csv_line(text, start.offset, start.line, "")
    end
    local usual = options.expects_tabs and "\t" or options.decimal == "," and ";" or ","
    local sample = delimiter and take_sample(start, delimiter) or best_sample(start, usual, options)
    local is_guess = not delimiter and find(sample.delimiter, "[, ]")
    return is_guess and is_one_column(sample, options) and take_sample(start, ";") or sample
end

return dialect
