local rng = require("moontensor").random.new(1)

local functions = {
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

for _, dtype in ipairs({ "float32", "float64" }) do
    functions["exponential " .. dtype] = function()
        return rng:exponential(1e6, dtype)
    end
end
for _, lam in ipairs({ 0.1, 4, 50, 100, 1000000 }) do
    functions["poisson(" .. lam .. ")"] = function()
        return rng:poisson(1e6, { lam = lam })
    end
end
return functions
