-- The rows of src/kernel/elementwise/rows.h. At ties and kinks they follow PyTorch.
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local ipairs, unpack = ipairs, table.unpack or unpack

---@param names string
---@param ... { [1]: string, [2]: string, [3]: function } each input, what it needs, and its gradient
local function elementwise(names, ...)
    local inputs, by, needs = { ... }, {}, {}
    for k, input in ipairs(inputs) do
        by[k], needs[input[1]] = input[1], input[2]
    end
    rules.add(names, {
        by = table.concat(by, " "),
        needs = needs,
        is_elementwise = true,
        run = function(g, a, wanted)
            local gradients = {}
            for k, input in ipairs(inputs) do
                gradients[k] = wanted[input[1]] and input[3](g, a)
            end
            return unpack(gradients, 1, #inputs)
        end,
    })
end

-- stylua: ignore start
elementwise("add __add",
    { "x1", "", function(g) return g end },
    { "x2", "", function(g) return g end })
elementwise("subtract sub __sub",
    { "x1", "", function(g) return g end },
    { "x2", "", function(g) return -g end })
elementwise("multiply mul __mul",
    { "x1", "x2", function(g, a) return g * a.x2 end },
    { "x2", "x1", function(g, a) return g * a.x1 end })
elementwise("divide div __div",
    { "x1", "x2", function(g, a) return g / a.x2 end },
    { "x2", "x2 result", function(g, a) return -g * (a.result / a.x2) end })
elementwise("negative", { "x", "", function(g) return -g end })
elementwise("__unm", { "x1", "", function(g) return -g end })
rules.public.__unm.ignores.x2 = 1 -- Lua passes the operand twice
elementwise("exp", { "x", "result", function(g, a) return g * a.result end })
elementwise("sin", { "x", "x", function(g, a) return g * tn.cos(a.x) end })
elementwise("cos", { "x", "x", function(g, a) return -g * tn.sin(a.x) end })
-- stylua: ignore end

rules.constant("eq ne lt le gt ge")
