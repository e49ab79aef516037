-- Unsigned integers in strings, little-endian unless named otherwise.
-- Past 2^53 they round, which no file's size does.
local byte, char, floor = string.byte, string.char, math.floor

local binary = {}

---@param text string
---@param offset integer from 0
---@param width integer
---@return integer
function binary.read(text, offset, width)
    local value = 0.0
    for at = offset + width, offset + 1, -1 do
        value = value * 256 + byte(text, at)
    end
    return floor(value)
end

---@param text string
---@param offset integer from 0
---@param width integer
---@return integer
function binary.read_big(text, offset, width)
    local value = 0.0
    for at = offset + 1, offset + width do
        value = value * 256 + byte(text, at)
    end
    return floor(value)
end

---Joins pairs of a width and a value.
---@param width integer
---@param value number
---@param ... number
---@return string
function binary.pack(width, value, ...)
    local text = ""
    for _ = 1, width do
        text, value = text .. char(floor(value % 256)), floor(value / 256)
    end
    return ... and text .. binary.pack(...) or text
end

return binary
