-- Text for people to read. What comes from a file or a script is cleaned first, so that it cannot
-- drive a terminal.
local float_text = require("moontensor.printing.float")
local width = require("moontensor.printing.width")

local concat, floor, max = table.concat, math.floor, math.max
local find, format, gmatch, gsub, match =
    string.find, string.format, string.gmatch, string.gsub, string.match

local number_type = rawget(math, "type")

local text = {}

-- Well-formed UTF-8, less the C1 controls.
local ENCODINGS = {
    "^\194[\160-\191]",
    "^[\195-\223][\128-\191]",
    "^\224[\160-\191][\128-\191]",
    "^[\225-\236\238\239][\128-\191][\128-\191]",
    "^\237[\128-\159][\128-\191]",
    "^\240[\144-\191][\128-\191][\128-\191]",
    "^[\241-\243][\128-\191][\128-\191][\128-\191]",
    "^\244[\128-\143][\128-\191][\128-\191]",
}

---Line separators, the marks that reorder text, and the two characters that XML forbids.
---@param character string
---@return boolean
local function is_unsafe(character)
    return (
        find(character, "^\226\128[\168-\174]")
        or find(character, "^\226\129[\166-\169]")
        or find(character, "^\239\191[\190\191]")
    ) ~= nil
end

---@param bytes string
---@return string
local function escaped(bytes)
    return (gsub(bytes, ".", function(byte)
        return format("\\%03d", byte:byte())
    end))
end

---@param bytes string a byte past ASCII, and the continuation bytes after it
---@return string
local function clean_sequence(bytes)
    for _, encoding in ipairs(ENCODINGS) do
        local character = match(bytes, encoding)
        if character and not is_unsafe(character) then
            return character .. escaped(bytes:sub(#character + 1))
        end
    end
    return escaped(bytes)
end

---Writes control characters and broken UTF-8 as Lua's escapes.
---@param raw string
---@param keeps_lines? boolean whether newlines and tabs stay
---@return string
function text.clean(raw, keeps_lines)
    local ascii = gsub(raw, keeps_lines and "[^\t\n -~\128-\255]" or "[^ -~\128-\255]", escaped)
    return (gsub(ascii, "[\128-\255][\128-\191]*", clean_sequence))
end

---@param rows string[][]
---@return string[] lines with the columns aligned
function text.align(rows)
    local widths, lines = {}, {}
    for _, row in ipairs(rows) do
        for column, cell in ipairs(row) do
            widths[column] = max(widths[column] or 0, width.of(cell))
        end
    end
    for number, row in ipairs(rows) do
        local cells = {}
        for column, cell in ipairs(row) do
            cells[column] = column < #row and width.align_left(cell, widths[column]) or cell
        end
        lines[number] = concat(cells, "  ")
    end
    return lines
end

---@param prose string
---@param columns integer
---@param indent string
---@return string
function text.wrap(prose, columns, indent)
    local lines = {}
    for word in gmatch(prose, "[^ \n]+") do
        if #lines > 0 and #lines[#lines] + 1 + #word <= columns then
            lines[#lines] = lines[#lines] .. " " .. word
        else
            lines[#lines + 1] = indent .. word
        end
    end
    return concat(lines, "\n")
end

---The same on every Lua: a whole number in full and without ".0", unless it is a huge float.
---@param value number
---@param precision integer significant digits of any other
---@return string
function text.number(value, precision)
    if number_type and number_type(value) == "integer" then
        return tostring(value)
    elseif value == floor(value) and value >= -2 ^ 53 and value <= 2 ^ 53 then
        return format("%.0f", value)
    end
    return float_text(value, precision)
end

---@param bytes number
---@return string
function text.bytes(bytes)
    for _, unit in ipairs({ "B", "kB", "MB", "GB", "TB", "PB" }) do
        if bytes < 999.5 then
            return float_text(bytes, 3) .. " " .. unit
        end
        bytes = bytes / 1000
    end
    return float_text(bytes, 3) .. " EB"
end

return text
