-- C's %f, with the same text on every Lua and in every locale.
local float_text = require("moontensor.printing.float")

local format, gsub, match = string.format, string.gsub, string.match

local LARGEST = 1e16 -- from here on a float has no fraction, and its last digits mean nothing

---@param magnitude number
---@param decimals integer
---@return string
local function digits(magnitude, decimals)
    return (gsub(format(format("%%.%df", decimals), magnitude), "[^0-9]+", "."))
end

---@param value number
---@param decimals integer
---@return string
return function(value, decimals)
    local magnitude = math.abs(value * 1.0)
    if magnitude ~= magnitude or magnitude >= LARGEST then
        return float_text(value, decimals + 1)
    end
    -- A tie goes to the even digit, as in C. LuaJIT would round it up.
    local is_tie = magnitude * 2 ^ (decimals + 1) % 2 == 1
    local even = is_tie and match(digits(magnitude, decimals + 1), "^(.*[02468])%.?5$")
    return ((value < 0 or 1 / value < 0) and "-" or "") .. (even or digits(magnitude, decimals))
end
