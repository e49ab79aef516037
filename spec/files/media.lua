-- Picture and sound files put together from their specifications, with no library.
local little = require("spec.files.support").little_endian
local internal = require("moontensor.core").internal

local media = {}

local function big(value, width)
    return little(value, width):reverse()
end

-- `text` with `bytes` written over it from `at` on.
function media.overwrite(text, at, bytes)
    return text:sub(1, at - 1) .. bytes .. text:sub(at + #bytes)
end

-- A TIFF directory with a camera's make and then the orientation.
function media.exif(orientation, is_big_endian)
    local number = is_big_endian and big or little
    local function entry(tag, kind, value)
        return number(tag, 2) .. number(kind, 2) .. number(1, 4) .. number(value, 2) .. "\0\0"
    end
    return (is_big_endian and "MM\0*" or "II*\0")
        .. (number(8, 4) .. number(2, 2))
        .. (entry(0x10F, 2, 0) .. entry(0x112, 3, orientation) .. number(0, 4))
end

function media.png_chunk(kind, data)
    return big(#data, 4) .. kind .. data .. big(internal.crc32(kind .. data, 0), 4)
end

-- `rows` has each row's bytes, unfiltered. `chunks` go before them.
function media.png(height, width, depth, colour, rows, chunks)
    local data, low, high = "\0" .. table.concat(rows, "\0"), 1, 0
    for k = 1, #data do
        low = (low + data:byte(k)) % 65521
        high = (high + low) % 65521
    end
    local stored = "\120\1\1" .. little(#data, 2) .. little(65535 - #data, 2) .. data
    local header = big(width, 4) .. big(height, 4) .. string.char(depth, colour, 0, 0, 0)
    return "\137PNG\r\n\26\n"
        .. (media.png_chunk("IHDR", header) .. (chunks or ""))
        .. media.png_chunk("IDAT", stored .. big(high, 2) .. big(low, 2))
        .. media.png_chunk("IEND", "")
end

function media.jpeg_segment(marker, data)
    return "\255" .. string.char(marker) .. big(#data + 2, 2) .. data
end

-- A grey of 128, up to 16 pixels on a side. Each block is two bits: no change, and its end.
function media.jpeg(height, width, segments)
    local segment, one_code = media.jpeg_segment, "\1" .. ("\0"):rep(16)
    local blocks = math.ceil(height / 8) * math.ceil(width / 8)
    return "\255\216"
        .. (segments or "")
        .. segment(0xDB, "\0" .. ("\1"):rep(64))
        .. segment(0xC0, "\8" .. big(height, 2) .. big(width, 2) .. "\1\1\17\0")
        .. segment(0xC4, "\0" .. one_code .. "\16" .. one_code)
        .. segment(0xDA, "\1\1\0\0\63\0")
        .. little(2 ^ math.max(0, 8 - 2 * blocks) - 1, 1)
        .. "\255\217"
end

-- Mono at 8000 Hz in 16 bits. The two lengths are the true ones unless given.
function media.wav(data, length, whole_length, tag)
    local format = little(tag or 1, 2)
        .. "\1\0"
        .. little(8000, 4)
        .. little(16000, 4)
        .. "\2\0\16\0"
    return ("RIFF" .. little(whole_length or 36 + #data, 4) .. "WAVE")
        .. ("fmt \16\0\0\0" .. format)
        .. ("data" .. little(length or #data, 4) .. data)
end

-- 576 silent samples of MPEG 2.5 layer 3: mono at 8000 Hz, and 72 bytes for each 8 kbit/s.
function media.mp3_frame(speed)
    speed = speed or 1
    return "\255\227" .. string.char(16 * speed + 8) .. "\192" .. ("\0"):rep(72 * speed - 4)
end

-- The frame in which LAME counts the others, and the samples that it added.
function media.mp3_summary(count, delay, padding)
    local tag = "LAME3.100" .. ("\0"):rep(12) .. big(delay * 4096 + padding, 3)
    return media.overwrite(media.mp3_frame(), 14, "Xing\0\0\0\1" .. big(count, 4) .. tag)
end

function media.id3(size)
    return "ID3\3\0\0\0\0\0" .. string.char(size) .. ("\0"):rep(size)
end

return media
