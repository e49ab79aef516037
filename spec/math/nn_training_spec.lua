local tn = require("moontensor")
local expect = require("spec.support.expect")

local nn = tn.nn

local function refuses(name, arguments, ...)
    expect.raises(function()
        nn[name]((table.unpack or unpack)(arguments))
    end, "nn." .. name .. ": ", ...)
end

describe("a loss", function()
    local logits = tn.tensor({ { 1, 2, 3 }, { 3, 2, 1 } })

    it("takes classes as a Lua table or number, from 1 or from 0", function()
        local rest = math.log(1 + math.exp(-1) + math.exp(-2))
        expect.values(nn.cross_entropy(logits, { 3, 2 }), rest + 0.5, 1e-12)
        expect.values(nn.cross_entropy(logits, { 2, 1 }, { base = 0 }), rest + 0.5, 1e-12)
        expect.values(nn.cross_entropy(logits[1], 1, { reduction = "none" }), rest + 2, 1e-12)
        assert.are.equal(math.huge, 1 / nn.cross_entropy({ 0, 1000 }, 2))
    end)

    it("refuses a class that does not exist, and never counts one from the end", function()
        refuses("cross_entropy", { logits, { 0, 1 } }, "from 1 to 3, got 0", "{base = 0}")
        refuses("cross_entropy", { logits, { 1, 3 }, { base = 0 } }, "from 0 to 2, got 3")
        refuses("cross_entropy", { logits, { 1, -1 } }, "got -1")
        refuses("cross_entropy", { logits, { 1, 1.5 } }, "1.5")
        refuses("cross_entropy", { logits, tn.tensor({ 1, 2 }) }, "integers", "float64")
    end)

    it("refuses a target that would only broadcast, and bad options", function()
        refuses("mse_loss", { tn.ones({ 3, 1 }), tn.ones({ 3 }) }, "(3, 1)", "(3)")
        refuses("binary_cross_entropy_with_logits", { logits, logits[1] }, "(2, 3)")
        refuses("binary_cross_entropy_with_logits", { logits[1], logits[1], logits }, "weight")
        refuses("cross_entropy", { logits, { 1 } }, "(2)", "(1)")
        refuses("cross_entropy", { logits, { 1, 1 }, { 1, 2 } }, "weight", "(3)")
        refuses("cross_entropy", { logits, { 1, 1 }, { label_smoothing = 2 } }, "from 0 to 1")
        refuses("mse_loss", { logits, logits, { reduction = "max" } }, "reduction")
    end)

    it("passes no gradient to an ignored example or an impossible class", function()
        local gradient =
            tn.grad(nn.cross_entropy)(tn.tensor({ { 0, 0, -math.huge }, { 1, 2, 3 } }), { 1, -100 })
        expect.values(gradient, { { -0.5, 0.5, 0 }, { 0, 0, 0 } }, 1e-12)
    end)
end)

describe("dropout", function()
    local x = tn.linspace(1, 2, 4000):astype("float32"):reshape(40, 100).T

    it("zeroes the share p, scales the rest, and has that mask as its gradient", function()
        local y = nn.dropout(x, 0.75, tn.random.new(1))
        local is_kept = y:ne(0)
        assert.is_true(math.abs(is_kept:mean() - 0.25) < 0.03) -- over four deviations
        expect.same(y, x * is_kept * 4)
        expect.same(tn.fuse(nn.dropout)(x, 0.75, tn.random.new(1)), y)
        local gradient = tn.grad(function(p)
            return nn.dropout(p, 0.75, tn.random.new(1)):sum()
        end)(x)
        expect.same(gradient, is_kept:astype("float32") * 4)
    end)

    it("gives a copy, and draws nothing, outside training", function()
        local rng = tn.random.new(1)
        local y = nn.dropout(x, 0.5, rng, { training = false })
        expect.same(y, x)
        assert.is_true(y:fill_(0):max() < x:min())
        assert.are.equal(tn.random.new(1):uniform(), rng:uniform())
    end)

    it("refuses bad arguments", function()
        refuses("dropout", { x, 1.5, tn.random.new(1) }, "from 0 to 1")
        refuses("dropout", { x, 0.5, 7 }, "generator")
        refuses("dropout", { x:astype("int32"), 0.5, tn.random.new(1) }, "int32")
    end)
end)

describe("batch_norm in training", function()
    local x, TRAINING = tn.tensor({ { 1 }, { 5 } }), { training = true, eps = 0 }

    it("moves the running statistics as constants, after an earlier use of them", function()
        local mean, variance = tn.zeros(1), tn.full(1, 4)
        local gradient = tn.grad(function(p)
            local before = nn.batch_norm(p, mean, variance, { eps = 0 })
            return (before + nn.batch_norm(p, mean, variance, TRAINING) + mean + variance):sum()
        end)(x)
        expect.values(gradient, { { 0.5 }, { 0.5 } }, 1e-12)
        expect.values({ mean:item(), variance:item() }, { 0.3, 4.4 }, 1e-12)
    end)

    it("leaves them alone if it raises", function()
        local mean, variance = tn.zeros(1), tn.ones(1)
        refuses(
            "batch_norm",
            { x, mean, variance:readonly(), TRAINING },
            "running_var",
            "read-only"
        )
        refuses("batch_norm", { x, mean, { 1 }, TRAINING }, "running_var", "tensor")
        refuses("batch_norm", { x, mean, variance, { 1, 2 }, TRAINING }, "weight")
        refuses("batch_norm", { x:slice(1, 1, 1), mean, variance, TRAINING }, "two values")
        refuses("batch_norm", { x }, "training")
        expect.values({ mean:item(), variance:item() }, { 0, 1 })
    end)
end)

describe("the gradient of a convolution's weight", function()
    it("has the same bits on any number of threads, and sums over every block of it", function()
        local threads, rng = tn.info().threads, tn.random.new(1)
        finally(function()
            tn.configure({ threads = threads })
        end)
        local x, g = rng:normal({ 6, 30, 20, 20 }), rng:normal({ 6, 200, 18, 18 })
        local function gradient(count)
            tn.configure({ threads = count })
            return tn.grad(function(weight)
                return (nn.conv2d(x, weight) * g):sum()
            end)(tn.zeros({ 200, 30, 3, 3 }))
        end
        local alone, patches = gradient(1), x:sliding_window({ 3, 3 }, { 3, 4 })
        assert.is_true(tn.array_equal(alone, gradient(3)))
        local wanted = tn.tensordot(g, patches, { { 1, 3, 4 }, { 1, 3, 4 } })
        assert.is_true((alone - wanted):abs():max() < 1e-10)
    end)
end)

describe("the gradient of attention", function()
    it("heeds a mask that is a Lua table of booleans", function()
        local gradient = tn.grad(function(value)
            local mask = { { true, false } }
            return nn.scaled_dot_product_attention({ { 1 } }, { { 1 }, { 1 } }, value, mask):sum()
        end)(tn.ones({ 2, 1 }))
        expect.values(gradient, { { 1 }, { 0 } })
    end)
end)

describe("the gradient of max_pool2d", function()
    it("goes to the last NaN, and skips a window of nothing but padding", function()
        local function gradient(x, ...)
            return tn.grad(function(p, ...)
                return nn.max_pool2d(p, ...):sum()
            end)(tn.tensor(x), ...)
        end
        expect.values(gradient({ { { 0 / 0, 0 / 0 }, { 9, 1 } } }, 2), { { { 0, 1 }, { 0, 0 } } })
        expect.values(gradient({ { { 7 } } }, 2, 1, 1, 2), { { { 0 } } })
    end)
end)
