-- The layers that are a matrix of weights, and softmax. Like the other layers' rules, these compute
-- the gradients of 16-bit floats in float32.
local layers = require("moontensor.support.layers")
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local widened = layers.widened

local KEEP = { keepdims = true }

---@param x Tensor
---@return Tensor matrix with the same last axis
local function as_rows(x)
    local rows = 1
    for axis = 1, x.ndim - 1 do
        rows = rows * x:len(axis)
    end
    return x.ndim == 2 and x or x:reshape(rows, x:len(-1))
end

rules.add("nn.linear", {
    by = "x weight bias",
    needs = { x = "weight", weight = "x" },
    run = function(g, a, wanted)
        local rows = as_rows(g)
        return wanted.x and g:matmul(a.weight),
            wanted.weight and rows.T:matmul(as_rows(a.x)),
            wanted.bias and rows:sum(1)
    end,
})

rules.add("nn.embedding", {
    by = "weight",
    into = function(sum, g, a)
        sum:index_add_(a.indices, g, 1, { base = a.base })
    end,
})

rules.add("nn.softmax", {
    by = "x",
    needs = "result",
    run = function(g, a)
        local y = widened(a.result)
        return y * (g - (g * y):sum(a.axis or -1, KEEP))
    end,
})

rules.add("nn.log_softmax", {
    by = "x",
    needs = "result",
    run = function(g, a)
        return g - tn.exp(widened(a.result)) * widened(g):sum(a.axis or -1, KEEP)
    end,
})
