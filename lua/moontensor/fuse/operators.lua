-- Between Lua numbers an operator is Lua's own, as it would be without fusion.
local internal = require("moontensor.core").internal

local type = type

-- stylua: ignore
local OPERATORS = {
    __add = function(a, b) return a + b end,
    __sub = function(a, b) return a - b end,
    __mul = function(a, b) return a * b end,
    __div = function(a, b) return a / b end,
    __mod = function(a, b) return a % b end,
    __pow = function(a, b) return a ^ b end,
    __unm = function(a) return -a end,
}
for _, event in ipairs({ "idiv", "band", "bor", "bxor", "bnot", "shl", "shr" }) do
    OPERATORS["__" .. event] = internal[event] -- from Lua 5.3 on
end

---@param name string of a metamethod or a function
---@param x any
---@param y any
---@return function? operator nil if this is work for the library
return function(name, x, y)
    return type(x) == "number" and (y == nil or type(y) == "number") and OPERATORS[name] or nil
end
