local rng = require("moontensor").random.new(1)

return {
    normal = function()
        return rng:normal(1e7, "float32")
    end,
    uniform = function()
        return rng:uniform(1e7, "float32")
    end,
    integers = function()
        return rng:integers(0, 999, 1e6)
    end,
    permutation = function()
        return rng:permutation(1e6, { base = 0 })
    end,
}
