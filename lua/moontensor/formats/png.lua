-- PNG's chunks, as far as they say what the picture is. libpng does the rest.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local exif = require("moontensor.formats.exif")
local internal = require("moontensor.core").internal

local byte, min, sub = string.byte, math.min, string.sub

local SAMPLES = { [0] = 1, [2] = 3, [3] = 1, [4] = 2, [6] = 4 } -- in a pixel, by colour type
local PALETTE = 3
local BEST_DEFLATION = 1032

---@type moontensor.PictureFormat
local png = { MAGIC = "\137PNG\r\n\26\n", LONGEST_SIDE = 2 ^ 31 - 1 }

---@param source moontensor.Source
---@return moontensor.PictureHeader
local function read_first_chunk(source)
    local text = source:text(#png.MAGIC, 21, "the header")
    local height, width = binary.read_big(text, 12, 4), binary.read_big(text, 8, 4)
    local depth, colour = byte(text, 17, 18)
    if sub(text, 1, 8) == "\0\0\0\4CgBI" then
        check.fail("it is Apple's variant of PNG, which libpng does not read")
    elseif sub(text, 1, 8) ~= "\0\0\0\13IHDR" or not SAMPLES[colour] then
        check.fail("the picture is damaged (its header is not valid)")
    end
    return {
        height = height,
        width = width,
        channels = colour == PALETTE and 3 or SAMPLES[colour],
        dtype = depth == 16 and "uint16" or "uint8",
        least_size = height / 8 * width * SAMPLES[colour] * depth / BEST_DEFLATION,
    }
end

function png.read_header(source)
    local header, at = read_first_chunk(source), #png.MAGIC
    repeat
        local start = source:text(at, 8, "a chunk")
        local length, kind = binary.read_big(start, 0, 4), sub(start, 5)
        source:need(at, length + 12, "a chunk")
        if kind == "tRNS" and header.channels % 2 == 1 then
            header.channels = header.channels + 1
        elseif kind == "eXIf" and not header.orientation then
            local text = source:text(at + 8, min(length, exif.MOST_BYTES), "a chunk")
            header.orientation = exif.orientation(text)
        end
        at = at + length + 12
        internal.poll(1000)
    until kind == "IEND"
    return header
end

function png.decode(source, header)
    return internal.decode_png(source.handle, 0, source.size, header.height, header.width)
end

function png.encoder(_, options)
    if options.quality ~= nil then
        check.fail("the option quality does not apply to the format png, which loses nothing")
    end
    return internal.encode_png
end

return png
