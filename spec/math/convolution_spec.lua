local tn = require("moontensor")
local expect = require("spec.support.expect")
local nn = tn.nn

---Small whole numbers, so that every order of addition gives the same sums.
local function pattern(shape, period)
    local ones = tn.ones(shape, "float32")
    return (ones:reshape(-1):cumulative_sum(1) * 3 % (period or 7) - 3):reshape(shape)
end

local function refuses(name, arguments, ...)
    local message = expect.raises(function()
        nn[name]((table.unpack or unpack)(arguments))
    end)
    for _, fragment in ipairs({ name, ... }) do
        assert.matches(fragment, message, 1, true)
    end
end

describe("a convolution along one axis", function()
    it("correlates, with or without a batch", function()
        local x, weight = { { 1, 2, 3, 4 } }, { { { 1, 10 } } }
        expect.values(nn.conv1d(x, weight), { { 21, 32, 43 } })
        expect.values(nn.conv1d({ x }, weight, { 100 }, 2, 1), { { { 110, 132, 104 } } })
        expect.values(nn.conv1d(x, weight, { padding = "same" }), { { 21, 32, 43, 4 } })
    end)

    it("speaks of one axis when it refuses", function()
        local x, weight = tn.ones({ 2, 5 }), tn.ones({ 1, 2, 3 })
        refuses("conv1d", { x[1], weight }, "(batch, channels, length)", "(5)")
        refuses("conv1d", { x, weight[1] }, "length", "(2, 3)")
        refuses("conv1d", { x, weight, { stride = { 1, 2 } } }, "stride", "one number")
        refuses("conv1d", { x, weight, { dilation = 3 } }, "spans 7", "axis 2")
    end)
end)

describe("a transposed convolution", function()
    it("adds a copy of the weight for each element, a stride apart", function()
        local x, weight = { { 1, 2 } }, { { { 1, 10, 100 } } }
        expect.values(nn.conv_transpose1d(x, weight, nil, 2), { { 1, 10, 102, 20, 200 } })
        expect.values(nn.conv_transpose1d(x, weight, { 5 }, 2, 1, 1), { { 15, 107, 25, 205 } })
        expect.values(nn.conv_transpose1d(tn.ones({ 0, 1 }), tn.ones({ 0, 1, 2 }), { 7 }), {
            { 7, 7 },
        })
    end)

    it("is the adjoint of the convolution with the same weight", function()
        local x, weight = pattern({ 2, 34, 38, 40 }), pattern({ 6, 17, 3, 2 }, 5)
        local settings = { stride = 2, padding = { 1, 0 }, dilation = { 1, 2 }, groups = 2 }
        local y = nn.conv2d(x, weight, settings)
        local z = pattern(y.shape, 11)
        settings.output_padding = 1
        local back = nn.conv_transpose2d(z, weight, settings)
        assert.equal((y * z):astype("float64"):sum(), (x * back):astype("float64"):sum())
    end)

    it("refuses shapes and settings that do not fit", function()
        local x, weight, name = tn.ones({ 2, 2, 2 }), tn.ones({ 2, 3, 2, 2 }), "conv_transpose2d"
        refuses(name, { x, weight[1] }, "(channels, filters / groups, height, width)")
        refuses(name, { x, weight:moveaxis(1, 2) }, "needs 3 channels", "has 2")
        refuses(name, { x, weight, { 1, 2, 3 }, { groups = 2 } }, "bias", "(6)")
        refuses(name, { x, weight, { stride = 2, output_padding = 2 } }, "output_padding")
        refuses(name, { x, weight, { padding = 2 } }, "padding 2 leaves nothing")
        refuses(name, { x, weight, { padding = "same" } }, "padding")
    end)
end)

describe("the quick methods of conv2d", function()
    it("agree with the direct one, which takes float64 and spread-out pixels", function()
        for _, size in ipairs({ 1, 3 }) do
            local x, weight = pattern({ 2, 70, 7, 19 }), pattern({ 17, 70, size, size }, 5)
            local spread, bias = x:astype("float64"):flip(4):copy():flip(4), pattern({ 17 })
            local wanted = nn.conv2d(spread, weight, bias, 1, "same"):astype("float32")
            expect.same(nn.conv2d(x, weight, bias, 1, "same"), wanted)
        end
    end)

    it("give the same bits on any number of threads, as do products with few rows", function()
        local before = tn.info().threads
        finally(function()
            tn.configure({ threads = before })
        end)
        local x, weight = pattern({ 40, 33, 30 }) / 7, pattern({ 40, 40, 3, 3 }, 11) / 3
        local wide = pattern({ 400, 600 }, 11) / 3
        local function results(threads)
            tn.configure({ threads = threads })
            return {
                nn.conv2d(x, weight):tobytes(),
                nn.conv2d(x, weight:reshape(360, 40, 1, 1)):tobytes(),
                nn.conv_transpose2d(x, wide:reshape(40, -1, 2, 3):slice(2, 1, 70)):tobytes(),
                nn.linear(x:reshape(66, 600):slice(1, 1, 33), wide):tobytes(),
            }
        end
        assert.is_true(table.concat(results(1)) == table.concat(results(7)))
    end)

    it("keep an infinity within its windows, and make no NaN of it", function()
        local x = tn.ones({ 16, 10, 10 }, "float32")
        x:set(1, 5, 5, math.huge)
        local wanted = tn.full({ 16, 8, 8 }, 144, "float32")
        wanted[{ {}, { 3, 5 }, { 3, 5 } }] = math.huge
        expect.same(nn.conv2d(x, tn.ones({ 16, 16, 3, 3 }, "float32")), wanted)
    end)
end)

describe("attention with a cache", function()
    local attend = nn.scaled_dot_product_attention

    it("gives the last queries what they get in the whole sequence", function()
        local q, k, v = pattern({ 9, 4 }), pattern({ 9, 4 }, 5), pattern({ 9, 3 }, 11)
        local whole = attend(q, k, v, { is_causal = true })
        expect.same(attend(q:slice(1, 7), k, v, { is_causal = "end" }), whole:slice(1, 7), 1e-6)
        expect.values(attend({ { 1 }, { 1 } }, { { 1 } }, { { 5 } }, { is_causal = "end" }), {
            { 0 },
            { 5 },
        })
    end)

    it("names enable_gqa when the heads differ", function()
        local q, name = tn.ones({ 4, 1, 2 }), "scaled_dot_product_attention"
        local two, three = tn.ones({ 2, 5, 2 }), tn.ones({ 3, 5, 2 })
        refuses(name, { q, two, two }, "pass enable_gqa = true")
        refuses(name, { q, three, three, { enable_gqa = true } }, "a multiple")
    end)
end)
