-- Rewrites valid Lua that was typed at the prompt. Line numbers stay as they are.
--
-- A `local` outside every block becomes a field of `__locals`, so that it outlasts its line.
--
-- LuaJIT's compiled code runs no hooks, so Ctrl-C could not stop it. Each loop and function can
-- therefore begin by reading the integer at `__ctrl_c`. When that changes, the compiled code leaves
-- for the interpreter, where the hook is waiting. The compiler ignores `volatile`, so a one-byte
-- ffi.fill acts as a barrier that keeps the read inside the loop.
local tokenize = require("moontensor.repl.tokens")

local concat, find, sub = table.concat, string.find, string.sub

local POLL = " __fill(__scratch, 1) if __ctrl_c[0] ~= 0 then end;"
local DEPTH_CHANGES =
    { ["function"] = 1, ["do"] = 1, ["if"] = 1, ["repeat"] = 1, ["end"] = -1, ["until"] = -1 }

---@param tokens string[]
---@param at integer where `local` is
---@return integer[]? names their places; nil if one is to be closed, which needs a real local
---@return integer last the place where the list ends
local function declared_names(tokens, at)
    local names = {}
    repeat
        at = at + 1
        local is_closed = false
        if tokens[at] == "<" then -- Lua 5.5 takes an attribute before the names too
            is_closed, at = tokens[at + 1] == "close", at + 3
        end
        names[#names + 1] = at
        if tokens[at + 1] == "<" then
            is_closed, at = is_closed or tokens[at + 2] == "close", at + 3
        end
        if is_closed then
            return nil, at
        end
        at = at + 1
    until tokens[at] ~= ","
    return names, at - 1
end

---@param tokens string[]
---@param output string[]
---@param at integer where `local` is
local function make_lasting(tokens, output, at)
    if tokens[at + 1] == "function" then
        output[at], output[at + 2] = "", "__locals." .. tokens[at + 2]
        return
    end
    local names, last = declared_names(tokens, at)
    if not names then
        return
    end
    for place = at, last do
        output[place] = tokens[place] == "," and "," or ""
    end
    for _, place in ipairs(names) do
        output[place] = "__locals." .. tokens[place]
    end
    if tokens[last + 1] ~= "=" then
        output[last] = output[last] .. (tokens[last + 1] == ";" and " = nil" or " = nil;")
    end
end

---@param tokens string[]
---@param output string[]
local function add_polls(tokens, output)
    local is_in_header = false
    for at, token in ipairs(tokens) do
        local opens_body = token == "do" or token == "repeat" or is_in_header and token == ")"
        is_in_header = token == "function" or is_in_header and token ~= ")"
        if opens_body then
            output[at] = output[at] .. (tokens[at + 1] == ";" and sub(POLL, 1, -2) or POLL)
        elseif token == "goto" and find(tokens[at + 1] or "", "^[%a_]") then
            local before = tokens[at - 1] or ""
            if not find(before, "[.=]$") and before ~= "local" then -- it can be a name too
                output[at] = POLL .. output[at]
            end
        end
    end
end

---@param source string
---@param polls boolean
---@return string
return function(source, polls)
    local tokens, blanks = tokenize(source)
    local output, depth = {}, 0
    for at, token in ipairs(tokens) do
        output[at] = output[at] or token
        if token == "local" and depth == 0 then
            make_lasting(tokens, output, at)
        end
        depth = depth + (DEPTH_CHANGES[token] or 0)
    end
    if polls then
        add_polls(tokens, output)
    end
    for at = 1, #tokens do
        output[at] = output[at] .. blanks[at]
    end
    return blanks[0] .. concat(output)
end
