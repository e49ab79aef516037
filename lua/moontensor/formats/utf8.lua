-- What the formats need of UTF-8, which Lua before 5.3 knows nothing about.
local char, find, gsub, floor = string.char, string.find, string.gsub, math.floor
local ipairs = ipairs

local TAIL = "[\128-\191]"
local SEQUENCES = {
    "[\194-\223]" .. TAIL,
    "\224[\160-\191]" .. TAIL,
    "[\225-\236\238\239]" .. TAIL .. TAIL,
    "\237[\128-\159]" .. TAIL,
    "\240[\144-\191]" .. TAIL .. TAIL,
    "[\241-\243]" .. TAIL .. TAIL .. TAIL,
    "\244[\128-\143]" .. TAIL .. TAIL,
}

local utf8 = {}

---@param text string
---@return boolean
function utf8.is_valid(text)
    if not find(text, "[\128-\255]") then
        return true
    end
    for _, sequence in ipairs(SEQUENCES) do
        text = gsub(text, sequence, "?")
    end
    return not find(text, "[\128-\255]")
end

---@param code integer
---@return string
function utf8.encode(code)
    if code < 0x80 then
        return char(code)
    end
    local tail, room = "", 0x40 -- the first byte holds a value under `room`
    repeat
        tail, code, room = char(0x80 + code % 0x40) .. tail, floor(code / 0x40), floor(room / 2)
    until code < room
    return char(0x100 - 2 * room + code) .. tail
end

return utf8
