-- Ogg's pages. The libraries skip a damaged one, and take the last whole one for the end.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local internal = require("moontensor.core").internal

local byte, floor, min, sub = string.byte, math.floor, math.min, string.sub

local HEADER_SIZE = 27

local ogg = {}

---@param source moontensor.Source
---@param at integer
---@return boolean
local function has_page_at(source, at)
    return source:text(at, min(4, source.size - at), "a page") == "OggS"
end

---@param source moontensor.Source
---@param at integer
---@return string
local function read_page(source, at)
    local count = byte(source:text(at, HEADER_SIZE, "a page"), HEADER_SIZE)
    local lengths, size = source:text(at + HEADER_SIZE, count, "a page"), HEADER_SIZE + count
    for k = 1, count do
        size = size + byte(lengths, k)
    end
    local page = source:text(at, size, "a page")
    if sub(page, 1, 4) ~= "OggS" or internal.ogg_checksum(page) ~= binary.read(page, 22, 4) then
        check.fail("the sound is damaged (the page at offset %.0f fails its checksum)", at)
    end
    internal.poll(1000 + 4 * size)
    return page
end

---Checks that every page of one stream is there, up to the one that is marked as its last.
---@param source moontensor.Source
---@param start integer
---@return moontensor.SoundPlace
function ogg.locate(source, start)
    local at, stream, expected = start, nil, nil
    repeat
        local page = read_page(source, at)
        local number, is_last = binary.read(page, 18, 4), floor(byte(page, 6) / 4) % 2 == 1
        stream, at = stream or sub(page, 15, 18), at + #page
        if sub(page, 15, 18) ~= stream or is_last and has_page_at(source, at) then
            check.fail("it has several streams, and only a file with one can be loaded")
        elseif number ~= (expected or number) then
            check.fail("the sound is damaged (page %.0f is missing)", expected)
        elseif at == source.size and not is_last then
            check.fail("the sound is cut short: no page is marked as the last")
        end
        expected = number + 1
    until is_last
    return { first = start, last = at }
end

return ogg
