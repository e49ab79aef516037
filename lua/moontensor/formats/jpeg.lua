-- JPEG's segments up to the first scan, which say what the picture is. TurboJPEG does the rest.
--
-- Its warnings are our errors, since they are how it reports missing pixels, and it shows only the
-- first. So the harmless oddities that cameras leave in a header are mended before it sees them.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local exif = require("moontensor.formats.exif")
local core = require("moontensor.core")

local internal, tn = core.internal, core.module
local ipairs = ipairs
local ceil, floor, max, min = math.ceil, math.floor, math.max, math.min
local byte, find, rep, sub = string.byte, string.find, string.rep, string.sub

local END_OF_PICTURE, SCAN, JFIF, EXIF = 0xD9, 0xDA, 0xE0, 0xE1
local FRAMES = {
    [0xC0] = {},
    [0xC1] = {},
    [0xC2] = { is_progressive = true },
    [0xC9] = { is_arithmetic = true },
    [0xCA] = { is_arithmetic = true, is_progressive = true },
}
local LOSSLESS_FRAME = 0xC3
local WINDOW = 4096
local MOST_PIXELS_PER_BYTE = 1024 -- Huffman codes take a bit for each block at the least
local DEFAULT_QUALITY = 90

---@class moontensor.JpegHeader: moontensor.PictureHeader
---@field repairs { at: integer, bytes: string }[]
---@field components integer
---@field is_progressive? boolean
---@field workspace number bytes for all the coefficients, or 0 if one scan has them all

---@type moontensor.PictureFormat
local jpeg = { MAGIC = "\255\216\255", LONGEST_SIDE = 65500 }

---@param fault string
local function damaged(fault)
    check.fail("the picture is damaged (%s)", fault)
end

---@param header moontensor.JpegHeader
---@param at integer
---@param bytes string
local function repair(header, at, bytes)
    header.repairs[#header.repairs + 1] = { at = at, bytes = bytes }
end

---Finds the next marker that has a length. Stray bytes before it become lawful padding.
---@param source moontensor.Source
---@param header moontensor.JpegHeader
---@param at integer
---@return integer marker
---@return integer at where its length is
local function next_marker(source, header, at)
    while true do
        local text = source:text(at, max(2, min(WINDOW, source.size - at)), "the header")
        local found = find(text, "\255[\2-\207\216-\254]")
        local skipped = (found or #text) - 1
        if skipped > 0 then
            repair(header, at, rep("\255", skipped))
        end
        at = at + skipped
        internal.poll(WINDOW)
        if found then
            return byte(text, found + 1), at + 2
        end
    end
end

---@param text string a frame's segment
---@return number samples for each pixel, once colour is subsampled
local function density_of(text)
    local total, across, down = 0, 1, 1
    for at = 8, #text, 3 do
        local columns, rows = floor(byte(text, at) / 16), byte(text, at) % 16
        total, across, down = total + columns * rows, max(across, columns), max(down, rows)
    end
    return total / (across * down)
end

---@param header moontensor.JpegHeader
---@param text string
---@param frame table
local function read_frame(header, text, frame)
    local precision, components = byte(text, 1), byte(text, 6)
    if header.height or not components or #text ~= 6 + 3 * components then
        damaged("its header is not valid")
    elseif precision ~= 8 then
        check.fail("JPEG with %d bits to a sample is not supported; 8 are", precision)
    elseif components ~= 1 and components ~= 3 and components ~= 4 then
        check.fail("JPEG with %d components is not supported; 1, 3 and 4 are", components)
    end
    header.height, header.width = binary.read_big(text, 1, 2), binary.read_big(text, 3, 2)
    header.components, header.channels = components, min(components, 3)
    header.is_ink, header.is_progressive = components == 4, frame.is_progressive
    header.workspace = ceil(2 * density_of(text) * header.height * header.width)
    header.least_size = frame.is_arithmetic and 0
        or header.height / MOST_PIXELS_PER_BYTE * header.width
end

---@param header moontensor.JpegHeader
---@param text string
---@param at integer
local function read_scan(header, text, at)
    if not header.height or #text < 6 then
        damaged("its header is not valid")
    elseif not header.is_progressive then
        repair(header, at + #text - 3, "\0\63\0") -- fields that only progressive scans use
        header.workspace = byte(text) == header.components and 0 or header.workspace
    end
end

function jpeg.read_header(source)
    local header, at = { dtype = "uint8", repairs = {} }, 2
    repeat
        local marker
        marker, at = next_marker(source, header, at)
        if marker == END_OF_PICTURE then
            damaged("it ends before any pixels")
        elseif marker == LOSSLESS_FRAME then
            check.fail("lossless JPEG is not supported")
        end
        local length = max(2, binary.read_big(source:text(at, 2, "the header"), 0, 2))
        local text = source:text(at + 2, length - 2, "the header")
        if FRAMES[marker] then
            read_frame(header, text, FRAMES[marker])
        elseif marker == SCAN then
            read_scan(header, text, at + 2)
        elseif marker == JFIF and sub(text, 1, 5) == "JFIF\0" and #text > 5 then
            repair(header, at + 7, "\1") -- the version
        elseif marker == EXIF and sub(text, 1, #exif.PREFIX) == exif.PREFIX then
            header.orientation = header.orientation or exif.orientation(text)
        end
        at = at + length
    until marker == SCAN
    return header
end

function jpeg.decode(source, header)
    ---@cast header moontensor.JpegHeader
    local bytes = source:bytes(0, source.size, "the picture")
    for _, mend in ipairs(header.repairs) do
        local place = bytes:slice(1, mend.at + 1, mend.at + #mend.bytes)
        place:copy_(tn.frombytes(mend.bytes, { dtype = "uint8" }))
    end
    local height, width = header.height, header.width
    local pixels = internal.decode_jpeg(bytes, height, width, header.components, header.workspace)
    bytes:free()
    return pixels
end

function jpeg.encoder(x, options)
    local quality = check.integer(check.default(options.quality, DEFAULT_QUALITY), "quality")
    if quality < 1 or quality > 100 then
        check.expected(quality, "quality", "from 1 to 100")
    elseif x.dtype ~= "uint8" then
        check.fail(
            'JPEG holds uint8; save a PNG, or convert with (x / 257):round():astype("uint8")'
        )
    elseif x:len(3) % 2 == 0 then
        check.fail("JPEG has no alpha; save a PNG, or drop it with x:slice(3, 1, %d)", x:len(3) - 1)
    end
    return function(pixels)
        return internal.encode_jpeg(pixels, quality)
    end
end

return jpeg
