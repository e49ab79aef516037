-- A figure as SVG.
local colours = require("moontensor.plot.colours")
local text = require("moontensor.repl.text")

local concat, floor, max, min = table.concat, math.floor, math.max, math.min
local format, gsub = string.format, string.gsub

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }
local LETTER, LINE = 7.5, 18 -- the room for a character, and for a line of text
local MOST_PIXELS = 256 -- along each side of an image
local SCALE_STEPS = 64

---@class moontensor.Sheet
---@field left number this and the next three bound the inside of the axes
---@field top number
---@field width number
---@field height number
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

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_axes(sheet, figure)
    local bottom, reach = sheet.top + sheet.height, figure.image and 0 or 1
    local tick_line, free_from = '<path d="M%s %s%s%s" stroke="#ddd"/>', -math.huge
    for _, tick in ipairs(figure.x:ticks(sheet.width / 60)) do
        local x, half = sheet.left + tick.place * sheet.width, #tick.label * LETTER / 2
        sheet:add(tick_line, x, bottom + 5, "v", -5 - reach * sheet.height)
        if x - half > free_from then
            sheet:write(x, bottom + LINE, tick.label, 'text-anchor="middle"')
            free_from = x + half + LETTER
        end
    end
    for _, tick in ipairs(figure.y:ticks(sheet.height / 36)) do
        local y = bottom - tick.place * sheet.height
        sheet:add(tick_line, sheet.left - 5, y, "h", 5 + reach * sheet.width)
        sheet:write(sheet.left - 8, y + 4, tick.label, 'text-anchor="end"')
    end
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
            sheet:add(template, colour, 10 * figure.dot, concat(dots))
        end
    end
end

---@param sheet moontensor.Sheet
---@param figure moontensor.Figure
local function draw_bars(sheet, figure)
    local width = sheet.width / #figure.bars
    local gap = width > 6 and 1 or 0
    for bin, count in ipairs(figure.bars) do
        if count > 0 then
            local height = max(1, figure.y:place(count) * sheet.height)
            local x, y = sheet.left + (bin - 1) * width + gap / 2, sheet.top + sheet.height - height
            sheet:fill(x, y, width - gap, height, colours.of_series(1))
        end
    end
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
            sheet:fill(x, y, 10, 10, colours.of_series(number))
            sheet:write(x + 15, y + 9, text.shorten(series.label, floor((room - 32) / LETTER)), "")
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
        local title = text.shorten(figure.title, floor(letters * 0.8))
        sheet:write(middle, sheet.top - 12, title, centred .. ' font-size="15"')
    end
    if figure.xlabel then
        y = y + LINE
        sheet:write(middle, y, text.shorten(figure.xlabel, floor(letters)), centred)
    end
    if figure.ylabel then
        local label = text.shorten(figure.ylabel, floor(sheet.height / LETTER) + 4)
        local turned = centred .. ' transform="rotate(-90)"'
        sheet:write(-sheet.top - sheet.height / 2, LINE, label, turned)
    end
    if figure.note then
        sheet:write(middle, y + LINE, figure.note, centred .. ' fill="#666"')
    end
end

---@param items { label?: string }[]
---@return number room for the longest label
local function label_room(items)
    local room = 0
    for _, item in ipairs(items) do
        room = max(room, text.width(item.label or "") * LETTER)
    end
    return room
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@return moontensor.Sheet
---@return number right the room beside the axes
local function lay_out(figure, width, height)
    local image, legend = figure.image, label_room(figure.series or {})
    local keys = image and image.scale and label_room(image.scale:ticks(height / 36))
    local right = keys and keys + 40 or legend > 0 and min(legend + 33, width / 3) or 0
    right = max(right, label_room(figure.x:ticks(width / 60)) / 2 + 8)
    local left = label_room(figure.y:ticks(height / 36)) + 16 + (figure.ylabel and LINE + 4 or 0)
    local top = figure.title and 36 or 16
    local below = 30 + (figure.xlabel and LINE or 0) + (figure.note and LINE or 0)
    local across, down = max(width - left - right, 20), max(height - top - below, 20)
    if image then -- square pixels, unless that would leave a sliver
        local zoom = min(across / image.columns, down / image.rows)
        across, down = max(image.columns * zoom, across / 4), max(image.rows * zoom, down / 4)
    end
    return setmetatable({ left = left, top = top, width = across, height = down }, Sheet), right
end

---@param figure moontensor.Figure
---@param width integer
---@param height integer
---@return string
return function(figure, width, height)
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
