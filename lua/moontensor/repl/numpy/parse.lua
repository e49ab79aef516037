-- Reads a line of Python, or of the mixture of Python and Lua that a newcomer types, and writes it
-- in Lua. It descends through an expression or an assignment, and makes a term of each part as it
-- goes. It gives up on anything else, such as a block or a second statement, whose variables it
-- could not know.
local calls = require("moontensor.repl.numpy.calls")
local indices = require("moontensor.repl.numpy.indices")
local operators = require("moontensor.repl.numpy.operators")
local term = require("moontensor.repl.numpy.term")
local tokenize = require("moontensor.repl.tokens")

local NAME = "^[%a_][%w_]*$"
local IS_UNARY = { ["-"] = true, ["~"] = true, ["#"] = true, ["not"] = true }
local ENDS_BOUND = { [":"] = true, [","] = true, ["]"] = true }

---@class moontensor.Parser: moontensor.Reading
---@field tokens string[]
---@field at integer
local Parser = {}
Parser.__index = Parser

---@param ahead? integer
---@return string token empty at the end
function Parser:peek(ahead)
    return self.tokens[self.at + (ahead or 0)] or ""
end

---@return string
function Parser:take()
    self.at = self.at + 1
    return self:peek(-1)
end

---@param token string
---@return boolean
function Parser:accept(token)
    return self:peek() == token and self:take() ~= nil
end

---@param token string
function Parser:expect(token)
    if not self:accept(token) then
        term.give_up()
    end
end

---@param closer string
---@param read fun(self: moontensor.Parser): any
---@return any[] items
---@return boolean has_comma
function Parser:sequence(closer, read)
    local items, has_comma = {}, false
    while not self:accept(closer) do
        items[#items + 1] = read(self)
        if self:peek() ~= closer then
            self:expect(",")
            has_comma = true
        end
    end
    return items, has_comma
end

---@return string? name that of a `name =`, which is then passed over
function Parser:keyword()
    local name = self:peek():find(NAME) and self:peek(1) == "=" and self:take()
    return name and self:take() and name or nil
end

---@return moontensor.Term
function Parser:table_field()
    local name = self:keyword()
    local value = self:expression()
    return name and term.known(name .. " = " .. value.text) or value
end

---@return moontensor.Term
function Parser:atom()
    local token = self:take()
    if token == "(" then
        local items, has_comma = self:sequence(")", self.expression)
        return not has_comma and items[1] or term.list(items)
    elseif token == "[" then
        return term.list(self:sequence("]", self.expression))
    elseif token == "{" then
        local fields = term.list(self:sequence("}", self.table_field))
        fields.items = nil -- it is ours already
        return fields
    elseif token:find("^[\"'[]") or token == "..." then
        return term.known(token, token:sub(2, -2), term.LITERAL)
    elseif token:find("^%.?%d") then
        return term.known(token, tonumber(token), term.LITERAL)
    end
    return token:find(NAME) and calls.name(self, token) or term.give_up()
end

---@param ahead integer
---@return boolean
function Parser:has_arguments(ahead)
    return self:peek(ahead):find("^[({\"']") ~= nil
end

---@return moontensor.PythonArguments
function Parser:arguments()
    local given = { keywords = {} }
    if not self:accept("(") then
        given[1] = self:atom()
        return given
    end
    self:sequence(")", function()
        local name = self:keyword()
        local value = self:expression()
        table.insert(
            name and given.keywords or given,
            name and { name = name, value = value } or value
        )
    end)
    return given
end

---@return moontensor.Term?
function Parser:bound()
    return not ENDS_BOUND[self:peek()] and self:expression() or nil
end

---@return moontensor.Term|moontensor.Slice
function Parser:index()
    local start = self:bound()
    if not self:accept(":") then
        return start or term.give_up()
    end
    local stop = self:bound()
    return {
        is_slice = true,
        start = start,
        stop = stop,
        step = self:accept(":") and self:bound() or nil,
    }
end

---@param a moontensor.Term
---@return moontensor.Term? longer with the field, index or call that follows, if one does
function Parser:suffix(a)
    local token, has_name = self:peek(), self:peek(1):find(NAME)
    -- In a[i:len(b)] the colon is a range's.
    local may_be_method = token == "." or token == ":" and type(a.value) ~= "number"
    if a.is_several and (token == "[" or token == ".") then
        term.give_up("that call has several results, not a tuple: assign them, as in u, v = f(x)")
    elseif may_be_method and has_name and self:has_arguments(2) then
        return calls.member(self, a, self:take(), self:take(), self:arguments())
    elseif has_name and self:accept(".") then
        return calls.field(self, a, self:take())
    elseif self:accept("[") then
        local entries = self:sequence("]", self.index)
        return entries[1] and indices.subscript(self, a, entries) or term.give_up()
    end
    return self:has_arguments(0) and calls.call(self, a, self:arguments()) or nil
end

---@return moontensor.Term
function Parser:operand()
    if IS_UNARY[self:peek()] then
        local symbol = self:take()
        local level = symbol == "not" and term.COMPARISON or term.UNARY
        return operators.unary(symbol, self:expression(level))
    end
    local a = self:atom()
    for longer in
        function()
            return self:suffix(a)
        end
    do
        a = longer
    end
    return a
end

---@param least? integer the level of the loosest operator to take
---@return moontensor.Term
function Parser:expression(least)
    local a, previous = self:operand(), nil
    while true do
        local level, right_level = operators.level(self:peek())
        if not level or level < (least or 0) then
            return a
        elseif level == term.COMPARISON and previous == level then
            term.give_up(
                "comparisons do not chain: for 1 < a < 3, use a:gt(1):logical_and(a:lt(3))"
            )
        end
        local symbol = self:take()
        a, previous = operators.binary(self, symbol, a, self:expression(right_level)), level
    end
end

---@return moontensor.Term[]
function Parser:expressions()
    local terms = {}
    repeat
        terms[#terms + 1] = self:expression()
    until not self:accept(",")
    return terms
end

---@return string
function Parser:statement()
    local prefix = self:accept("local") and "local " or ""
    local left, symbol = self:expressions(), self:peek():match("^(.+)=$")
    if self:accept("=") then
        return prefix .. term.join(left) .. " = " .. term.join(self:expressions())
    elseif #left == 1 and operators.level(symbol) and self:take() then
        return operators.update(self, symbol, left[1], self:expression())
    end
    return prefix .. term.join(left)
end

---Lua reads [[1, 2], [3, 4]] as a long string.
---@param source string
---@param at integer
---@return boolean
local function is_list(source, at)
    return source:find("^%[%[[%[ ]*[-%d.][-%d.e, ]*%]", at) ~= nil
        or source:find("^%[%[+[%w_.,%- ]+%], *%[", at) ~= nil
end

---@param source string
---@param reading moontensor.Reading
---@return string
return function(source, reading)
    local parser = setmetatable(reading --[[@as moontensor.Parser]], Parser)
    parser.tokens, parser.at = tokenize(source, is_list), 1
    local line = parser:statement()
    parser:accept(";")
    if not parser:accept("#") then -- Python's comment
        parser:expect("")
    end
    return line
end
