-- The text of a result at the prompt.
local core = require("moontensor.core")
local text = require("moontensor.repl.text")
local width = require("moontensor.printing.width")

local tn, next_pair = core.module, core.internal.next_pair
local concat, find, format, gsub, sort =
    table.concat, string.find, string.format, string.gsub, table.sort

local LINE, MOST_ENTRIES, MOST_DEPTH, MOST_IN_ALL, MOST_CHARACTERS = 80, 50, 4, 500, 200

local show = {}

---@param value any
---@return boolean
local function is_plain_table(value)
    local metatable = getmetatable(value)
    return type(value) == "table"
        and (metatable == nil or type(metatable) == "table" and not rawget(metatable, "__tostring"))
end

---@param tensor any
---@return string
local function tensor_summary(tensor)
    if not tensor.is_valid then
        return tostring(tensor)
    end
    local size = tensor.is_unsized and "unsized" or text.bytes(tensor.nbytes)
    local place = tensor.device == "cpu" and "" or " on " .. tensor.device
    return format("tensor %s %s, %s%s", tostring(tensor.shape), tensor.dtype, size, place)
end

---@param value any
---@return string
local function brief(value)
    if type(value) == "string" then
        local head = value:sub(1, 4 * MOST_CHARACTERS + 4)
        local cleaned = text.clean((gsub(head, '["\\]', "\\%0")))
            .. (#head < #value and "…" or "")
        return '"' .. width.truncate(cleaned, MOST_CHARACTERS) .. '"'
    elseif type(value) == "number" then
        return text.number(value, 14)
    end
    return tn.is_tensor(value) and tensor_summary(value) or text.clean(tostring(value), true)
end

---@param a any
---@param b any
---@return boolean
local function key_order(a, b)
    if type(a) ~= type(b) then
        return type(a) < type(b)
    end
    return (type(a) == "number" or type(a) == "string") and a < b
end

---@param key any
---@return string
local function key_text(key)
    local is_name = type(key) == "string" and find(key, "^[A-Za-z_][A-Za-z0-9_]*$")
    return (is_name and key or "[" .. brief(key) .. "]") .. " = "
end

---@param value any
---@param indent string
---@param walk { open: table<table, boolean?>, left: integer } tables being shown; entries allowed
---@return string
local function nested(value, indent, walk)
    if not is_plain_table(value) then
        return brief(value)
    elseif walk.open[value] or #indent >= 2 * MOST_DEPTH then
        return "{...}"
    end
    local keys, entries, is_sequence = {}, {}, true
    for key in next_pair, value do
        keys[#keys + 1] = key
    end
    sort(keys, key_order)
    walk.open[value] = true
    for place, key in ipairs(keys) do
        if place > MOST_ENTRIES or walk.left <= 0 then
            entries[place] = format("... %d more", #keys - place + 1)
            break
        end
        walk.left, is_sequence = walk.left - 1, is_sequence and rawequal(key, place)
        entries[place] = (is_sequence and "" or key_text(key))
            .. nested(rawget(value, key), indent .. "  ", walk)
    end
    walk.open[value] = nil
    local line = "{" .. concat(entries, ", ") .. "}"
    if #indent + #line <= LINE and not find(line, "\n") and not find(line, "tensor %(") then
        return line
    elseif is_sequence and not find(line, '[{"(]', 2) then
        return "{\n" .. text.wrap(line:sub(2, -2), LINE, indent .. "  ") .. "\n" .. indent .. "}"
    end
    return format("{\n%s  %s\n%s}", indent, concat(entries, ",\n  " .. indent), indent)
end

---@param value any
---@return string
function show.value(value)
    if type(value) == "string" then
        return text.clean(value, true)
    end
    return tn.is_tensor(value) and tostring(value)
        or nested(value, "", { open = {}, left = MOST_IN_ALL })
end

---Several results share a line, as print has them, if they are short.
---@param ... any
---@return string
function show.values(...)
    local values, texts = { ... }, {}
    for place = 1, select("#", ...) do
        texts[place] = show.value(values[place])
    end
    local line = concat(texts, "\t")
    return (#line > LINE or find(line, "\n")) and concat(texts, "\n") or line
end

return show
