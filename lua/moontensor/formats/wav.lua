-- WAV's chunks up to the samples. libsndfile would take a file that is cut short for a shorter one.
--
-- A recorder that writes to a pipe, or is killed, cannot go back to fill in the length. It leaves 0
-- there, or a number near 2^31 or 2^32, and then the samples are all the rest of the file.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local tensors = require("moontensor.formats.tensors")
local poll = require("moontensor.core").internal.poll

local floor, min, reverse, sub = math.floor, math.min, string.reverse, string.sub

local FLOAT_TAG, MP3_TAG = 3, 0x55
local LONGEST = 2 ^ 32 - 1
local SLACK = 2 ^ 17 -- by which a recorder's stand-in may differ from a power of two

local wav = {}

---@class moontensor.WavData
---@field offset integer of the samples
---@field length integer as declared
---@field length_at integer
---@field length_width integer
---@field whole_length integer of the file, as declared
---@field tag? integer

---@param source moontensor.Source
---@param start integer
---@param read fun(text: string, offset: integer, width: integer): integer
---@return moontensor.WavData
local function find_data(source, start, read)
    local head, at = source:text(start, 12, "the header"), start + 12
    local data = { whole_length = start + 8 + read(head, 4, 4) }
    while true do
        local chunk = source:text(at, 8, "the header")
        local kind, length = sub(chunk, 1, 4), read(chunk, 4, 4)
        if kind == "fmt " and not data.tag then
            data.tag = read(source:text(at + 8, 2, "the header"), 0, 2)
        elseif kind == "ds64" and sub(head, 1, 4) == "RF64" then
            local text = source:text(at + 8, 16, "the header")
            data.whole_length, data.length = start + 8.0 + read(text, 0, 8), read(text, 8, 8)
            data.length_at, data.length_width = at + 16, 8
        elseif kind == "data" then
            data.offset, data.length = at + 8, data.length or length
            data.length_at, data.length_width = data.length_at or at + 4, data.length_width or 4
            return data
        end
        at = at + 8 + length + length % 2
        poll(1000)
    end
end

---@param data moontensor.WavData
---@param size integer of the file
---@return boolean
local function is_unfinished(data, size)
    local length, is_wide = data.length, data.length_width == 8
    local is_stand_in = length == 0
        or is_wide and length >= 2 ^ 62
        or not is_wide and (length > 2 ^ 32 - SLACK or (length - 2 ^ 31) ^ 2 < SLACK ^ 2)
    return is_stand_in and not (data.whole_length == size and data.offset + length <= size)
end

---@param source moontensor.Source
---@param start integer
---@return moontensor.SoundPlace place
---@return integer? offset of the MP3 frames, if that is what it holds
function wav.locate(source, start)
    local is_big_endian = source:text(start, 4, "the header") == "RIFX"
    local data = find_data(source, start, is_big_endian and binary.read_big or binary.read)
    local length = is_unfinished(data, source.size) and source.size - data.offset or data.length
    source:need(data.offset, length, "the sound")
    if length > LONGEST and data.length_width == 4 then
        check.fail("it has more than the 4 GiB of samples that WAV can hold; convert it to RF64")
    end
    local patch = binary.pack(data.length_width, length)
    local place = { first = start, last = data.offset + length, patch_at = data.length_at }
    place.patch = is_big_endian and reverse(patch) or patch
    return place, data.tag == MP3_TAG and data.offset or nil
end

---Floats need no library: the file is a header and the elements.
---@param x any (frames, channels) of a float dtype
---@param rate integer
---@return fun(write: moontensor.Writer)
function wav.prepare(x, rate)
    local frames, channels = x:len(1), x:len(2)
    local length, frame_size = 4.0 * frames * channels, 4 * channels
    if length + 50 > LONGEST then
        check.fail("%.0f bytes are more than the 4 GiB that WAV can hold; save FLAC", length)
    end
    local bytes_per_second = floor(min(LONGEST, (rate + 0.0) * frame_size))
    local header = ("RIFF" .. binary.pack(4, length + 50) .. "WAVE")
        .. ("fmt " .. binary.pack(4, 18, 2, FLOAT_TAG, 2, channels, 4, rate))
        .. binary.pack(4, bytes_per_second, 2, frame_size, 2, 32, 2, 0)
        .. ("fact" .. binary.pack(4, 4, 4, frames))
        .. ("data" .. binary.pack(4, length))
    x = x.dtype == "float32" and x or x:astype("float32")
    return function(write)
        write(header)
        tensors.write(x, write)
    end
end

return wav
