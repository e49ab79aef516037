-- sweep.py names each function by its code, whose last statement gives the result.
local compile = loadstring or load

local TEMPLATE = [[
local tn = require "moontensor"
local from_0, reverse, every_2nd = { base = 0 }, { step = -1 }, { step = 2 }
return function(a, b, c) %s return %s end]]

return setmetatable({}, {
    __index = function(_, code)
        local statements, result = code:match("^(.*;)(.*)$")
        return assert(compile(TEMPLATE:format(statements or "", result or code)))()
    end,
})
