-- Sound as (frames, channels) and a rate. A file's first bytes choose its format, not its name.
local check = require("moontensor.support.check")
local mp3 = require("moontensor.formats.mp3")
local ogg = require("moontensor.formats.ogg")
local tensors = require("moontensor.formats.tensors")
local wav = require("moontensor.formats.wav")
local internal = require("moontensor.core").internal

local find, min = string.find, math.min

---The part of a file that a library is to decode.
---@class moontensor.SoundPlace
---@field first integer
---@field last integer one past its end
---@field patch? string bytes that it must see in place of the file's
---@field patch_at? integer
---@field frames? integer only for a moontensor.MpegPlace

local LIMITS = {
    wav = { name = "WAV", channels = 1024, rate = 2 ^ 31 - 1 },
    flac = { name = "FLAC", channels = 8, rate = 655350 },
}

local sound = { read_options = {}, write_options = { rate = true } }

---@param source moontensor.Source
---@return moontensor.SoundPlace
local function locate(source)
    local first, last = mp3.skip_tags(source, 0, source.size), source.size
    source:need(0, first, "a tag")
    local start = source:text(first, min(12, last - first), "the header")
    if find(start, "^fLaC") then
        return { first = first, last = last }
    elseif find(start, "^OggS") then
        return ogg.locate(source, first)
    elseif find(start, "^....ftyp") then
        check.fail("it does not begin like WAV, FLAC, Ogg or MP3, but like MP4 or M4A")
    elseif find(start, "^RIF[FX]....WAVE") or find(start, "^RF64....WAVE") then
        local place, mp3_offset = wav.locate(source, first)
        if not mp3_offset then
            return place
        end
        first, last = mp3_offset, place.last
    end
    return mp3.locate(source, first, last)
        or check.fail(last == 0 and "it is empty" or "it does not begin like WAV, FLAC, Ogg or MP3")
end

---@param action function one of libsndfile's
---@param source moontensor.Source
---@param place moontensor.SoundPlace
---@return any ...
local function run(action, source, place)
    local first = place.first
    local patch_offset = (place.patch_at or first) - first
    return action(source.handle, first, place.last - first, patch_offset, place.patch or "")
end

---@param source moontensor.Source
---@return any samples
---@return integer rate
function sound.read(source)
    local place = locate(source)
    if not place.frames then
        return run(internal.decode_sound, source, place)
    end
    ---@cast place moontensor.MpegPlace
    local first, size, frames = place.first, place.last - place.first, place.frames
    return internal.decode_mpeg(source.handle, first, size, place.skipped, frames, place.channels),
        place.rate
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
---@return table metadata
function sound.inspect(source)
    local place = locate(source) --[[@as moontensor.MpegPlace]]
    local frames, channels, rate = place.frames, place.channels, place.rate
    if not frames then
        frames, channels, rate = run(internal.inspect_sound, source, place)
    end
    return { tensors.describe("float32", { frames, channels }) }, { rate = rate }
end

---@param x any
---@param limits table
local function check_samples(x, limits)
    local shape = x.shape
    local text, channels = tensors.join_lengths(shape, ", "), shape[2] or 1
    if not find(x.dtype, "float") then
        local advice = x.dtype == "int16" and "; convert with x / 32768" or "; convert with astype"
        check.fail("sound must be floats with full scale at 1, got %s%s", x.dtype, advice)
    elseif x.ndim < 1 or x.ndim > 2 then
        check.fail("sound must be (frames) or (frames, channels), got (%s)", text)
    elseif channels < 1 or channels > limits.channels then
        local advice = shape[1] < channels and "; put the frames first with x:permute_dims({2, 1})"
            or ""
        local message = "%s holds from 1 to %d channels, got (%s)%s"
        check.fail(message, limits.name, limits.channels, text, advice)
    end
end

---@param options table
---@param limits table
---@return integer
local function rate_of(options, limits)
    if options.rate == nil then
        check.fail("sound needs the option rate, in frames per second, such as {rate = 44100}")
    end
    local rate = check.integer(options.rate, "rate")
    if rate < 1 or rate > limits.rate then
        check.fail("%s holds a rate from 1 to %.0f, got %.0f", limits.name, limits.rate, rate)
    elseif limits == LIMITS.flac and rate > 65535 and rate % 10 ~= 0 then
        check.fail("FLAC holds a rate above 65535 only if it is a multiple of 10, got %.0f", rate)
    end
    return rate
end

---@param x any
---@param options table
---@param name string
---@return fun(write: moontensor.Writer)
function sound.prepare(x, options, name)
    x = tensors.operand(x, "x")
    check_samples(x, LIMITS[name])
    local rate = rate_of(options, LIMITS[name])
    x = x.is_exclusive and x:copy() or x
    x = x.ndim == 1 and x:expand_dims(2) or x
    if name == "wav" then
        return wav.prepare(x, rate)
    elseif x.size == 0 then
        check.fail("FLAC needs at least one frame; WAV can hold none")
    end
    local floats = x.dtype == "float32" and x or x:astype("float32")
    local bytes = internal.encode_flac(floats:contiguous(), rate)
    return function(write)
        write(bytes)
    end
end

return sound
