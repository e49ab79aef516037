-- General advice on Python's syntax, for a line that cannot be respelled with certainty.
local tokenize = require("moontensor.repl.tokens")

local BLOCK = "blocks are written for i = 1, n do ... end, while x do ... end and if x then ... end"
local IMPORT = 'moontensor is loaded already, as tn, and require("name") loads a Lua module'
local INDEX = "for NumPy's a[0, 1:3], use a[{1, {2, 3}}]: counting starts at 1, and a range "
    .. "includes its end"
local KEYWORD = "options go in a table, and axes count from 1: for a.sum(axis=0, keepdims=True), "
    .. "use a:sum(1, {keepdims = true})"
local LIST = "for the list [1, 2], use {1, 2}"
local UPDATE = "for x += y, use x = x + y, or to write into a tensor, x:add_(y)"

local BY_TOKEN = {
    ["**"] = "for a ** b, use a ^ b",
    ["@"] = "for a @ b, use a:matmul(b)",
    ["!="] = "for a != b, use a ~= b, or to compare each element, a:ne(b)",
}
for symbol in ("+ - * / // % ** @ & |"):gmatch("%S+") do
    BY_TOKEN[symbol .. "="] = UPDATE
end
if _VERSION < "Lua 5.3" then
    BY_TOKEN["//"] = "for a // b, use tn.floor_divide(a, b)"
    BY_TOKEN["&"] = "for a & b of masks, use a:logical_and(b)"
    BY_TOKEN["|"] = "for a | b of masks, use a:logical_or(b)"
    BY_TOKEN["~"] = "for ~a of a mask, use a:logical_not()"
end

-- Lua may have these as variables, but then no name follows them.
local BEFORE_NAME = {
    import = IMPORT,
    def = "for def f(x): return y, use function f(x) return y end",
    lambda = "for lambda x: y, use function(x) return y end",
    elif = "for elif, use elseif",
}
local CLOSERS = { [")"] = true, ["]"] = true, ["}"] = true }
local FOLLOWS_VARIABLE = {}
for word in ("and do else elseif end for if in local or return then until while"):gmatch("%a+") do
    FOLLOWS_VARIABLE[word] = true
end

---@param tokens string[]
---@param at integer
---@param inside? string the innermost open bracket
---@return string?
local function habit_at(tokens, at, inside)
    local token, before, after = tokens[at], tokens[at - 1] or "", tokens[at + 1] or ""
    local is_method = after:find("^[%a_]") and (tokens[at + 2] or ""):find("^[({\"']")
    if token == "[" and inside ~= "{" and (before == "" or before:find("^[(,=]$")) then
        return LIST
    elseif inside == "index" and (token == "," or token == ":" and not is_method) then
        return INDEX
    elseif inside == "(" and token == "=" then
        return KEYWORD
    end
    return BY_TOKEN[token]
        or after:find("^[%a_]") and not FOLLOWS_VARIABLE[after] and BEFORE_NAME[token]
        or nil
end

---@param source string which does not compile
---@return string[] advice
return function(source)
    local tokens, blanks = tokenize(source)
    local open, found, is_found = {}, {}, {}
    local is_block = tokens[1] == "for" or tokens[1] == "while" or tokens[1] == "if"
    for at, token in ipairs(tokens) do
        is_block = is_block and token ~= "do" and token ~= "then"
        local opens_block = is_block
            and token == ":"
            and not open[1]
            and not (blanks[at] == "" and tokens[at + 1])
        local habit = opens_block and BLOCK or habit_at(tokens, at, open[#open])
        if habit and not is_found[habit] then
            found[#found + 1], is_found[habit] = habit, true
        end
        if token == "(" or token == "{" or token == "[" then
            open[#open + 1] = token == "[" and (tokens[at - 1] or ""):find("[%w_)%]]$") and "index"
                or token
        elseif CLOSERS[token] then
            open[#open] = nil
        elseif token == "function" and open[1] then
            open[#open] = token -- what follows is statements
        end
    end
    return found
end
