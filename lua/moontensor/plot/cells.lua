-- The inside of a plot in the terminal, as rows of characters.
local colours = require("moontensor.plot.colours")

local abs, ceil, floor, max, min = math.abs, math.ceil, math.floor, math.max, math.min
local char = string.char

local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local LEFT_EIGHTHS = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" }
-- Unicode has fewer blocks that hang from the top or the right.
local TOP_EIGHTHS = { "▔", "▔", "▀", "▀", "▀", "▀", "█", "█" }
local RIGHT_EIGHTHS = { "▕", "▕", "▐", "▐", "▐", "▐", "█", "█" }
local SHADES = { "·", "░", "▒", "▓", "█" }
local MARKERS = { "•", "+", "x", "o", "*", "#", "@", "%" }
local BRAILLE_BITS = { [0] = 1, 8, 2, 16, 4, 32, 64, 128 } -- two dots across, four down

---@class moontensor.Cell
---@field [1] string
---@field ink? integer
---@field paper? integer
---@field dots? integer the bits of a braille character
---@field series? moontensor.Series that drew it

---@class moontensor.Cells
---@field columns integer
---@field inset number how far inside a cell the ends of the axes lie, as a share of it
---@field [integer] table<integer, moontensor.Cell?> rows from the top

local cells = { EIGHTHS = EIGHTHS }

---@param columns integer
---@param rows integer
---@param inset number
---@return moontensor.Cells
local function blank(columns, rows, inset)
    local grid = { columns = columns, inset = inset }
    for row = 1, rows do
        grid[row] = {}
    end
    return grid
end

---@param stroke number[]
---@param width integer in dots
---@param height integer
---@param put fun(x: integer, y: integer) from 0, at the top left
local function trace(stroke, width, height, put)
    for k = 1, #stroke, 2 do
        local from = max(k - 2, 1)
        local x1, y1 = stroke[from] * (width - 1), (1 - stroke[from + 1]) * (height - 1)
        local x2, y2 = stroke[k] * (width - 1), (1 - stroke[k + 1]) * (height - 1)
        local steps = max(1, ceil(max(abs(x2 - x1), abs(y2 - y1))))
        for step = 0, steps do
            local share = step / steps
            put(floor(x1 + (x2 - x1) * share + 0.5), floor(y1 + (y2 - y1) * share + 0.5))
        end
    end
end

