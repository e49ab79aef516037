-- The one thing that we read of a picture's EXIF data: which way up it is.
local binary = require("moontensor.formats.binary")

local sub = string.sub

local READERS = { ["II*\0"] = binary.read, ["MM\0*"] = binary.read_big }
local WIDTHS = { [3] = 2, [4] = 4 } -- of the types SHORT and LONG
local ORIENTATION, ENTRY_SIZE = 0x112, 12

local exif = { MOST_BYTES = 2 ^ 16, PREFIX = "Exif\0\0" }

---Editors leave much broken EXIF beside whole pictures, so what makes no sense counts as upright.
---@param text string a TIFF header and its directories, perhaps after the prefix
---@return integer orientation from 1 to 8
function exif.orientation(text)
    text = sub(text, 1, #exif.PREFIX) == exif.PREFIX and sub(text, #exif.PREFIX + 1) or text
    local read = READERS[sub(text, 1, 4)]
    if not read or #text < 8 or read(text, 4, 4) + 2 > #text then
        return 1
    end
    local directory = read(text, 4, 4)
    for k = 1, read(text, directory, 2) do
        local at = directory + 2 + (k - 1) * ENTRY_SIZE
        if at + ENTRY_SIZE > #text then
            break
        elseif read(text, at, 2) == ORIENTATION then
            local width = WIDTHS[read(text, at + 2, 2)]
            local value = width and read(text, at + 8, width) or 1
            return value >= 1 and value <= 8 and value or 1
        end
    end
    return 1
end

return exif
