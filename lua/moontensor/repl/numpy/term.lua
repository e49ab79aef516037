-- A term is a piece of a respelled line: its Lua text, and what is known of its value without
-- running anything.
local tn = require("moontensor.core").module

---@class moontensor.Term
---@field text string
---@field level integer how tightly the text binds, by Lua's precedence
---@field kind? "tensor"|"array"|"plain" an array is a tensor or a number; nil is unknown
---@field value? any that of a constant or a variable
---@field is_mask? boolean
---@field is_several? boolean whether it is a call with several results, which are a tuple in Python
---@field items? moontensor.Term[] those of a list or a tuple
---@field space? string the library's name that the text is, such as "" or "linalg."
---@field is_numpy? boolean whether that library was written as np

---One reading of a line.
---@class moontensor.Reading
---@field variables table
---@field base integer what the person is taken to count from
---@field notes string[]
---@field is_foreign? boolean whether it has something that compiles as Lua, but cannot work
---@field may_compare? boolean whether it compares what may be a tensor
---@field is_from_zero? boolean whether it has something that only NumPy's counting explains

local term = { COMPARISON = 3, SUM = 9, PRODUCT = 10, UNARY = 11, LITERAL = 13, PREFIX = 14 }

---Ends a reading that would be a guess.
---@param advice? string
---@return any never
function term.give_up(advice)
    error({ advice = advice }, 0)
end

---@param reading moontensor.Reading
---@param note string
function term.note(reading, note)
    for _, earlier in ipairs(reading.notes) do
        if earlier == note then
            return
        end
    end
    table.insert(reading.notes, note)
end

---@param text string
---@param value any
---@param level? integer
---@return moontensor.Term
function term.known(text, value, level)
    local is_tensor = tn.is_tensor(value)
    return {
        text = text,
        level = level or term.PREFIX,
        value = value,
        kind = is_tensor and "tensor" or value ~= nil and "plain" or nil,
        is_mask = is_tensor and value.dtype == "bool",
    }
end

---@param a moontensor.Term
---@return boolean
function term.is_array(a)
    return a.kind == "tensor" or a.kind == "array"
end

---@param a moontensor.Term
---@param level integer
---@return string text in parentheses, if it binds less tightly than that
function term.at_level(a, level)
    return a.level < level and "(" .. a.text .. ")" or a.text
end

---@param terms moontensor.Term[]
---@return string
function term.join(terms)
    local texts = {}
    for k, a in ipairs(terms) do
        texts[k] = a.text
    end
    return table.concat(texts, ", ")
end

---@param items moontensor.Term[]
---@return moontensor.Term
function term.list(items)
    local text = "{" .. term.join(items) .. "}"
    return { text = text, level = term.LITERAL, kind = "plain", items = items }
end

---@param a moontensor.Term
---@return moontensor.Term tensor if it is a list, and otherwise the same
function term.as_tensor(a)
    return a.items and { text = "tn.tensor" .. a.text, level = term.PREFIX, kind = "tensor" } or a
end

---@param a moontensor.Term
---@param b? moontensor.Term
---@return string? kind of an elementwise result
function term.common_kind(a, b)
    b = b or a
    return (a.kind == "tensor" or b.kind == "tensor") and "tensor"
        or (a.kind == "array" or b.kind == "array") and "array"
        or a.kind and b.kind
end

---A method call, or where the first operand may be no tensor, a call of tn's function.
---@param name string
---@param a moontensor.Term
---@param b? moontensor.Term
---@return moontensor.Term
function term.apply(name, a, b)
    local text = (a.kind == "tensor" or not a.kind)
            and ("%s:%s(%s)"):format(term.at_level(a, term.PREFIX), name, b and b.text or "")
        or ("tn.%s(%s)"):format(name, term.join({ a, b }))
    return { text = text, level = term.PREFIX, kind = term.common_kind(a, b) }
end

return term
