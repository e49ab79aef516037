-- Tab completion. It follows names and fields, or in a string a path, and never calls what was
-- typed.
local core = require("moontensor.core")
local paths = require("moontensor.repl.paths")
local text = require("moontensor.repl.text")
local tokenize = require("moontensor.repl.tokens")
local width_of = require("moontensor.printing.width").of

local next_pair = core.internal.next_pair
local concat, find, gmatch, match, sub =
    table.concat, string.find, string.gmatch, string.match, string.sub
local load = rawget(_G, "loadstring") or load
local get_metatable, tn = debug.getmetatable, core.module

local KEYWORDS = "and break do else elseif end false for function if in local nil not or repeat "
    .. "return then true until while"
local MOST_PARENTS = 16

local complete = {}

---The tables that hold a value's fields, nearest first.
---@param value any
---@return table[]
local function field_tables(value)
    if tn.is_tensor(value) then
        return { core.methods }
    end
    local tables = {}
    for _ = 1, MOST_PARENTS do
        tables[#tables + 1] = type(value) == "table" and value or nil
        value = rawget(get_metatable(value) or {}, "__index")
        if type(value) ~= "table" then
            break
        end
    end
    return tables
end

---@param tables table[]
---@param key any
---@return any
local function field(tables, key)
    for _, holder in ipairs(tables) do
        if rawget(holder, key) ~= nil then
            return rawget(holder, key)
        end
    end
end

---@param value any
---@param key string|number
---@return any
local function step(value, key)
    if not tn.is_tensor(value) then
        return field(field_tables(value), key)
    end
    local ok, result = pcall(function()
        return value[key]
    end)
    return ok and result or nil
end

---The value of a path such as `weights["fc.bias"].T` or `t:sum`, or nil.
---@param variables table
---@param path string
---@return any
function complete.look_up(variables, path)
    local name, rest = match(path, "^([%a_][%w_]*)(.*)$")
    local value = name and field({ variables, _G }, name)
    while value ~= nil and rest ~= "" do
        local key, after = match(rest, "^[.:]([%a_][%w_]*)(.*)$")
        if not key then
            key, after = match(rest, "^(%b[])(.*)$")
            key = key and (match(key, "^%[[\"'](.*)[\"']%]$") or tonumber(sub(key, 2, -2)))
        end
        value, rest = key and step(value, key), after
    end
    return value
end

---@param line string
---@return string path the one that the line ends with
local function trailing_path(line)
    local reversed, at = line:reverse(), 1
    while true do
        local _, last = find(reversed, "^[%w_.:]+", at)
        last = last or select(2, find(reversed, "^%b][", at))
        if not last then
            return (sub(line, #line - at + 2):gsub("^.*%.%.", "", 1))
        end
        at = last + 1
    end
end

---@param tables table[]
---@param accepts fun(value: any): boolean
---@return table<string, boolean>
local function names_in(tables, accepts)
    local names = {}
    for _, holder in ipairs(tables) do
        for key, value in next_pair, holder do
            if type(key) == "string" and find(key, "^[%a_][%w_]*$") and accepts(value) then
                names[key] = true
            end
        end
    end
    return names
end

---@param variables table
---@param line string up to the word that is being typed
---@return table<string, boolean>
local function names_after(variables, line)
    local path = trailing_path(line)
    local owner, separator = match(path, "^(.*)([.:])$")
    local function accepts(value)
        return separator ~= ":" or type(value) == "function"
    end
    if not owner then
        local is_help = find(line, "^%s*%?")
        local names = names_in(is_help and { tn, core.methods } or { variables, _G }, accepts)
        for word in gmatch(is_help and "tn" or KEYWORDS, "%a+") do
            names[word] = true
        end
        return names
    end
    local value = complete.look_up(variables, owner)
    if owner == "" and separator == ":" then -- after a call, which most likely gives a tensor
        return names_in({ core.methods }, accepts)
    elseif separator == "." and (owner == "" or tn.is_tensor(value)) then
        local names = {}
        for _, name in ipairs(core.internal.property_names) do
            names[name] = true
        end
        return names
    end
    return names_in(value ~= nil and field_tables(value) or {}, accepts)
end

---@param variables table
---@param line string up to the cursor
---@return string[] candidates
---@return string word what has been typed of them
local function name_candidates(variables, line)
    local word, found = match(line:reverse(), "^[%w_]*"):reverse(), {}
    local names = names_after(variables, sub(line, 1, #line - #word))
    for name in next_pair, names do
        if sub(name, 1, #word) == word and (word ~= "" or not find(name, "^__")) then
            found[#found + 1] = name
        end
    end
    return found, word
end

---The keys of a table after its "[", and otherwise paths.
---@param variables table
---@param before string the line up to the string
---@param literal string which is still open
---@return string[] candidates
---@return string word what has been typed of them
local function string_candidates(variables, before, literal)
    local read = load("return " .. literal .. sub(literal, 1, 1)) -- only to undo its escapes
    if not read then
        return {}, ""
    elseif not find(before, "%[%s*$") then
        return paths(read())
    end
    local owner = complete.look_up(variables, trailing_path(match(before, "^(.*)%[")))
    local word, found = read(), {}
    for key in next_pair, type(owner) == "table" and owner or {} do
        found[#found + 1] = type(key) == "string" and sub(key, 1, #word) == word and key or nil
    end
    return found, word
end

---@param names string[] in order
---@return string start that all share, in whole characters
local function shared_start(names)
    local first, last, length = names[1], names[#names], #names[1]
    while sub(last, 1, length) ~= sub(first, 1, length) do
        length = length - 1
    end
    while length > 0 and find(first, "^[\128-\191]", length + 1) do
        length = length - 1
    end
    return sub(first, 1, length)
end

---@param names string[]
---@param width integer
---@return string
local function in_columns(names, width)
    local widest, rows = 0, {}
    for _, name in ipairs(names) do
        widest = math.max(widest, width_of(text.clean(name)))
    end
    local row_count = math.ceil(#names / math.max(1, math.floor(width / (widest + 2))))
    for place, name in ipairs(names) do
        local row = (place - 1) % row_count + 1
        rows[row] = rows[row] or {}
        table.insert(rows[row], text.clean(name))
    end
    return concat(text.align(rows), "\n")
end

---What Tab does.
---@param variables table
---@param line string up to the cursor
---@param width integer of the terminal
---@return string? insertion
---@return string? listing
function complete.press(variables, line, width)
    if not find(line, "%S") then
        return "    "
    end
    local tokens, _, is_in_string = tokenize(line)
    local literal = is_in_string and tokens[#tokens]
    local names, word
    if literal then
        names, word = string_candidates(variables, sub(line, 1, -#literal - 1), literal)
    else
        names, word = name_candidates(variables, line)
    end
    table.sort(names)
    local rest = sub(names[1] and shared_start(names) or "", #word + 1)
    if rest ~= "" then
        return literal and text.clean((rest:gsub("[\\" .. sub(literal, 1, 1) .. "]", "\\%0")))
            or rest
    end
    return nil, #names > 1 and in_columns(names, width) or nil
end

return complete
