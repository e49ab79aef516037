-- A figure as SVG.
local colours = require("moontensor.plot.colours")
local text = require("moontensor.repl.text")
local text_width = require("moontensor.printing.width")

local abs, concat, floor, max, min = math.abs, table.concat, math.floor, math.max, math.min
local format, gsub = string.format, string.gsub

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }
local LETTER, LINE = 7.5, 18 -- the room for a character, and for a line of text
local TICK = '<path d="M%s %s%s%s" stroke="%s"/>'
local MOST_PIXELS = 256 -- along each side of an image
local SCALE_STEPS = 64

local svg = {}

---@class moontensor.Sheet
---@field left number this and the next three bound the inside of the axes
---@field top number
---@field width number
---@field height number
---@field notes string[] the lines below the axes
---@field [integer] string elements
local Sheet = {}
Sheet.__index = Sheet

---Adds an element. Numbers take two decimals, whatever the locale.
---@param template string with %s for each value
---@param ... string|number
function Sheet:add(template, ...)
    local values, place = { ... }, 0
    self[#self + 1] = gsub(template, "%%s", function()
        place = place + 1
        local value = values[place]
        return type(value) == "number" and gsub(format("%.2f", value), "[^%d-]+", ".") or value
    end)
end

---@param x number
---@param y number
---@param label string
---@param attributes string
function Sheet:write(x, y, label, attributes)
    self:add('<text x="%s" y="%s" %s>%s</text>', x, y, attributes, (gsub(label, "[&<>]", ENTITIES)))
end

---@param x number
---@param y number
---@param width number
---@param height number
---@param colour integer
function Sheet:fill(x, y, width, height, colour)
    local template = '<rect x="%s" y="%s" width="%s" height="%s" fill="%s"/>'
    self:add(template, x, y, width, height, format("#%06x", colour))
end

---@param axis moontensor.Axis
---@param width number
---@return number intervals that leave room for the labels
local function intervals_across(axis, width)
    return width / max(60, (text_width.greatest(axis:labels(width / 60)) + 2) * LETTER)
end

---A label that would touch the one before is left out.
---@param sheet moontensor.Sheet
---@param axis moontensor.Axis
---@param reach number of the lines, into the frame
local function draw_x_ticks(sheet, axis, reach)
    local bottom, free_from = sheet.top + sheet.height, -math.huge
    for _, tick in ipairs(axis:ticks(intervals_across(axis, sheet.width))) do
        local x, half =
            sheet.left + tick.place * sheet.width, text_width.of(tick.label or "") * LETTER / 2
        sheet:add(TICK, x, bottom + 5, "v", -5 - reach, tick.label and "#ddd" or "#f0f0f0")
        if tick.label and x - half > free_from then
            sheet:write(x, bottom + LINE, tick.label, 'text-anchor="middle"')
            free_from = x + half + LETTER
        end
    end
end

---@param sheet moontensor.Sheet
---@param axis moontensor.Axis
---@param reach number
---@param values? string[] for the other side
local function draw_y_ticks(sheet, axis, reach, values)
    local last = -math.huge
    for number, tick in ipairs(axis:ticks(sheet.height / 36)) do
        local y = sheet.top + (1 - tick.place) * sheet.height
        local is_written = tick.label and abs(y - last) >= 12
        if is_written or not axis.names then
            sheet:add(TICK, sheet.left - 5, y, "h", 5 + reach, tick.label and "#ddd" or "#f0f0f0")
        end
        if is_written then
            sheet:write(sheet.left - 8, y + 4, tick.label, 'text-anchor="end"')
            last = y
        end
        if is_written and values then
            sheet:write(sheet.left + sheet.width + 8, y + 4, values[number], 'fill="#666"')
        end
    end
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_axes(sheet, figure)
    local x, y, values = figure.x, figure.y, figure.bars and figure.bars.values
    draw_x_ticks(sheet, x, (figure.image or x.names) and 0 or sheet.height)
    draw_y_ticks(sheet, y, (figure.image or y.names) and 0 or sheet.width, values)
    local frame = '<rect x="%s" y="%s" width="%s" height="%s" fill="none" stroke="#888"/>'
    sheet:add(frame, sheet.left, sheet.top, sheet.width, sheet.height)
end

