-- The text of a tensor. It reads single elements and makes no view, so exclusive tensors print too.
local fixed_text = require("moontensor.printing.fixed")
local float_text = require("moontensor.printing.float")

local attempt = require("moontensor.core").internal.attempt
local error, ipairs, tostring = error, ipairs, tostring
local concat, unpack = table.concat, table.unpack or unpack
local format, match, rep = string.format, string.match, string.rep
local abs, floor, max, min = math.abs, math.floor, math.max, math.min

local OPENING = "tensor("
local EDGE = 3 -- elements at each end of an elided axis
local MOST_WHEN_ELIDED = (2 * EDGE) ^ 3
local MOST_IN_FULL = 2 ^ 20 -- whatever the threshold, since a broadcast can be any size
local GAP = 0 -- among an axis's indices, stands for those left out

-- Lua's whole numbers make float tensors, so counts and ids are shown in full up to these sizes.
local MOST_WHOLE = { float32 = 2 ^ 24, float64 = 2 ^ 53 }
local ALL_DIGITS = 17

---@param tensor any
---@param options moontensor.PrintOptions
---@return fun(...: integer): string
local function element_reader(tensor, options)
    local dtype, decimals = tensor.dtype, options.decimals
    local write, digits = decimals and fixed_text or float_text, decimals or options.precision
    return function(...)
        if match(dtype, "int") then
            return tensor:get_string(...)
        end
        local value = tensor:get(...)
        if dtype == "bool" then
            return tostring(value)
        elseif not match(dtype, "complex") then
            local is_count = value == floor(value) and abs(value) <= (MOST_WHOLE[dtype] or 0)
            return write(value, is_count and not decimals and ALL_DIGITS or digits)
        end
        local real, imaginary = value:item()
        value:free()
        local tail = write(imaginary, digits)
        return write(real, digits) .. (match(tail, "^%-") and "" or "+") .. tail .. "i"
    end
end

---@param lengths number[]
---@return number
local function product(lengths)
    local result = 1.0
    for _, length in ipairs(lengths) do
        result = result * length
    end
    return result
end

---How many entries of each axis to show. With many axes, the outer ones give up theirs first.
---@param shape integer[]
---@param threshold number
---@return integer[]
local function shown_counts(shape, threshold)
    if product(shape) <= min(threshold, MOST_IN_FULL) then
        return shape
    end
    local counts = {}
    for axis, length in ipairs(shape) do
        counts[axis] = min(length, 2 * EDGE)
    end
    for most = 2, 1, -1 do
        for axis = 1, #shape - 2 do
            if product(counts) > MOST_WHEN_ELIDED then
                counts[axis] = min(counts[axis], most)
            end
        end
    end
    return counts
end

---@param length integer
---@param count integer
---@return integer[] indices those after the gap count from the end
local function shown_indices(length, count)
    local tail = count < length and floor(count / 2) or 0
    local indices = {}
    for index = 1, count - tail do
        indices[index] = index
    end
    if count < length then
        indices[#indices + 1] = GAP
    end
    for index = -tail, -1 do
        indices[#indices + 1] = index
    end
    return indices
end

---@class moontensor.PrintGrid
---@field indices integer[][] what is shown of each axis
---@field read fun(...: integer): string
---@field columns integer[] the widest text at each place of the last axis
---@field width number

---The texts of the shown elements, nested as they are. A gap is "...".
---@param grid moontensor.PrintGrid
---@param position integer[]
---@param axis integer
---@return table
local function gather(grid, position, axis)
    local is_last, entries = axis == #grid.indices, {}
    for place, index in ipairs(grid.indices[axis]) do
        position[axis] = index
        if index == GAP then
            entries[place] = "..."
        else
            entries[place] = is_last and grid.read(unpack(position))
                or gather(grid, position, axis + 1)
        end
        if is_last then
            grid.columns[place] = max(grid.columns[place] or 0, #entries[place])
        end
    end
    return entries
end

---@param text string
---@param width integer
---@return string
local function align(text, width)
    return rep(" ", width - #text) .. text
end

---A row that is too long for a line: every cell gets one width, so that its lines align.
---@param cells string[]
---@param grid moontensor.PrintGrid
---@param indent integer
---@return string
local function wrapped_row(cells, grid, indent)
    local widest = 0
    for _, width in ipairs(grid.columns) do
        widest = max(widest, width)
    end
    local parts, column = {}, indent
    for place, cell in ipairs(cells) do
        local separator = place == 1 and "" or ", "
        if place > 1 and column + #separator + widest + #grid.indices + 1 > grid.width then
            separator, column = ",\n" .. rep(" ", indent), indent - 2
        end
        column = column + (place == 1 and 0 or 2) + widest
        parts[place] = separator .. align(cell, widest)
    end
    return concat(parts)
end

---@param cells string[]
---@param grid moontensor.PrintGrid
---@return string
local function row_text(cells, grid)
    local indent, aligned = #OPENING + #grid.indices, {}
    for place, cell in ipairs(cells) do
        aligned[place] = align(cell, grid.columns[place])
    end
    local line = concat(aligned, ", ")
    -- The last row ends with a brace for each axis, and a comma.
    if indent + #line + #grid.indices + 1 <= grid.width then
        return line
    end
    return wrapped_row(cells, grid, indent)
end

---@param entries table
---@param grid moontensor.PrintGrid
---@param axis integer
---@return string
local function block_text(entries, grid, axis)
    if axis == #grid.indices then
        return "{" .. row_text(entries, grid) .. "}"
    end
    local parts = {}
    for place, entry in ipairs(entries) do
        parts[place] = entry == "..." and entry or block_text(entry, grid, axis + 1)
    end
    local line_break = axis == #grid.indices - 1 and ",\n" or ",\n\n"
    return "{" .. concat(parts, line_break .. rep(" ", #OPENING + axis)) .. "}"
end

---@param tensor any
---@param options moontensor.PrintOptions
---@return string
local function elements_text(tensor, options)
    if tensor.is_unsized then
        return "<unsized>"
    elseif tensor.device ~= "cpu" then
        return "<on " .. tensor.device .. ">"
    end
    local shape, read = tensor.shape, element_reader(tensor, options)
    if #shape == 0 then
        return read()
    elseif product(shape) == 0 then
        return "{}"
    end
    local grid = { indices = {}, read = read, columns = {}, width = options.width }
    for axis, count in ipairs(shown_counts(shape, options.threshold)) do
        grid.indices[axis] = shown_indices(shape[axis], count)
    end
    return block_text(gather(grid, {}, 1), grid, 1)
end

---@param tensor any
---@param options moontensor.PrintOptions
---@return string
local function tensor_text(tensor, options)
    local facts = format("shape=%s, dtype=%s", tostring(tensor.shape), tensor.dtype)
    if tensor.layout then
        facts = facts .. ", layout=" .. tensor.layout
    end
    local elements = elements_text(tensor, options)
    local last_line = match(elements, ".*\n(.*)$")
    local overflows = last_line and #last_line + #facts + 3 > options.width
    local separator = overflows and ",\n" .. rep(" ", #OPENING) or ", "
    return OPENING .. elements .. separator .. facts .. ")"
end

---@param tensor any
---@param options moontensor.PrintOptions
---@return string
return function(tensor, options)
    -- Validity is asked afterwards, because a finaliser can free the tensor midway.
    local ok, text = attempt(tensor_text, tensor, options)
    if not tensor.is_valid then
        return OPENING .. "<freed, or its loan has ended>)"
    end
    return ok and text or error(text, 0)
end
