-- The figure of an image.
local Axis = require("moontensor.plot.axis")
local check = require("moontensor.support.check")
local colours = require("moontensor.plot.colours")
local samples = require("moontensor.plot.samples")
local tn = require("moontensor.core").module

local ceil, floor, huge, max, min = math.ceil, math.floor, math.huge, math.max, math.min

---@class moontensor.Image
---@field rows integer
---@field columns integer
---@field scale? moontensor.Axis what the colours stand for; an RGB image has none
---@field sample fun(rows: integer, columns: integer): moontensor.Pixel[][]

---@alias moontensor.Pixel { colour: integer, level?: number } its level is nil if it is not finite

---@param length integer
---@param count integer
---@return number[] indices the middle ones of `count` equal parts
local function spread_indices(length, count)
    local indices = {}
    for k = 1, count do
        indices[k] = min(length, floor((k - 0.5) / count * length) + 1)
    end
    return indices
end

---@param channels number[]
---@param scale moontensor.Axis
---@return moontensor.Pixel
local function pixel_of(channels, scale)
    local levels = {}
    for k = 1, min(#channels, 3) do
        if not (channels[k] > -huge and channels[k] < huge) then
            return { colour = colours.MISSING }
        end
        levels[k] = max(0, min(1, scale:place(channels[k])))
    end
    local red, green, blue = levels[1], levels[2], levels[3]
    if not green then
        return { colour = colours.of_level(red), level = red }
    end
    local colour = colours.join(red * 255, green * 255, blue * 255)
    return { colour = colour, level = 0.3 * red + 0.59 * green + 0.11 * blue }
end

---@param tensor any (rows, columns, channels)
---@param survey moontensor.Survey
---@param range? number[]
---@return moontensor.Axis
local function value_scale(tensor, survey, range)
    local is_rgb = tensor:len(3) > 1
    if range then
        return Axis.new(range[1], range[2])
    elseif is_rgb and tensor.dtype == "uint8" then
        return Axis.new(0, 255)
    elseif is_rgb and survey.min and survey.min >= 0 and survey.max <= 1 then
        return Axis.new(0, 1)
    end
    return Axis.new(survey.min, survey.max)
end

---@param length integer
---@param scale moontensor.Scale
---@param name string
---@return integer first of the rows or columns within the limits
---@return integer last
local function span_within(length, scale, name)
    local first, last = ceil(max(1, scale.low)), floor(min(length, scale.high))
    if first > last then
        check.fail("%s holds none of the image, which spans 1 to %.0f", name, length)
    end
    return first, last
end

---@param values any
---@param options table
---@return moontensor.Figure
return function(values, options)
    local given = samples.real_tensor(values, "x")
    local tensor = given.ndim == 2 and given:expand_dims(3) or given
    local channels = tensor.ndim == 3 and tensor:len(3)
    if given.size == 0 then
        return { x = Axis.new(), y = Axis.new(), series = {}, total = 0, missing = 0 }
    elseif channels ~= 1 and channels ~= 3 and channels ~= 4 then
        check.expected(given, "x", "(height, width) or (height, width, 1, 3 or 4 channels)")
    end
    local top, bottom = span_within(tensor:len(1), options.yscale, "ylim")
    local left, right = span_within(tensor:len(2), options.xscale, "xlim")
    tensor = tensor[{ { top, bottom }, { left, right }, { 1, 3 } }]
    local survey, rows, columns = samples.survey(tensor), tensor:len(1), tensor:len(2)
    local scale = value_scale(tensor, survey, options.range)
    local image = { rows = rows, columns = columns }
    image.scale = channels == 1 and survey.count > 0 and scale or nil
    function image.sample(row_count, column_count)
        local down = tn.tensor(spread_indices(rows, row_count), "int64"):reshape(-1, 1)
        local across = tn.tensor(spread_indices(columns, column_count), "int64")
        local grid = tensor[{ down, across }]:astype("float64"):totable()
        for _, row in ipairs(grid) do
            for column, cell in ipairs(row) do
                row[column] = pixel_of(cell, scale)
            end
        end
        return grid
    end
    return {
        x = Axis.new(left - 0.5, right + 0.5, true),
        y = Axis.new(bottom + 0.5, top - 0.5, true),
        image = image,
        total = tensor.size,
        missing = survey.nan + survey.inf,
    }
end
