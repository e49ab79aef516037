-- Picking, placing and joining.
local check = require("moontensor.support.check")
local rules = require("moontensor.gradients.rules.define")

rules.add("concat", {
    by = "tensors",
    takes_list = true,
    run = function(g, a)
        local axis, gradients, done = check.axis(a.axis or 1, g.ndim), {}, 0
        for k, shape in ipairs(a.shapes) do
            gradients[k], done = g:slice(axis, done + 1, done + shape[axis]), done + shape[axis]
        end
        return gradients
    end,
})

rules.add("index_add_", {
    by = "values",
    ignores = "x",
    adds = true,
    run = function(g, a)
        return g:take(a.indices, a.axis or 1, { base = a.base })
    end,
})

rules.add("take", {
    by = "x",
    into = function(sum, g, a)
        sum:index_add_(a.indices, g, a.axis or 1, { base = a.base })
    end,
})
