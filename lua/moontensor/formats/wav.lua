-- WAV's chunks up to the samples. libsndfile would take a file that is cut short for a shorter one.
--
-- A recorder that writes to a pipe, or is killed, cannot go back to fill in the length. It leaves 0
-- there, or a number near 2^31 or 2^32, and then the samples are all the rest of the file.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local tensors = require("moontensor.formats.tensors")
local poll = require("moontensor.core").internal.poll

local abs, floor, min = math.abs, math.floor, math.min
local find, reverse, sub = string.find, string.reverse, string.sub

local FLOAT_TAG, GSM_TAG, MP3_TAG = 3, 0x31, 0x55
local LONGEST = 2 ^ 32 - 1
local SLACK = 2 ^ 17 -- by which a recorder's stand-in may differ from a power of two

local wav = {}

---@class moontensor.WavData
---@field offset integer of the samples
---@field length integer as declared
---@field length_at integer
---@field length_width integer
---@field tag? integer

---@param source moontensor.Source
---@param start integer
---@param read fun(text: string, offset: integer, width: integer): integer
---@return moontensor.WavData
local function find_data(source, start, read)
    local is_wide, at, data = source:text(start, 4, "the header") == "RF64", start + 12, {}
    while true do
        local chunk = source:text(at, 8, "the header")
        local kind, length = sub(chunk, 1, 4), read(chunk, 4, 4)
        if kind == "fmt " and not data.tag then
            data.tag = read(source:text(at + 8, 2, "the header"), 0, 2)
        elseif kind == "ds64" and is_wide then
            data.length = read(source:text(at + 16, 8, "the header"), 0, 8)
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

---Whether the file ends at `at`, or goes on with a whole chunk, as it does after its last sample.
---@param source moontensor.Source
---@param at number
---@param read function
---@return boolean
local function is_boundary(source, at, read)
    if at + 8 > source.size then
        return at == source.size
    end
    local chunk = source:text(at, 8, "a chunk")
    return find(chunk, "^[ -~][ -~][ -~][ -~]") ~= nil and at + 8 + read(chunk, 4, 4) <= source.size
end

---@param data moontensor.WavData
---@return boolean
local function may_stand_in(data)
    local length = data.length + 0.0
    if data.length_width == 8 then
        return length == 0 or length >= 2 ^ 62
    end
    return length == 0 or length > 2 ^ 32 - SLACK or abs(length - 2 ^ 31) < SLACK
end

---@param source moontensor.Source
---@param start integer
---@return moontensor.SoundPlace place
---@return integer? offset of the MP3 frames, if that is what it holds
function wav.locate(source, start)
    local is_big_endian = source:text(start, 4, "the header") == "RIFX"
    local read = is_big_endian and binary.read_big or binary.read
    local data = find_data(source, start, read)
    local length, rest = data.length, source.size - data.offset
    if
        may_stand_in(data)
        and (length > rest or not is_boundary(source, data.offset + length, read))
    then
        length = rest
    end
    source:need(data.offset, length, "the sound")
    if rest > LONGEST and data.length_width == 4 then
        check.fail("it has more than the 4 GiB that its header can count; convert it to RF64")
    end
    -- libsndfile rounds an odd length up, and would make a block of noise from the extra byte.
    local shown = data.tag == GSM_TAG and length - length % 2 or length
    local patch = binary.pack(data.length_width, shown)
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
