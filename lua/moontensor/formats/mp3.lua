-- MPEG audio has no header, only frames that each give their own size. Walking them tells the exact
-- length without decoding, and shows a gap or a cut that a decoder would pass over.
--
-- Most encoders begin with a silent frame that counts the others, and says how many samples they
-- added at each end. Those are dropped, so that a recording comes back at its own length.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local poll = require("moontensor.core").internal.poll

local floor, max, min = math.floor, math.max, math.min
local byte, find, sub = string.byte, string.find, string.sub

-- In kbit/s, by layer.
local BIT_RATES_OF_MPEG_1 = {
    { 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448 },
    { 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384 },
    { 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 },
}
local LOW_BIT_RATES = { 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 }
local BIT_RATES_OF_MPEG_2 = {
    { 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256 },
    LOW_BIT_RATES,
    LOW_BIT_RATES,
}
local RATES = {
    [3] = { 44100, 48000, 32000 },
    [2] = { 22050, 24000, 16000 },
    [0] = { 11025, 12000, 8000 },
}
local XING_FIELD_SIZES = { 4, 4, 100, 4 }
local DECODER_DELAY = 529
local CONVINCING_RUN = 4 -- frames in a row, which other bytes do not resemble by chance
local WINDOW = 2 ^ 16

---@class moontensor.MpegFrame
---@field size integer
---@field samples integer
---@field rate integer
---@field channels integer
---@field side_size? integer of what comes before the data in layer 3

---@class moontensor.MpegPlace: moontensor.SoundPlace
---@field skipped integer
---@field frames integer of sound, not of MPEG
---@field channels integer
---@field rate integer

local mp3 = {}

---@param value integer
---@param lowest integer
---@param count integer
---@return integer
local function bits(value, lowest, count)
    return floor(value / 2 ^ lowest) % floor(2 ^ count)
end

---@param text string
---@param at integer from 1
---@return moontensor.MpegFrame?
local function parse_frame(text, at)
    local sync, kind, speed, mode = byte(text, at, at + 3)
    if not mode or sync ~= 255 or kind < 224 then
        return nil
    end
    local version, layer = bits(kind, 3, 2), 4 - bits(kind, 1, 2)
    local bit_rates = (version == 3 and BIT_RATES_OF_MPEG_1 or BIT_RATES_OF_MPEG_2)[layer]
    local bit_rate = bit_rates and bit_rates[bits(speed, 4, 4)]
    local rate = RATES[version] and RATES[version][bits(speed, 2, 2) + 1]
    if not (bit_rate and rate) then
        return nil
    end
    local samples = layer == 1 and 384 or (layer == 3 and version ~= 3) and 576 or 1152
    local slot, channels = layer == 1 and 4 or 1, mode >= 192 and 1 or 2
    local side_sizes = version == 3 and { 17, 32 } or { 9, 17 }
    return {
        size = slot * (floor(samples * bit_rate * 125 / slot / rate) + bits(speed, 1, 1)),
        samples = samples,
        rate = rate,
        channels = channels,
        side_size = layer == 3 and side_sizes[channels] or nil,
    }
end

---@param source moontensor.Source
---@param at integer
---@param size number
---@param last integer
---@return string text as much of it as lies before `last`
local function peek(source, at, size, last)
    poll(1000)
    return at < last and source:text(at, min(size, last - at), "a frame") or ""
end

---@param text string
---@return integer? size of the ID3 tag that it begins with
local function tag_size(text)
    if #text >= 10 and find(text, "^ID3[\2-\4]") then
        local flags, a, b, c, d = byte(text, 6, 10)
        return ((a * 128 + b) * 128 + c) * 128 + d + 10 + 10 * bits(flags, 4, 1)
    end
    return sub(text, 1, 3) == "TAG" and 128 or nil
end

---Programs put ID3 tags around other formats too.
---@param source moontensor.Source
---@param at integer
---@param last integer
---@return integer at which may lie beyond `last`
function mp3.skip_tags(source, at, last)
    repeat
        local size = tag_size(peek(source, at, 10, last))
        at = at + (size or 0)
    until not size
    return at
end

---@param a moontensor.MpegFrame
---@param b? moontensor.MpegFrame
---@return boolean
local function is_alike(a, b)
    return b ~= nil and a.rate == b.rate and a.channels == b.channels and a.samples == b.samples
end

---Whether frames begin here: enough of them, or two and then the end.
---@param source moontensor.Source
---@param at integer
---@param last integer
---@param first moontensor.MpegFrame
---@return boolean
local function begins_run(source, at, last, first)
    for count = 0, CONVINCING_RUN - 1 do
        local text = peek(source, at, 10, last)
        local frame = parse_frame(text, 1)
        if not is_alike(first, frame) then
            return count >= 2 and (at >= last or tag_size(text) ~= nil)
        end
        at = at + (frame --[[@as moontensor.MpegFrame]]).size
    end
    return true
