-- Python's operators in Lua.
local term = require("moontensor.repl.numpy.term")

local HAS_BITWISE = _VERSION >= "Lua 5.3"
local POWER = 12

-- Python ranks these as Lua does. `name` is our function for it, and `logical` the one for masks.
local BINARY = {
    ["or"] = { level = 1, logical = "logical_or" },
    ["and"] = { level = 2, logical = "logical_and" },
    ["<"] = { level = 3, name = "lt", mirror = "gt" },
    ["<="] = { level = 3, name = "le", mirror = "ge" },
    [">"] = { level = 3, name = "gt", mirror = "lt" },
    [">="] = { level = 3, name = "ge", mirror = "le" },
    ["=="] = { level = 3, name = "eq", mirror = "eq" },
    ["~="] = { level = 3, name = "ne", mirror = "ne" },
    ["!="] = { level = 3, name = "ne", mirror = "ne", lua = "~=" },
    ["|"] = { level = 4, name = "bitwise_or", logical = "logical_or", is_new = true },
    ["&"] = { level = 6, name = "bitwise_and", logical = "logical_and", is_new = true },
    ["<<"] = { level = 7, name = "bitwise_left_shift", is_new = true },
    [">>"] = { level = 7, name = "bitwise_right_shift", is_new = true },
    [".."] = { level = 8 },
    ["+"] = { level = 9, name = "add" },
    ["-"] = { level = 9, name = "subtract" },
    ["*"] = { level = 10, name = "multiply" },
    ["/"] = { level = 10, name = "divide" },
    ["%"] = { level = 10, name = "remainder" },
    ["//"] = { level = 10, name = "floor_divide", is_new = true },
    ["@"] = { level = 10 },
    ["**"] = { level = POWER, name = "pow", lua = "^" },
    ["^"] = { level = POWER },
}

local operators = {}

---@param symbol string?
---@return integer? level nil if it is no binary operator
---@return integer? right_level the least that its right operand may have
function operators.level(symbol)
    local level = BINARY[symbol] and BINARY[symbol].level
    return level, level == POWER and term.UNARY or level and level + 1
end

---Enough arithmetic to tell the sign of an index such as n - 1.
---@param symbol string
---@param a any
---@param b any
---@return number?
local function fold(symbol, a, b)
    if type(a) == "number" and type(b) == "number" then
        return ({ ["+"] = a + b, ["-"] = a - b, ["*"] = a * b, ["//"] = math.floor(a / b) })[symbol]
    end
end

---@param symbol string
---@param a moontensor.Term
---@param b moontensor.Term
---@return moontensor.Term
local function infix(symbol, a, b)
    local level, right_level = operators.level(symbol)
    local left = term.at_level(a, level == POWER and term.LITERAL or level)
    return {
        text = ("%s %s %s"):format(
            left,
            BINARY[symbol].lua or symbol,
            term.at_level(b, right_level)
        ),
        level = level,
        kind = term.common_kind(a, b),
        value = fold(symbol, a.value, b.value),
        is_mask = a.is_mask and b.is_mask,
    }
end

---@param a moontensor.Term
---@return boolean
local function is_no_operand(a)
    return a.text == "nil" or type(a.value) == "string"
end

---@param reading moontensor.Reading
---@param symbol string
---@param a moontensor.Term
---@param b moontensor.Term
---@return moontensor.Term
local function compare(reading, symbol, a, b)
    local kind, row = term.common_kind(a, b), BINARY[symbol]
    if kind ~= "tensor" and kind ~= "array" or is_no_operand(a) or is_no_operand(b) then
        local plain = infix(symbol, a, b)
        plain.kind = "plain"
        return plain
    end
    -- Two tensors may be compared whole, with == and ~=.
    local is_whole = row.name == row.mirror and a.kind ~= "plain" and b.kind ~= "plain"
    reading.is_foreign = reading.is_foreign or kind == "tensor" and not is_whole
    reading.may_compare = true
    local mask = a.kind ~= "tensor" and b.kind == "tensor" and term.apply(row.mirror, b, a)
        or term.apply(row.name, a, b)
    mask.is_mask = true
    return mask
end

---@param name string
---@param a moontensor.Term
---@param b? moontensor.Term
---@return moontensor.Term
local function logical(name, a, b)
    local mask = term.apply(name, a, b)
    mask.is_mask = true
    return mask
end

---@param reading moontensor.Reading
---@param symbol string
---@param a moontensor.Term
---@param b moontensor.Term
---@return moontensor.Term
function operators.binary(reading, symbol, a, b)
    local row, are_masks = BINARY[symbol], a.is_mask and b.is_mask
    if row.mirror then
        return compare(reading, symbol, a, b)
    elseif symbol == "@" then
        local product = term.apply("matmul", a, b)
        product.kind = "array"
        return product
    elseif symbol == "^" and are_masks then
        return term.give_up("for a ^ b of masks, use a:logical_xor(b)")
    elseif row.is_new and HAS_BITWISE then
        return infix(symbol, a, b)
    elseif row.logical and are_masks then
        return logical(row.logical, a, b)
    elseif symbol == "//" and term.common_kind(a, b) == "plain" then
        return term.known(
            "math.floor(" .. infix("/", a, b).text .. ")",
            fold("//", a.value, b.value)
        )
    end
    return row.is_new and term.apply(row.name, a, b) or infix(symbol, a, b)
end

---@param symbol string
---@param a moontensor.Term
---@return moontensor.Term
function operators.unary(symbol, a)
    if a.is_mask and (symbol == "not" or symbol == "~" and not HAS_BITWISE) then
        return logical("logical_not", a)
    elseif symbol == "~" and not HAS_BITWISE then
        return term.apply("bitwise_invert", a)
    end
    local operand = term.at_level(a, a.text:find("^%-") and term.PREFIX or term.UNARY)
    local result = term.known((symbol == "not" and "not " or symbol) .. operand, nil, term.UNARY)
    result.kind = (symbol == "-" or symbol == "~") and a.kind or "plain"
    result.is_mask = symbol == "~" and a.is_mask
    if symbol == "-" then
        result.value = fold("-", 0, a.value)
    elseif symbol == "#" and a.value and a.kind == "tensor" then
        result.value = #a.value
    end
    return result
end

---Only a variable's own tensor is written in place: an index may give a copy, or a number.
---@param reading moontensor.Reading
---@param symbol string such as "+" for +=
---@param target moontensor.Term
---@param b moontensor.Term
---@return string
function operators.update(reading, symbol, target, b)
    local name = BINARY[symbol].name
    if symbol == "^" then
        term.give_up("for a ^= b, use a:pow_(b), or if it is Python's, a:bitwise_xor_(b)")
    elseif name and target.kind == "tensor" and target.value then
        return term.apply(name .. "_", target, b).text
    end
    return target.text .. " = " .. operators.binary(reading, symbol, target, b).text
end

return operators
