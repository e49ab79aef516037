-- Reads the JSON of safetensors headers and indexes, and quotes strings for them.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local utf8 = require("moontensor.formats.utf8")
local poll = require("moontensor.core").internal.poll

local getmetatable, setmetatable, tonumber, type = getmetatable, setmetatable, tonumber, type
local byte, find, format, gsub, match, sub =
    string.byte, string.find, string.format, string.gsub, string.match, string.sub
local concat = table.concat

local DEEPEST = 64
local ESCAPES =
    { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local ARRAY, OBJECT = {}, {} -- metatables, which tell an empty one of each apart

local json = { null = {}, LONGEST = 100000000 }

local WORDS = { ["true"] = true, ["false"] = false, null = json.null }

---@param text string
---@param at integer
---@param expected string
local function fail(text, at, expected)
    local found = at > #text and "its end" or faults.quote(sub(text, at, at + 11))
    check.fail("the JSON is not valid at byte %d: expected %s, found %s", at, expected, found)
end

---@param text string
---@param at integer
---@return integer at
---@return string character
local function skip_space(text, at)
    at = find(text, "[^ \t\r\n]", at) or #text + 1
    return at, sub(text, at, at)
end

---@param text string
---@param at integer of the backslash
---@return string character
---@return integer next
local function parse_escape(text, at)
    local simple = ESCAPES[sub(text, at + 1, at + 1)]
    if simple then
        return simple, at + 2
    end
    local code = tonumber(match(text, "^\\u(%x%x%x%x)", at) or "D800", 16)
    if code < 0xD800 or code > 0xDFFF then
        return utf8.encode(code), at + 6
    end
    local high, low = match(text, "^\\u([dD][89abAB]%x%x)\\u([dD][c-fC-F]%x%x)", at)
    if not high then
        fail(text, at, "an escaped character")
    end
    return utf8.encode(0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00), at + 12
end

---@param text string
---@param at integer of the opening quote
---@return string value
---@return integer next
local function parse_string(text, at)
    local parts = {}
    at = at + 1
    while true do
        local stop = find(text, "[^ !#-Z%[%]^-\255]", at) or #text + 1
        local character = sub(text, stop, stop)
        parts[#parts + 1] = sub(text, at, stop - 1)
        if character == '"' then
            return concat(parts), stop + 1
        elseif character ~= "\\" then
            fail(text, stop, "a closing quote")
        end
        parts[#parts + 1], at = parse_escape(text, stop)
        poll(100)
    end
end

---Avoids giving `tonumber` a point, which it reads by the host's locale.
---@param text string
---@param at integer
---@return any value
---@return integer next
local function parse_scalar(text, at)
    local word = match(text, "^[a-z]+", at)
    if WORDS[word] ~= nil then
        return WORDS[word], at + #word
    end
    local whole = match(text, "^%-?%d+", at) or ""
    local fraction = match(text, "^%.(%d+)", at + #whole) or ""
    local after = at + #whole + (fraction == "" and 0 or #fraction + 1)
    local exponent = match(text, "^[eE]([+-]?%d%d?%d?)", after)
    local is_whole = fraction == "" and not exponent
    local value = tonumber(
        is_whole and whole
            or format("%s%se%d", whole, fraction, tonumber(exponent or "0") - #fraction)
    )
    if whole == "" or not value then
        fail(text, at, "a value")
    end
    return value, after + (exponent and #exponent + 1 or 0)
end

---@param text string
---@param at integer
---@param object table
---@return string key
---@return integer next
local function parse_key(text, at, object)
    local start, character = skip_space(text, at)
    if character ~= '"' then
        fail(text, start, "a name in quotes")
    end
    local key, after = parse_string(text, start)
    if object[key] ~= nil then
        check.fail("the JSON has the name %s twice", faults.quote(key))
    end
    at, character = skip_space(text, after)
    if character ~= ":" then
        fail(text, at, "a colon")
    end
    return key, at + 1
end

---@param text string
---@param start integer
---@param depth integer
---@return any value
---@return integer next
local function parse_value(text, start, depth)
    poll(100)
    local at, opener = skip_space(text, start)
    if opener ~= "{" and opener ~= "[" then
        return (opener == '"' and parse_string or parse_scalar)(text, at)
    elseif depth == DEEPEST then
        check.fail("the JSON is nested more than %d deep", DEEPEST)
    end
    local closer = opener == "{" and "}" or "]"
    local container = setmetatable({}, opener == "{" and OBJECT or ARRAY)
    local after, character = skip_space(text, at + 1)
    while character ~= closer do
        local key = #container + 1 ---@type integer|string
        at = at + 1
        if opener == "{" then
            key, at = parse_key(text, at, container)
        end
        container[key], at = parse_value(text, at, depth + 1)
        at, character = skip_space(text, at)
        if character ~= "," and character ~= closer then
            fail(text, at, "a comma or " .. closer)
        end
        after = at
    end
    return container, after + 1
end

---@param text string
---@return table object
function json.parse_object(text)
    local at, opener = skip_space(text, 1)
    if opener ~= "{" then
        fail(text, at, "{")
    end
    local object, after = parse_value(text, at, 0)
    at = skip_space(text, after)
    if at <= #text then
        fail(text, at, "nothing more")
    end
    return object
end

---@param value any
---@return boolean
function json.is_array(value)
    return type(value) == "table" and getmetatable(value) == ARRAY
end

---@param value any
---@return boolean
function json.is_object(value)
    return type(value) == "table" and getmetatable(value) == OBJECT
end

---@param text string
---@return string
function json.quote(text)
    local escaped = gsub(text, "[^ !#-Z%[%]^-\255]", function(character)
        return byte(character) < 32 and format("\\u%04x", byte(character)) or "\\" .. character
    end)
    return '"' .. escaped .. '"'
end

return json
