-- What to add to the error of a line that was typed as for NumPy. The line is shown in our
-- spelling, and never run. The 1 of a[1, 2] may count from 0 or from 1, so the line is read both
-- ways, and both are shown unless something in it settles the matter.
local advice = require("moontensor.help.advice")
local habits = require("moontensor.repl.numpy.habits")
local look_up = require("moontensor.repl.complete").look_up
local parse = require("moontensor.repl.numpy.parse")
local text = require("moontensor.repl.text")

local load = rawget(_G, "loadstring") or load

local COMPARISON = "to compare each element, use lt, le, gt or ge, as in a:gt(3)"
local IS_LIBRARY = { np = true, numpy = true, torch = true, pd = true, plt = true }

---@param source string
---@return boolean
local function compiles(source)
    return (load("return " .. source:gsub("^=", "")) or load(source)) ~= nil
end

---@param source string
---@param variables table
---@param base integer
---@return string? line nil if it would be a guess
---@return moontensor.Reading reading
local function respell(source, variables, base)
    local reading = { variables = variables, base = base, notes = {} }
    local ok, result = pcall(parse, source, reading)
    if ok and compiles(result) then
        return result, reading
    end
    reading.notes = { type(result) == "table" and result.advice or nil }
    return nil, reading
end

---@param from_zero string
---@param from_one? string
---@param reading moontensor.Reading that from 0
---@return string[]
local function show_lines(from_zero, from_one, reading)
    local lines = reading.notes
    local is_moved = from_one ~= from_zero
    if is_moved and from_one and not reading.is_from_zero then
        table.insert(lines, 1, "if you counted from 0, as NumPy does:  " .. from_zero)
        table.insert(lines, 2, "if you counted from 1, as we do:       " .. from_one)
        return lines
    elseif is_moved and not table.concat(lines):find("counting starts at 1") then
        table.insert(lines, 1, "counting starts at 1")
    end
    table.insert(lines, 1, "write:  " .. from_zero)
    return lines
end

---@param message string
---@return boolean
local function is_from_comparing(message)
    return message:find("^[^\n]*attempt to compare [^\n]*userdata") ~= nil
end

---Advice from the error alone, which may have come from a block or a function.
---@param source string
---@param message string
---@param variables table
---@return string?
local function for_message(source, message, variables)
    local name = message:match("^[^\n]*attempt to index [^\n]*global '(%a+)'")
    if IS_LIBRARY[name] and look_up(variables, name) == nil then
        local member = source:match("%f[%w_]" .. name .. "%.([%a_][%w_]*)")
        local hint = member and advice.for_name(member)
        return "moontensor is loaded as tn" .. (hint and "; " .. hint or "")
    elseif message:find("^[^\n]*attempt to call [^\n]*global 'len'") then
        return "for len(a), use #a"
    end
    return is_from_comparing(message) and COMPARISON or nil
end

---@param source string a line that failed
---@param message string its error
---@param variables table
---@return string? lines
return function(source, message, variables)
    local is_lua, line, reading = compiles(source), respell(source, variables, 0)
    local is_foreign = not is_lua
        or reading.is_foreign
        or reading.may_compare and (is_from_comparing(message) or message:find("comparison: "))
    local lines = is_foreign and reading.notes or {}
    if line and is_foreign then
        lines = show_lines(line, (respell(source, variables, 1)), reading)
    elseif lines[1] and message:find(lines[1], 1, true) then
        return nil
    elseif not lines[1] then
        lines = is_lua and { for_message(source, message, variables) } or habits(source)
    end
    return lines[1] and text.clean("  " .. table.concat(lines, "\n  "), true)
end
