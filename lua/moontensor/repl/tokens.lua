-- Cuts typed text into tokens, as Lua does. The text need not be valid: Python's operators are
-- tokens too, and a string that is left open runs to the end.
local find, match, sub = string.find, string.match, string.sub

-- The first that fits is taken. Any other character is a token by itself.
local PATTERNS = {
    "^%d*%.?%d+[eE][-+]%d+",
    "^%d+%.[%w_]*",
    "^%.%d[%w_]*",
    "^[%w_\128-\255]+",
    "^%.%.%.?",
    "^%*%*=?",
    "^//=?",
    "^<<",
    "^>>",
    "^[-+*/%%@&|^<>=~!]=",
}

---@param source string
---@param at integer
---@return integer? last the end of the long bracket that opens at `at`, if one does
local function long_bracket_end(source, at)
    local level = match(source, "^%[(=*)%[", at)
    return level and (select(2, find(source, "]" .. level .. "]", at, true)) or #source)
end

---@param source string
---@param at integer
---@return integer last past the end of the source if the string is left open
local function string_end(source, at)
    local quote = sub(source, at, at)
    repeat
        at = find(source, "[\\" .. quote .. "]", at + 1) or #source + 1
        local is_escape = sub(source, at, at) == "\\"
        at = is_escape and at + 1 or at
    until not is_escape
    return at
end

---@param source string
---@param at integer
---@return integer? last the end of the space or comment that begins at `at`, if one does
local function blank_end(source, at)
    if find(source, "^%-%-", at) then
        return long_bracket_end(source, at + 2) or find(source, "\n", at) or #source
    end
    return (select(2, find(source, "^%s+", at)))
end

---@param source string
---@param at integer
---@return integer last
local function token_end(source, at)
    if find(source, "^[\"']", at) then
        return string_end(source, at)
    end
    for _, pattern in ipairs(PATTERNS) do
        local _, last = find(source, pattern, at)
        if last then
            return last
        end
    end
    return long_bracket_end(source, at) or at
end

---@param source string
---@param is_list? fun(source: string, at: integer): boolean whether a "[" opens no long string
---@return string[] tokens
---@return string[] blanks what follows each token; [0] comes before the first
---@return boolean is_open whether the last token is a quoted string without its end
return function(source, is_list)
    local tokens, blanks, at = {}, { [0] = "" }, 1
    while at <= #source do
        local last = blank_end(source, at)
        if last then
            blanks[#tokens] = blanks[#tokens] .. sub(source, at, last)
        else
            last = is_list and is_list(source, at) and at or token_end(source, at)
            tokens[#tokens + 1], blanks[#tokens + 1] = sub(source, at, last), ""
        end
        at = last + 1
    end
    return tokens, blanks, at > #source + 1
end
