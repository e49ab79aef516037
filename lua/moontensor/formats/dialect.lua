-- Splits the first rows of delimited text, and finds the delimiter that makes most sense of them.
local tensors = require("moontensor.formats.tensors")
local internal = require("moontensor.core").internal

local ipairs, max, min = ipairs, math.max, math.min
local find, gsub, match, reverse = string.find, string.gsub, string.match, string.reverse

-- A sample ends at the most rows, or at the most cells once it has the fewest rows.
local FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 12, 400, 4000
local OTHER_DELIMITERS = { " ", "|", ";", "\t" } -- the last wins a tie, but a space never does

---@class moontensor.TextPlace
---@field offset integer
---@field line integer

---@class moontensor.TextRow: moontensor.TextPlace
---@field after moontensor.TextPlace
---@field kinds string[] "number", "missing", "empty" or "text" for each cell
---@field width integer the position of its last cell that is not empty
---@field filled integer how many are not empty
---@field numeric_bytes integer

---@class moontensor.TextSample
---@field text any a uint8 tensor of UTF-8
---@field delimiter string
---@field rows moontensor.TextRow[] without the blank ones
---@field cells integer how many a typical row has
---@field score number the share of the bytes that are numbers in such rows

local dialect = {}

---@param text any
---@param first integer
---@param stop integer
---@return string
function dialect.excerpt(text, first, stop)
    return stop > first and tensors.into_string(text:slice(1, first + 1, stop)) or ""
end

---@param text any
---@param delimiter string
---@param place moontensor.TextPlace
---@param visit fun(kind: string, first: integer, stop: integer, is_quoted: boolean)
---@return moontensor.TextPlace after
local function each_cell(text, delimiter, place, visit)
    local offset, line = place.offset, place.line
    repeat
        local first, stop, kind, is_quoted, is_last
        offset, line, first, stop, kind, is_quoted, is_last =
            internal.csv_cell(text, offset, line, delimiter)
        visit(kind, first, stop, is_quoted)
    until is_last
    return { offset = offset, line = line }
end

---@param sample moontensor.TextSample
---@param row moontensor.TextPlace
---@return string[]
function dialect.texts(sample, row)
    local texts = {}
    each_cell(sample.text, sample.delimiter, row, function(_, first, stop, is_quoted)
        local cell = dialect.excerpt(sample.text, first, stop)
        texts[#texts + 1] = is_quoted and gsub(cell, '""', '"') or cell
    end)
    return texts
end

---@param text any
---@param delimiter string
---@param place moontensor.TextPlace
---@return moontensor.TextRow
local function split_row(text, delimiter, place)
    local kinds, width, filled, numeric_bytes, has_quotes = {}, 0, 0, 0, false
    local after = each_cell(text, delimiter, place, function(kind, first, stop, is_quoted)
        kinds[#kinds + 1], has_quotes = kind, is_quoted
        if kind ~= "empty" then
            width, filled = #kinds, filled + 1
        end
        numeric_bytes = numeric_bytes + (kind == "number" and stop - first or 0)
    end)
    if #kinds == 1 and has_quotes and filled == 0 then
        kinds[1], width, filled = "missing", 1, 1
    end
    return {
        offset = place.offset,
        line = place.line,
        after = after,
        kinds = kinds,
        width = width,
        filled = filled,
        numeric_bytes = numeric_bytes,
    }
end

---The commonest number of cells among the rows that have numbers, or else among all.
---@param rows moontensor.TextRow[]
---@return integer
local function typical_cells(rows)
    local votes, best = { [0] = 0 }, 0
    for _, row in ipairs(rows) do
        local cells = #row.kinds
        votes[cells] = (votes[cells] or 0) + (row.numeric_bytes > 0 and MOST_ROWS or 1)
        best = votes[cells] >= votes[best] and cells or best
    end
    return best
end

---@param text any
---@param delimiter string
---@param place moontensor.TextPlace
---@return moontensor.TextSample
local function take_sample(text, delimiter, place)
    local rows, seen = {}, 0
    while place.offset < text.size and #rows < (seen < MOST_CELLS and MOST_ROWS or FEWEST_ROWS) do
        local row = split_row(text, delimiter, place)
        if row.filled > 0 then
            rows[#rows + 1], seen = row, seen + #row.kinds
        end
        place = row.after
    end
    local cells, numeric_bytes, bytes = typical_cells(rows), 0, 1
    for _, row in ipairs(rows) do
        if #row.kinds == cells then
            numeric_bytes = numeric_bytes + row.numeric_bytes
        end
        bytes = bytes + row.after.offset - row.offset
    end
    local score = numeric_bytes / bytes
    return { text = text, delimiter = delimiter, rows = rows, cells = cells, score = score }
end

---@param text any
---@param count integer
---@return moontensor.TextPlace
function dialect.skip_lines(text, count)
    local place = { offset = 0, line = 1 }
    while place.line <= count and place.offset < text.size do
        local ahead = dialect.excerpt(text, place.offset, place.offset + 256)
        local length = match(ahead, "^[^\r\n]*()") - 1
        if length < #ahead - 1 or place.offset + #ahead == text.size then
            length = length + (match(ahead, "^\r\n", length + 1) and 2 or 1)
            place.line = place.line + 1
        end
        place.offset = min(place.offset + length, text.size)
        internal.poll(1000)
    end
    return place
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

---A single column is read with commas, so that a row which has one raises.
---@param text any
---@param place moontensor.TextPlace
---@param mark? string
---@return moontensor.TextSample
local function best_sample(text, place, mark)
    local best = take_sample(text, mark == "," and ";" or ",", place)
    local is_split = best.cells > 1
    for _, delimiter in ipairs(OTHER_DELIMITERS) do
        if not (delimiter == " " and is_split and best.score > 0) then
            local sample = take_sample(text, delimiter, place)
            local wins_ties = delimiter ~= " "
            if
                sample.cells > 1
                and (sample.score > best.score or sample.score == best.score and wins_ties)
            then
                best = sample
            end
        end
    end
    -- Decimal commas between commas are in quotes.
    return mark == "," and best.score == 0 and best.cells < 2 and take_sample(text, ",", place)
        or best
end

---@param text any
---@param place moontensor.TextPlace
---@param delimiter? string
---@param mark? string
---@return moontensor.TextSample
function dialect.sample(text, place, delimiter, mark)
    local start = dialect.excerpt(text, place.offset, place.offset + 8)
    local declared = place.line == 1 and match(start, '^"?sep=([,;\t|])"?[\r\n]') -- Excel's hint
    if declared then
        place, delimiter = dialect.skip_lines(text, 1), delimiter or declared
    end
    return delimiter and take_sample(text, delimiter, place) or best_sample(text, place, mark)
end

return dialect
