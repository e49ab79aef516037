-- The inside of a plot in the terminal, as rows of characters.
local colours = require("moontensor.plot.colours")

local abs, ceil, floor, max, min = math.abs, math.ceil, math.floor, math.max, math.min
local char = string.char

local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local SHADES = { "·", "░", "▒", "▓", "█" }
local MARKERS = { "•", "+", "x", "o", "*", "#", "@", "%" }
local BRAILLE_BITS = { [0] = 1, 8, 2, 16, 4, 32, 64, 128 } -- two dots across, four down

---@alias moontensor.Cell { [1]: string, ink?: integer, paper?: integer }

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

---Without colour, only markers can tell several series apart.
---@param figure moontensor.Figure
---@param number integer
---@param has_colour boolean
---@return string?
function cells.marker(figure, number, has_colour)
    local is_needed = figure.is_sparse or #figure.series > 1 and not has_colour
    return is_needed and MARKERS[(number - 1) % #MARKERS + 1] or nil
end

---@param grid moontensor.Cells
---@param ink integer
---@return fun(x: integer, y: integer)
local function braille_pen(grid, ink)
    return function(x, y)
        local row, column = grid[floor(y / 4) + 1], floor(x / 2) + 1
        local cell, bit = row[column] or { dots = 0 }, BRAILLE_BITS[y % 4 * 2 + x % 2]
        if cell.dots % (2 * bit) < bit then
            cell.dots = cell.dots + bit
            cell[1] = char(226, 160 + floor(cell.dots / 64), 128 + cell.dots % 64)
        end
        row[column], cell.ink = cell, ink
    end
end

---@param figure moontensor.Figure
---@param columns integer
---@param rows integer
---@param has_colour boolean
---@return moontensor.Cells
function cells.of_series(figure, columns, rows, has_colour)
    local grid = blank(columns, rows, cells.marker(figure, 1, has_colour) and 0.5 or 0.2)
    for number, series in ipairs(figure.series) do
        local marker = cells.marker(figure, number, has_colour)
        local pen = marker
                and function(x, y)
                    grid[y + 1][x + 1] = { marker, ink = colours.of_series(number) }
                end
            or braille_pen(grid, colours.of_series(number))
        for _, stroke in ipairs(series.strokes) do
            trace(stroke, marker and columns or 2 * columns, marker and rows or 4 * rows, pen)
        end
    end
    return grid
end

---Every bin gets the same number of columns. If there are too few, a column shows its tallest.
---@param figure moontensor.Figure
---@param columns integer
---@param rows integer
---@return moontensor.Cells
function cells.of_bars(figure, columns, rows)
    local counts = assert(figure.bars)
    columns = #counts > columns and columns or columns - columns % #counts
    local grid = blank(columns, rows, 0)
    for column = 1, columns do
        local count = 0
        for bin = floor((column - 1) * #counts / columns) + 1, ceil(column * #counts / columns) do
            count = max(count, counts[bin])
        end
        local eighths = count > 0 and max(1, floor(figure.y:place(count) * rows * 8 + 0.5)) or 0
        for row = 1, ceil(eighths / 8) do
            local glyph = EIGHTHS[min(8, eighths - 8 * (row - 1))]
            grid[rows + 1 - row][column] = { glyph, ink = colours.of_series(1) }
        end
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
