-- Pictures as (height, width, channels). A file's first bytes choose its format, not its name.
local check = require("moontensor.support.check")
local jpeg = require("moontensor.formats.jpeg")
local png = require("moontensor.formats.png")
local tensors = require("moontensor.formats.tensors")
local internal = require("moontensor.core").internal

local error, ipairs = error, ipairs
local find, max, min, sub = string.find, math.max, math.min, string.sub

---@class moontensor.PictureHeader
---@field height integer as stored, before any turn
---@field width integer
---@field channels integer of the result
---@field dtype string
---@field least_size number bytes that a file needs for so many pixels
---@field orientation? integer EXIF's
---@field is_ink? boolean whether it decodes to CMYK

---@class moontensor.PictureFormat
---@field MAGIC string
---@field LONGEST_SIDE number
---@field read_header? fun(source: moontensor.Source): moontensor.PictureHeader
---@field decode? fun(source: moontensor.Source, header: moontensor.PictureHeader): any
---@field encoder? fun(x: any, options: table): fun(pixels: any): any checks, then gives the bytes

local DEFAULT_MAX_PIXELS = 2 ^ 28

-- For each of EXIF's orientations: whether rows become columns, and the axes to reverse after that.
local TURNS = {
    {},
    { 2 },
    { 1, 2 },
    { 1 },
    { transposes = true },
    { 2, transposes = true },
    { 1, 2, transposes = true },
    { 1, transposes = true },
}

-- What else is often saved under the names of these.
local OTHER_FORMATS = {
    { "^RIFF....WEBP", "WebP" },
    { "^....ftypavi", "AVIF" },
    { "^....ftyp", "HEIF" },
    { "^GIF8", "GIF" },
    { "^BM", "BMP" },
    { "^II%*", "TIFF" },
    { "^MM.%*", "TIFF" },
    { "^%s*<", "HTML or SVG" },
}

local picture = {
    read_options = { channels = true, max_pixels = true },
    write_options = { quality = true },
}

---@param source moontensor.Source
---@return moontensor.PictureFormat
local function format_of(source)
    local start = source:text(0, min(source.size, 16), "the header")
    for _, format in ipairs({ png, jpeg }) do
        if sub(start, 1, #format.MAGIC) == format.MAGIC then
            return format
        end
    end
    for _, other in ipairs(OTHER_FORMATS) do
        if find(start, other[1]) then
            check.fail("it does not begin like PNG or JPEG, but like %s", other[2])
        end
    end
    error(source.size == 0 and "it is empty" or "it does not begin like PNG or JPEG", 0)
end

---@param source moontensor.Source
---@return moontensor.PictureHeader, moontensor.PictureFormat
local function read_header(source)
    local format = format_of(source)
    local header = format.read_header(source)
    local height, width = header.height, header.width
    if min(height, width) == 0 or max(height, width) > format.LONGEST_SIDE then
        check.fail("the picture is damaged (it claims %.0f rows of %.0f pixels)", height, width)
    end
    return header, format
end

---@param source moontensor.Source
---@param header moontensor.PictureHeader
---@param max_pixels number
local function check_size(source, header, max_pixels)
    local height, width = header.height, header.width
    if (height + 0.0) * width > max_pixels then
        local message = "%.0f rows of %.0f pixels are more than %.0f; raise max_pixels to load them"
        check.fail(message, height, width, max_pixels)
    elseif source.size < header.least_size then
        local message = "the picture is cut short: %.0f bytes cannot hold %.0f rows of %.0f pixels"
        check.fail(message, source.size, height, width)
    end
end

---@param options table
---@return integer? channels
---@return number max_pixels
local function read_options(options)
    local channels = options.channels ~= nil and check.integer(options.channels, "channels") or nil
    if channels and channels ~= 1 and channels ~= 3 and channels ~= 4 then
        check.expected(channels, "channels", "1, 3 or 4")
    end
    local most = check.number(check.default(options.max_pixels, DEFAULT_MAX_PIXELS), "max_pixels")
    if most < 1 or most ~= most then
        check.expected(most, "max_pixels", "at least 1")
    end
    return channels, most
end

---@param source moontensor.Source
---@param options table
---@return any
function picture.read(source, options)
    local channels, max_pixels = read_options(options)
    local header, format = read_header(source)
    check_size(source, header, max_pixels)
    local stored, turn = format.decode(source, header), TURNS[header.orientation or 1]
    local upright = turn.transposes and stored:permute_dims({ 2, 1, 3 }) or stored
    for _, axis in ipairs(turn) do
        upright = upright:flip(axis)
    end
    channels = channels or header.is_ink and 3 or stored:len(3)
    if turn == TURNS[1] and channels == stored:len(3) and not header.is_ink then
        return stored
    end
    return internal.convert_picture(upright, channels, header.is_ink or false)
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
function picture.inspect(source)
    local header = read_header(source)
    local shape = { header.height, header.width, header.channels }
    if TURNS[header.orientation or 1].transposes then
        shape[1], shape[2] = shape[2], shape[1]
    end
    return { tensors.describe(header.dtype, shape) }
end

---@param dtype string
local function check_dtype(dtype)
    if dtype == "uint8" or dtype == "uint16" then
        return
    end
    local advice = 'for values from 0 to 255, convert with x:clip(0, 255):astype("uint8")'
    if find(dtype, "float") then
        advice = 'for values from 0 to 1, convert with (x:clip(0, 1) * 255):round():astype("uint8")'
    elseif dtype == "bool" then
        advice = 'convert with x:astype("uint8") * 255'
    elseif find(dtype, "^complex") then
        advice = "take abs, scale it to 255, and convert with astype"
    end
    check.fail("a picture must be uint8 or uint16, got %s; %s", dtype, advice)
end

---@param x any
---@param longest number
local function check_shape(x, longest)
    local shape = x.shape
    local text = tensors.join_lengths(shape, ", ")
    if x.ndim < 2 or x.ndim > 3 or (shape[3] or 1) > 4 then
        check.fail(
            "a picture must be (height, width) or (height, width, 1 to 4 channels), got (%s)%s",
            text,
            x.ndim == 3
                    and shape[1] <= 4
                    and "; put the channels last with x:permute_dims({2, 3, 1})"
                or ""
        )
    elseif x.size == 0 or max(shape[1], shape[2]) > longest then
        check.fail("this format holds from 1 to %.0f rows and columns, got (%s)", longest, text)
    end
end

---@param x any
---@param options table
---@param name string
---@return fun(write: moontensor.Writer)
function picture.prepare(x, options, name)
    local format = name == "png" and png or jpeg
    x = tensors.operand(x, "x")
    check_shape(x, format.LONGEST_SIDE)
    check_dtype(x.dtype)
    x = x.is_exclusive and x:copy() or x
    x = x.ndim == 2 and x:expand_dims(3) or x
    local encode = format.encoder(x, options)
    local bytes = encode(x:contiguous())
    return function(write)
        write(bytes)
    end
end

return picture
