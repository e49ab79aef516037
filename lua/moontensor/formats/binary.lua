-- Numbers in strings of bytes. They are little-endian unless named otherwise.
local byte, char, format = string.byte, string.char, string.format
local abs, floor, huge, tonumber = math.abs, math.floor, math.huge, tonumber
local number_type = rawget(math, "type")

local LIMB = 10 ^ 7

local binary = {}

---An unsigned integer. Past 2^53 it rounds, which no file's size does.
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

---@param digits string
---@return integer|string value or else the digits, if this Lua has no such integer
function binary.integer(digits)
    local value = tonumber(digits) --[[@as integer]]
    if number_type then
        return number_type(value) == "integer" and value or digits
    end
    return abs(value) <= 2 ^ 53 and format("%.0f", value) == digits and value or digits
end

---An integer of any length, in two's complement.
---@param text string
---@return integer|string value as `integer` gives it
function binary.signed(text)
    local is_negative, limbs = text ~= "" and byte(text, -1) >= 128, { 0 }
    for at = #text, 1, -1 do
        local carry = byte(text, at)
        if is_negative then
            carry = (at == 1 and 256 or 255) - carry
        end
        for k = 1, #limbs do
            local sum = limbs[k] * 256 + carry
            limbs[k], carry = sum % LIMB, floor(sum / LIMB)
        end
        limbs[#limbs + 1] = carry > 0 and carry or nil
    end
    local digits = format("%s%.0f", is_negative and "-" or "", limbs[#limbs])
    for k = #limbs - 1, 1, -1 do
        digits = digits .. format("%07.0f", limbs[k])
    end
    return binary.integer(digits)
end

---@param text string eight bytes
---@return number
function binary.big_endian_double(text)
    local first, second = byte(text, 1, 2)
    local exponent, fraction = first % 128 * 16 + floor(second / 16), second % 16 + 0.0
    for at = 3, 8 do
        fraction = fraction * 256 + byte(text, at)
    end
    local size = fraction / 2 ^ 52
    if exponent == 2047 then
        size = fraction == 0 and huge or 0 / 0
    else
        size = exponent == 0 and size * 2 ^ -1022 or (1 + size) * 2 ^ (exponent - 1023)
    end
    return first < 128 and size or -size
end

return binary
