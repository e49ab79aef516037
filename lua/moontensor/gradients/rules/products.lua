-- Matrix products.
local rules = require("moontensor.gradients.rules.define")

rules.add("matmul linalg.matmul", {
    by = "a b",
    needs = { a = "b", b = "a" },
    run = function(g, a, wanted)
        return wanted.a and g:matmul(a.b.mT), wanted.b and a.a.mT:matmul(g)
    end,
})
