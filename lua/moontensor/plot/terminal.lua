-- A figure as lines of text.
local cells = require("moontensor.plot.cells")
local colours = require("moontensor.plot.colours")
local text = require("moontensor.repl.text")
local text_width = require("moontensor.printing.width")

local concat, floor, max, min, rep = table.concat, math.floor, math.max, math.min, string.rep

local RESET, SCALE_CELLS = "\27[0m", 20

---@param row table<integer, moontensor.Cell?>
---@param columns integer
---@param depth? 8|24 bits of colour
---@return string
local function row_text(row, columns, depth)
    local parts, current = {}, ""
    for column = 1, columns do
        local cell, style = row[column] or { " " }, ""
        if depth and cell.ink then
            local paper = cell.paper and ";48;" .. colours.code(cell.paper, depth) or ""
            style = "\27[38;" .. colours.code(cell.ink, depth) .. paper .. "m"
        end
        parts[column] = (style == current and "" or style == "" and RESET or style) .. cell[1]
        current = style
    end
    return concat(parts) .. (current == "" and "" or RESET)
end

---@param place number from 0 to 1
---@param count integer
---@param inset number
---@return integer cell from 1 to `count`
local function cell_at(place, count, inset)
    return min(count, floor(inset + place * (count - 2 * inset) + 1e-9) + 1)
end

---@param axis moontensor.Axis
---@param grid moontensor.Cells
---@param margin integer the columns before the grid
---@return string rule
---@return string labels those that would touch their neighbour are left out, with their ticks
local function x_axis(axis, grid, margin)
    local rule, labels = {}, ""
    for column = 1, grid.columns do
        rule[column] = "─"
    end
    local longest = text_width.greatest(axis:labels(grid.columns / 8))
    for _, tick in ipairs(axis:ticks(grid.columns / max(8, longest + 2))) do
        local column, length =
            cell_at(tick.place, grid.columns, grid.inset), text_width.of(tick.label or "")
        local start = margin + min(column - 1 - floor((length - 1) / 2), grid.columns + 1 - length)
        if tick.label and (start > text_width.of(labels) or labels == "") then
            rule[column], labels = "┬", text_width.align_left(labels, start) .. tick.label
        end
    end
    return rep(" ", margin - 1) .. "└" .. concat(rule), labels
end

---@param figure moontensor.Figure
---@param room integer
---@param depth? 8|24
---@return string[] lines
local function legend(figure, room, depth)
    local lines, used = {}, room
    for number, series in ipairs(figure.series or {}) do
        if series.label then
            local key =
                { cells.marker(figure, number, depth ~= nil) or series.joins and "─" or "⣿" }
            key.ink = colours.of_series(number)
            local label = text_width.shorten(series.label, room - 2)
            local entry, width =
                row_text({ key }, 1, depth) .. " " .. label, text_width.of(label) + 2
            if used + 3 + width > room then
                lines[#lines + 1], used = entry, width
            else
                lines[#lines], used = lines[#lines] .. "   " .. entry, used + 3 + width
            end
        end
    end
    return lines
end

---@param scale moontensor.Axis
---@param depth? 8|24
---@return string
local function colour_scale(scale, depth)
    local row = {}
    for column = 1, SCALE_CELLS do
        local level = (column - 0.5) / SCALE_CELLS
        row[column] = { depth and "█" or cells.shade(level), ink = colours.of_level(level) }
    end
    local bar = row_text(row, SCALE_CELLS, depth)
    return text.number(scale.low, 4) .. " " .. bar .. " " .. text.number(scale.high, 4)
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer the rows inside the axes
---@param depth? 8|24
---@return moontensor.Cells
---@return table<integer, string?> labels by row
---@return integer margin
local function lay_out(figure, width, height, depth)
    if figure.bars then
        figure.y = figure.y:split_at_zero(height)
    end
    local margin = max(3, text_width.greatest(figure.y:labels(height / 2)) + 2)
    local fill = figure.image and cells.of_image or figure.bars and cells.of_bars or cells.of_series
    local grid, labels = fill(figure, max(width - margin - 1, 4), height, depth ~= nil), {}
    for _, tick in ipairs(figure.y:ticks(height / 2)) do
        -- The base of bars lies between two rows, and is marked on the one that they stand in.
        local is_base = figure.bars and tick.value == figure.bars.base
        local row =
            cell_at(max(0, 1 - tick.place - (is_base and 0.5 / #grid or 0)), #grid, grid.inset)
        labels[row] = (is_base or not labels[row]) and tick.label or labels[row]
    end
    return grid, labels, margin
end

---@param figure moontensor.Figure
---@param width integer
---@return moontensor.Cells
---@return string[] labels
---@return integer margin
local function lay_out_lying(figure, width)
    local margin = text_width.greatest(figure.y.names) + 2
    local columns = max(width - margin - text_width.greatest(figure.bars.values) - 2, 4)
    figure.x = figure.x:split_at_zero(columns)
    return cells.of_lying_bars(figure, columns), figure.y.names, margin
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@param depth? 8|24
---@return string
return function(figure, width, height, depth)
    local grid, labels, margin = (figure.y.names and lay_out_lying or lay_out)(
        figure,
        width,
        height,
        depth
    )
    local lines, indent, values = {}, rep(" ", margin), figure.bars and figure.bars.values
    local function add_centred(label)
        label = label and text_width.shorten(label, width - margin)
        lines[#lines + 1] = label
            and indent .. rep(" ", floor((grid.columns - text_width.of(label)) / 2)) .. label
    end
    add_centred(figure.title)
    lines[#lines + 1] = figure.ylabel and text_width.shorten(figure.ylabel, width)
    for row = 1, #grid do
        local edge = text_width.align_right(labels[row] or "", margin - 2)
            .. (labels[row] and " ┤" or " │")
        local inside = row_text(grid[row], grid.columns, depth)
        lines[#lines + 1] = edge
            .. (values and inside .. " " .. values[row] or inside:gsub(" +$", ""))
    end
    lines[#lines + 1], lines[#lines + 2] = x_axis(figure.x, grid, margin)
    add_centred(figure.xlabel)
    for _, line in ipairs(legend(figure, width - margin, depth)) do
        lines[#lines + 1] = indent .. line
    end
    local scale = figure.image and figure.image.scale
    lines[#lines + 1] = scale and indent .. colour_scale(scale, depth)
    for _, note in ipairs(figure.notes) do
        lines[#lines + 1] = text.wrap(note, width, rep(" ", min(margin, width - #note)))
    end
    return concat(lines, "\n")
end