---@param sheet moontensor.Sheet
---@param stroke number[]
---@return string path in tenths, which keeps a long one short
local function stroke_path(sheet, stroke)
    local points = {}
    for k = 1, #stroke, 2 do
        local x, y =
            sheet.left + stroke[k] * sheet.width, sheet.top + (1 - stroke[k + 1]) * sheet.height
        points[#points + 1] = format("%d %d", floor(x * 10 + 0.5), floor(y * 10 + 0.5))
    end
    return "M" .. concat(points, " ") .. (#points == 1 and "h1" or "")
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_series(sheet, figure)
    local template = '<path transform="scale(.1)" fill="none" stroke="%s" stroke-width="%s" '
        .. 'stroke-linecap="round" stroke-linejoin="round" d="%s"/>'
    for number, series in ipairs(figure.series) do
        local lines, dots, colour = {}, {}, format("#%06x", colours.of_series(number))
        for _, stroke in ipairs(series.strokes) do
            table.insert(#stroke > 2 and lines or dots, stroke_path(sheet, stroke))
        end
        if #lines > 0 then
            sheet:add(template, colour, 15, concat(lines))
        end
        if #dots > 0 then
            sheet:add(template, colour, 10 * series.dot, concat(dots))
        end
    end
end

---A bar that is not empty is at least a pixel long, and one that cannot be shown is a cross.
---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_bars(sheet, figure)
    local bars, is_lying = assert(figure.bars), figure.y.names ~= nil
    local axis, length = is_lying and figure.x or figure.y, is_lying and sheet.width or sheet.height
    local slot = (is_lying and sheet.height or sheet.width) / #bars
    local gap = (is_lying or figure.x.names) and slot / 5 or slot > 6 and 1 or 0
    local base = axis:place(bars.base) * length
    local function point(across, along)
        if is_lying then
            return sheet.left + along, sheet.top + across
        end
        return sheet.left + across, sheet.top + sheet.height - along
    end
    for number, value in ipairs(bars) do
        if not value then
            local x, y = point((number - 0.5) * slot, base + (base > length - 16 and -8 or 8))
            sheet:add(
                '<path d="M%s %sl8 8m0-8l-8 8" stroke="%s" stroke-width="2"/>',
                x - 4,
                y - 4,
                format("#%06x", colours.MISSING)
            )
        elseif value ~= bars.base then
            local size = max(1, abs(axis:place(value) * length - base))
            local x1, y1 = point((number - 1) * slot + gap / 2, base)
            local x2, y2 =
                point(number * slot - gap / 2, base + (value > bars.base and size or -size))
            sheet:fill(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1), colours.of_series(1))
        end
    end
    local x1, y1 = point(0, base)
    local x2, y2 = point(slot * #bars, base)
    sheet:add('<path d="M%s %sL%s %s" stroke="#888"/>', x1, y1, x2, y2)
end

---@param sheet moontensor.Sheet
---@param scale moontensor.Axis
local function draw_scale(sheet, scale)
    local x, step = sheet.left + sheet.width + 12, sheet.height / SCALE_STEPS
    for k = 1, SCALE_STEPS do
        local colour = colours.of_level(1 - (k - 0.5) / SCALE_STEPS)
        sheet:fill(x, sheet.top + (k - 1) * step, 14, step, colour)
    end
    for _, tick in ipairs(scale:ticks(sheet.height / 36)) do
        sheet:write(x + 19, sheet.top + (1 - tick.place) * sheet.height + 4, tick.label, "")
    end
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_image(sheet, figure)
    local image = assert(figure.image)
    local rows, columns = min(image.rows, MOST_PIXELS), min(image.columns, MOST_PIXELS)
    sheet:add('<g shape-rendering="crispEdges">')
    if image.scale then
        draw_scale(sheet, image.scale)
    end
    local inner = '<svg x="%s" y="%s" width="%s" height="%s" viewBox="0 -.5 %s %s" '
        .. 'preserveAspectRatio="none">'
    sheet:add(inner, sheet.left, sheet.top, sheet.width, sheet.height, columns, rows)
    for y, row in ipairs(image.sample(rows, columns)) do
        local start = 0
        for x, pixel in ipairs(row) do
            if x == columns or row[x + 1].colour ~= pixel.colour then
                local run = '<path d="M%d %dH%d" stroke="#%06x"/>'
                sheet[#sheet + 1], start = format(run, start, y - 1, x, pixel.colour), x
            end
        end
    end
    sheet:add("</svg></g>")
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
---@param room number
local function draw_legend(sheet, figure, room)
    local x = sheet.left + sheet.width + 12
    for number, series in ipairs(figure.series or {}) do
        if series.label then
            local y = sheet.top + (number - 1) * min(LINE, sheet.height / #figure.series)
            local key = series.joins and '<path d="M%s %sh11" stroke="%s" stroke-width="2"/>'
                or '<circle cx="%s" cy="%s" r="3" fill="%s"/>'
            local colour = format("#%06x", colours.of_series(number))
            sheet:add(key, series.joins and x or x + 5, y + 5, colour)
            sheet:write(
                x + 15,
                y + 9,
                text_width.shorten(series.label, floor((room - 32) / LETTER)),
                ""
            )
        end
    end
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
---@param width integer of the whole picture
local function draw_labels(sheet, figure, width)
    local middle, y = sheet.left + sheet.width / 2, sheet.top + sheet.height + LINE
    local letters, centred = 2 * min(middle, width - middle) / LETTER, 'text-anchor="middle"'
    if figure.title then
        local title = text_width.shorten(figure.title, floor(letters * 0.8))
        sheet:write(middle, sheet.top - 12, title, centred .. ' font-size="15"')
    end
    if figure.xlabel then
        y = y + LINE
        sheet:write(middle, y, text_width.shorten(figure.xlabel, floor(letters)), centred)
    end
    if figure.ylabel then
        local label = text_width.shorten(figure.ylabel, floor(sheet.height / LETTER) + 4)
        local turned = centred .. ' transform="rotate(-90)"'
        sheet:write(-sheet.top - sheet.height / 2, LINE, label, turned)
    end
    for number, note in ipairs(sheet.notes) do
        sheet:write(width / 2, y + number * LINE, note, centred .. ' fill="#666"')
    end
end

---@param figure moontensor.Figure
---@param width integer
---@return string[]
local function note_lines(figure, width)
    local lines = {}
    for _, note in ipairs(figure.notes) do
        for line in text.wrap(note, floor(width / LETTER), ""):gmatch("[^\n]+") do
            lines[#lines + 1] = line
        end
    end
    return lines
end

---@param labels string[]
---@return number room for the longest
local function label_room(labels)
    return text_width.greatest(labels) * LETTER
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@return number room for the colour scale, the legend or the bars' values
local function key_room(figure, width, height)
    if figure.image and figure.image.scale then
        return label_room(figure.image.scale:labels(height / 36)) + 40
    elseif figure.bars and figure.bars.values then
        return label_room(figure.bars.values) + 16
    end
    local labels = {}
    for _, series in ipairs(figure.series or {}) do
        labels[#labels + 1] = series.label
    end
    return #labels > 0 and min(label_room(labels) + 33, width / 3) or 0
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@return moontensor.Sheet
---@return number right the room beside the axes
local function lay_out(figure, width, height)
    local image, notes = figure.image, note_lines(figure, width)
    local overhang = figure.x.names and 8 or label_room(figure.x:labels(width / 60)) / 2 + 8
    local right = max(key_room(figure, width, height), overhang)
    local left = label_room(figure.y:labels(height / 36)) + 16 + (figure.ylabel and LINE + 4 or 0)
    left = max(left, overhang)
    local top = figure.title and 36 or 16
    local below = 30 + (figure.xlabel and LINE or 0) + #notes * LINE
    local across, down = max(width - left - right, 20), max(height - top - below, 20)
    if image then -- square pixels, unless that would leave a sliver
        local zoom = min(across / image.columns, down / image.rows)
        across, down = max(image.columns * zoom, across / 4), max(image.rows * zoom, down / 4)
    end
    local sheet = { left = left, top = top, width = across, height = down, notes = notes }
    return setmetatable(sheet, Sheet), right
end

---@param width integer
---@return integer
function svg.letters_across(width)
    return floor(width / LETTER)
end

---@param figure moontensor.Figure
---@return integer height with a line for each bar that lies on its side
function svg.usual_height(figure)
    return max(400, figure.y.names and 140 + #figure.y.names * LINE or 0)
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@return string
function svg.draw(figure, width, height)
    local sheet, right = lay_out(figure, width, height)
    local opening = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" '
        .. 'viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#222">'
    sheet[1] = format(opening, width, height, width, height)
    sheet:fill(0, 0, width, height, 0xFFFFFF)
    draw_axes(sheet, figure)
    local draw = figure.image and draw_image or figure.bars and draw_bars or draw_series
    draw(sheet, figure)
    draw_legend(sheet, figure, right)
    draw_labels(sheet, figure, width)
    return concat(sheet, "\n") .. "\n</svg>\n"
end

return svg