end

---@param source moontensor.Source
---@param at integer
---@param limit number where to stop looking
---@param last integer
---@return integer? at
local function find_run(source, at, limit, last)
    while at < limit do
        local text = peek(source, at, WINDOW + 3, last)
        local found = find(text, "\255", 1, true)
        while found do
            local frame = parse_frame(text, found)
            if frame and begins_run(source, at + found - 1, last, frame) then
                return at + found - 1
            end
            found = find(text, "\255", found + 1, true)
        end
        poll(20 * #text)
        at = at + floor(WINDOW)
    end
    return nil
end

---Reads the frame of Xing and LAME, if this is one.
---@param text string
---@param frame moontensor.MpegFrame
---@return { count: integer?, delay: integer, padding: integer, is_exact: boolean }?
local function read_summary(text, frame)
    local at = 4 + (frame.side_size or #text)
    local name = sub(text, at + 1, at + 4)
    if name ~= "Xing" and name ~= "Info" or #text < at + 12 then
        return nil
    end
    local flags, summary = byte(text, at + 8), { delay = 0, padding = 0 }
    summary.count = flags % 2 == 1 and binary.read_big(text, at + 8, 4) or nil
    at = at + 8
    for field = 1, #XING_FIELD_SIZES do
        at = at + bits(flags, field - 1, 1) * XING_FIELD_SIZES[field]
    end
    summary.is_exact = #text >= at + 24 and byte(text, at + 1) ~= 0
    if summary.is_exact then
        local both = binary.read_big(text, at + 21, 3)
        summary.delay, summary.padding = bits(both, 12, 12), bits(both, 0, 12)
    end
    return summary
end

---Goes on until something is no frame, which may be a tag or padding as long as no frames follow.
---@param source moontensor.Source
---@param at integer
---@param last integer
---@param first moontensor.MpegFrame
---@return integer count
---@return integer at the end of the last
local function count_frames(source, at, last, first)
    local count, stop = 0, at
    while true do
        local text = peek(source, at, 10, last)
        local frame = parse_frame(text, 1)
        if frame and not is_alike(first, frame) then
            check.fail("the sound is damaged, or changes its rate or channels, at offset %.0f", at)
        elseif frame and frame.size > last - at or #text < 4 and byte(text) == 255 then
            check.fail("the sound is cut short, within the frame at offset %.0f", at)
        elseif frame then
            count, at, stop = count + 1, at + frame.size, at + frame.size
        elseif tag_size(text) then
            at = at + tag_size(text)
        elseif find_run(source, at, last, last) then
            check.fail("the sound is damaged (there is no frame at offset %.0f)", at)
        else
            return count, stop
        end
    end
end

---@param place moontensor.MpegPlace
---@param summary table
---@param count integer
local function trim(place, summary, count)
    -- Some older encoders count the summary too.
    if count < summary.count - (summary.is_exact and 0 or 1) then
        check.fail("the sound is cut short: it has %.0f of %.0f MPEG frames", count, summary.count)
    end
    local padding = count == summary.count and max(0, summary.padding - DECODER_DELAY) or 0
    place.skipped = min(place.frames, summary.delay + DECODER_DELAY)
    place.frames = max(0, place.frames - place.skipped - padding)
end

---A recorded stream may begin with the end of a frame. But if a file begins with a frame like the
---rest, then what lies between that and the first run is damage.
---@param source moontensor.Source
---@param start integer
---@param run integer
---@param first moontensor.MpegFrame of the run
local function check_start(source, start, run, first)
    local text = peek(source, start, run - start, run)
    if is_alike(first, parse_frame(text, find(text, "[\1-\255]") or 1)) then
        check.fail("the sound is damaged (frames are missing before offset %.0f)", run)
    end
end

---@param source moontensor.Source
---@param start integer
---@param last integer
---@return moontensor.MpegPlace? place nil if there are no frames near the start
function mp3.locate(source, start, last)
    local at = find_run(source, start, start + WINDOW, last)
    if not at then
        return nil
    end
    local first = parse_frame(peek(source, at, 4, last), 1) --[[@as moontensor.MpegFrame]]
    check_start(source, start, at, first)
    local summary = read_summary(peek(source, at, first.size, last), first)
    at = summary and at + first.size or at
    local count, stop = count_frames(source, at, last, first)
    local place = { first = at, last = stop, skipped = 0, frames = count * first.samples }
    place.channels, place.rate = first.channels, first.rate
    if summary and (summary.count or 0) > 0 then
        trim(place, summary, count)
    end
    return place
end

return mp3
