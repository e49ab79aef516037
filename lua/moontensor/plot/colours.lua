-- Colours, as 0xRRGGBB.
local floor, format, min = math.floor, string.format, math.min

local SERIES = { 0x2A7FD4, 0xE8771A, 0x2FA05A, 0xD6405C, 0x9467D0, 0x17A8B0, 0xB8960C, 0x8A8A8A }
-- Lightness rises all the way, so the scale also reads in grey.
local SCALE = { 0x201050, 0x34509C, 0x1E948C, 0x78C850, 0xFAEB46 }

local colours = { MISSING = 0xE0409A }

---@param colour integer
---@return integer red
---@return integer green
---@return integer blue
function colours.split(colour)
    return floor(colour / 65536), floor(colour / 256) % 256, colour % 256
end

---@param red number from 0 to 255, as are the others
---@param green number
---@param blue number
---@return integer
function colours.join(red, green, blue)
    return floor(red + 0.5) * 65536 + floor(green + 0.5) * 256 + floor(blue + 0.5)
end

---@param number integer
---@return integer
function colours.of_series(number)
    return SERIES[(number - 1) % #SERIES + 1]
end

---@param level number from 0 to 1
---@return integer
function colours.of_level(level)
    local stop = min(floor(level * (#SCALE - 1)), #SCALE - 2)
    local share = level * (#SCALE - 1) - stop
    local r1, g1, b1 = colours.split(SCALE[stop + 1])
    local r2, g2, b2 = colours.split(SCALE[stop + 2])
    return colours.join(r1 + (r2 - r1) * share, g1 + (g2 - g1) * share, b1 + (b2 - b1) * share)
end

---@param channel integer
---@return integer step the nearest of 0, 95, 135, 175, 215 and 255
local function cube_step(channel)
    return channel < 48 and 0 or channel < 115 and 1 or floor((channel - 35) / 40)
end

---The end of the terminal's code that selects a colour.
---@param colour integer
---@param depth 8|24 bits
---@return string
function colours.code(colour, depth)
    local red, green, blue = colours.split(colour)
    if depth == 24 then
        return format("2;%d;%d;%d", red, green, blue)
    end
    return format("5;%d", 16 + 36 * cube_step(red) + 6 * cube_step(green) + cube_step(blue))
end

return colours
