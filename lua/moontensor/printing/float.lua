-- C's %g, with the same text on every Lua and in every locale.
local abs, huge, tonumber = math.abs, math.huge, tonumber
local format, gsub, match, rep, sub =
    string.format, string.gsub, string.match, string.rep, string.sub

---@param magnitude number
---@param count integer
---@return string digits
---@return integer exponent of the first digit
local function scientific(magnitude, count)
    local mantissa, exponent = match(format(format("%%.%de", count - 1), magnitude), "^(.*)e(.*)$")
    return (gsub(mantissa, "[^0-9]", "")), tonumber(exponent) --[[@as integer]]
end

---Rounds a tie to even, as C does. LuaJIT would round it up.
---@param magnitude number
---@param count integer
---@return string digits
---@return integer exponent
local function significant_digits(magnitude, count)
    local digits, exponent = scientific(magnitude, 60)
    if match(digits, "^[02468]50*$", count) then
        return sub(digits, 1, count), exponent
    end
    return scientific(magnitude, count)
end

---@param digits string
---@param whole integer how many of them come before the point
---@return string
local function with_point(digits, whole)
    local fraction = gsub(sub(digits, whole + 1), "0+$", "")
    return sub(digits, 1, whole) .. (fraction == "" and "" or "." .. fraction)
end

---@param value number
---@param precision integer significant digits
---@return string
return function(value, precision)
    if value ~= value then
        return "nan"
    end
    local sign = (value < 0 or 1 / value < 0) and "-" or ""
    if abs(value) == huge then
        return sign .. "inf"
    end
    local digits, exponent = significant_digits(abs(value), precision)
    if exponent < -4 or exponent >= precision then
        return sign .. with_point(digits, 1) .. format("e%+03d", exponent)
    elseif exponent < 0 then
        return sign .. with_point(rep("0", -exponent) .. digits, 1)
    end
    return sign .. with_point(digits, exponent + 1)
end