---Without colour, only markers can tell several series apart. One line among points needs none.
---@param figure moontensor.Figure
---@param number integer
---@param has_colour boolean
---@return string?
function cells.marker(figure, number, has_colour)
    local series, lines = figure.series[number], 0
    for _, other in ipairs(figure.series) do
        lines = lines + (other.joins and 1 or 0)
    end
    local is_distinct = has_colour or #figure.series == 1 or series.joins and lines == 1
    return (series.is_sparse or not is_distinct) and MARKERS[(number - 1) % #MARKERS + 1] or nil
end

---A line replaces the points of a cloud under it, but it passes behind those that are few.
---@param grid moontensor.Cells
---@param series moontensor.Series
---@param ink integer
---@return fun(x: integer, y: integer)
local function braille_pen(grid, series, ink)
    return function(x, y)
        local row, column = grid[floor(y / 4) + 1], floor(x / 2) + 1
        local cell, bit = row[column], BRAILLE_BITS[y % 4 * 2 + x % 2]
        if cell and cell.series.is_sparse then
            return
        elseif not (cell and cell.dots and cell.series.joins == series.joins) then
            cell = { " ", dots = 0 }
        end
        if cell.dots % (2 * bit) < bit then
            cell.dots = cell.dots + bit
            cell[1] = char(226, 160 + floor(cell.dots / 64), 128 + cell.dots % 64)
        end
        row[column], cell.ink, cell.series = cell, ink, series
    end
end

---@param figure moontensor.Figure
---@param columns integer
---@param rows integer
---@param has_colour boolean
---@return moontensor.Cells
function cells.of_series(figure, columns, rows, has_colour)
    local across, down = 1, 1 -- the dots in a cell
    for number = 1, #figure.series do
        if not cells.marker(figure, number, has_colour) then
            across, down = 2, 4
        end
    end
    local grid = blank(columns, rows, across == 1 and 0.5 or 0.2)
    for number, series in ipairs(figure.series) do
        local marker, ink = cells.marker(figure, number, has_colour), colours.of_series(number)
        local cell = { marker, ink = ink, series = series }
        local pen = marker
                and function(x, y)
                    grid[floor(y / down) + 1][floor(x / across) + 1] = cell
                end
            or braille_pen(grid, series, ink)
        for _, stroke in ipairs(series.strokes) do
            trace(stroke, across * columns, down * rows, pen)
        end
    end
    return grid
end

---A bar that is not empty shows at least a sliver, and one that cannot be shown is a cross.
---@param value number|false
---@param base number
---@param axis moontensor.Axis
---@param count integer the cells along that axis
---@param is_lying boolean
---@return table<integer, moontensor.Cell?> by their place along the axis
local function bar_cells(value, base, axis, count, is_lying)
    local origin = floor(axis:place(base) * count + 0.5)
    if not value then
        return { [min(count, origin + 1)] = { "×", ink = colours.MISSING } }
    end
    local rises, bar = value > base, {}
    local glyphs = is_lying and (rises and LEFT_EIGHTHS or RIGHT_EIGHTHS)
        or (rises and EIGHTHS or TOP_EIGHTHS)
    local length = abs(axis:place(value) - axis:place(base)) * count
    local eighths = value ~= base and max(1, floor(length * 8 + 0.5)) or 0
    for step = 1, ceil(eighths / 8) do
        local glyph = glyphs[min(8, eighths - 8 * (step - 1))]
        bar[rises and origin + step or origin + 1 - step] = { glyph, ink = colours.of_series(1) }
    end
    return bar
end

---Every bar gets the same number of columns, and named ones a gap between them. If there are too
---few columns for the bins, each shows its tallest.
---@param figure moontensor.Figure
---@param columns integer
---@param rows integer
---@return moontensor.Cells
function cells.of_bars(figure, columns, rows)
    local bars = assert(figure.bars)
    columns = #bars > columns and columns or columns - columns % #bars
    local grid, slot = blank(columns, rows, 0), columns / #bars
    local gap = figure.x.names and slot >= 3 and max(1, floor(slot / 8)) or 0
    for column = 1, columns do
        local first = floor((column - 1) * #bars / columns) + 1
        local value, offset = bars[first], (column - 1) % slot
        for bin = first + 1, ceil(column * #bars / columns) do
            value = value and bars[bin] and max(value, bars[bin])
        end
        local is_within = gap == 0 or offset >= gap and offset < slot - gap
        if value and is_within or offset == floor(slot / 2) then
            local bar = bar_cells(value, bars.base, figure.y, rows, false)
            for row = 1, rows do
                grid[row][column] = bar[rows + 1 - row]
            end
        end
    end
    return grid
end

---@param figure moontensor.Figure
---@param columns integer
---@return moontensor.Cells
function cells.of_lying_bars(figure, columns)
    local bars, grid = assert(figure.bars), blank(columns, 0, 0)
    for row, value in ipairs(bars) do
        grid[row] = bar_cells(value, bars.base, figure.x, columns, true)
    end
    return grid
end

---@param level? number
---@return string
function cells.shade(level)
    return level and SHADES[min(#SHADES, floor(level * #SHADES) + 1)] or "×"
end

---A cell is twice as tall as wide, and in colour holds two pixels. An image that is enlarged keeps
---its pixels of one size.
---@param figure moontensor.Figure
---@param columns integer
---@param rows integer
---@param has_colour boolean
---@return moontensor.Cells
function cells.of_image(figure, columns, rows, has_colour)
    local image = assert(figure.image)
    local zoom = min(columns / image.columns, 2 * rows / image.rows)
    zoom = zoom >= 2 and zoom - zoom % 2 or zoom >= 1 and 1 or zoom
    columns = max(floor(image.columns * zoom + 0.5), min(columns, image.columns, 8))
    rows = max(ceil(image.rows * zoom / 2 - 1e-9), min(rows, image.rows, 4))
    local grid = blank(columns, rows, 0)
    local pixels = image.sample(has_colour and 2 * rows or rows, columns)
    for row = 1, rows do
        for column = 1, columns do
            grid[row][column] = has_colour
                    and {
                        "▀",
                        ink = pixels[2 * row - 1][column].colour,
                        paper = pixels[2 * row][column].colour,
                    }
                or { cells.shade(pixels[row][column].level) }
        end
    end
    return grid
end

return cells
