local tn = require("moontensor")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")

local nn = tn.nn

-- Small whole numbers, so that sums of products are exact in any order.
local function pattern(shape, dtype)
    local t = tn.zeros(shape)
    return (tn.arange(t.size) ^ 2 % 13 % 7 - 3):reshape(shape):astype(dtype or "float32")
end

local function refuses(name, arguments, ...)
    expect.raises(function()
        nn[name]((table.unpack or unpack)(arguments))
    end, "nn." .. name .. ": ", ...)
end

describe("activations", function()
    local function logistic(x)
        return 1 / (1 + math.exp(-x))
    end

    it("follow their formulas, in whole vectors and past them", function()
        local x = tn.range(-9, 9) / 2
        for _, dtype in ipairs({ "float32", "float64" }) do
            local t = x:astype(dtype)
            local relu, sigmoid, silu = nn.relu(t), nn.sigmoid(t), nn.silu(t)
            local gelu = nn.gelu(t, { approximate = "tanh" })
            for i, v in x:rows() do
                local inner = math.sqrt(8 / math.pi) * (v + 0.044715 * v ^ 3)
                expect.values(
                    { relu[i], sigmoid[i], silu[i], gelu[i] },
                    { math.max(v, 0), logistic(v), v * logistic(v), v * logistic(inner) },
                    dtype == "float32" and 1e-6 or 1e-14
                )
            end
        end
        -- The normal distribution's share below one standard deviation.
        expect.values(nn.gelu(1), 0.8413447460685429, 1e-15)
    end)

    it("saturate, and pass NaN on", function()
        expect.values(nn.sigmoid({ -math.huge, -1e4, 1e4, 0 / 0 }), { 0, 0, 1, 0 / 0 })
        expect.values(nn.relu({ 0 / 0, -math.huge }), { 0 / 0, 0 })
    end)

    it("write to an output, which may be the input", function()
        local t = tn.tensor({ -1, 2, -3 }, "int8")
        assert.is_true(rawequal(t, nn.relu(t, t, { where = { true, true, false } })))
        expect.values(t, { 0, 2, -3 })
        refuses("sigmoid", { t }, "int8", "astype")
        refuses("silu", { { 1, 2, 3 }, t }, "int8")
        refuses("relu", { { 1, 2 }, tn.zeros({ 3 }) }, "(2)", "(3)")
        refuses("sigmoid", { t, tn.zeros({ 3 }, "float32") }, "int8", "astype")
    end)

    it("compute in float64 for such an output", function()
        local x = tn.tensor({ -1, 0.5, 3 }, "float32")
        local wanted = { logistic(-1), logistic(0.5), logistic(3) }
        expect.values(nn.sigmoid(x, tn.zeros({ 3 })), wanted, 1e-14)
    end)

    it("give a row-major result, as the other layers do", function()
        assert.is_true(nn.relu(tn.ones({ 2, 3 }).T).is_contiguous)
    end)
end)

describe("softmax and the norms", function()
    it("match their definitions for every length, axis and layout", function()
        for _, length in ipairs({ 1, 3, 8, 16, 17, 70, 1100 }) do
            local x = pattern({ 18, length }, "float64")
            local wanted = x:exp() / x:exp():sum(2, { keepdims = true })
            local centred = x - x:mean(2, { keepdims = true })
            local weight = pattern({ length })
            local function scaled(t)
                return t / ((t * t):mean(2, { keepdims = true }) + 0.5):sqrt() * weight
            end
            local function close(actual, expected)
                assert.is_true((actual - expected):abs():max() < 1e-5)
            end
            for _, t in ipairs({ x, x:astype("float32"), x.T:astype("float32").T }) do
                close(nn.softmax(t), wanted)
                close(nn.softmax(t.T, 1), wanted.T)
                close(nn.log_softmax(t + 1000), wanted:log())
                close(nn.layer_norm(t, length, weight, weight, 0.5), scaled(centred) + weight)
                close(nn.rms_norm(t, { weight = weight, eps = 0.5 }), scaled(x))
            end
        end
    end)

    it("give masked scores exactly nothing, and spread a NaN", function()
        expect.values(
            nn.softmax({ { 5, -math.huge }, { 0 / 0, 1 } }),
            { { 1, 0 }, { 0 / 0, 0 / 0 } }
        )
    end)

    it("keep a large mean out of the variance", function()
        local x = tn.tensor({ 1e6 - 1, 1e6 + 1 }, "float32"):tile(50)
        expect.values(nn.layer_norm(x, { eps = 0 }), tn.tile({ -1, 1 }, 50), 1e-6)
    end)

    it("normalise channels by their running statistics", function()
        local x = { { { 3, 5 }, { 10, 40 } } }
        local y = nn.batch_norm(x, { 1, 10 }, { 4, 9 }, { 1, 2 }, { 0, 1 }, { eps = 0 })
        expect.values(y, { { { 1, 2 }, { 1, 21 } } }, 1e-15)
    end)

    it("refuse shapes that do not fit", function()
        local x = tn.ones({ 2, 3 })
        refuses("softmax", { x, 3 }, "axis 3")
        refuses("softmax", { x:astype("complex64") }, "complex64")
        refuses("layer_norm", { x, { 2 } }, "(2, 3)", "(2)")
        refuses("layer_norm", { x, 3, { 1, 2 } }, "weight", "(2)")
        refuses("layer_norm", { x, x[1] }, "before the weight")
        refuses("rms_norm", { x, { eps = -1 } }, "eps")
        refuses("batch_norm", { x, { 0, 0, 0 }, { 1 } }, "running_var", "(3)")
    end)
end)

describe("conv2d", function()
    -- The definition: a sum over the taps of shifted images.
    local function by_shifting(x, weight, s)
        local padded =
            x:pad({ { 0, 0 }, { 0, 0 }, { s.padding, s.padding }, { s.padding, s.padding } })
        local function shifted(tap, axis)
            local after = (weight:len(axis) - tap) * s.dilation
            return { 1 + (tap - 1) * s.dilation, -1 - after, step = s.stride }
        end
        local sum = 0
        for i = 1, weight:len(3) do
            for j = 1, weight:len(4) do
                local part = padded[{ {}, {}, shifted(i, 3), shifted(j, 4) }]
                local grouped = part:reshape(#x, s.groups, weight:len(2), -1)
                local taps = weight[{ {}, {}, i, j }]:reshape(s.groups, -1, weight:len(2))
                sum = sum + taps:matmul(grouped):reshape(#x, #weight, part:len(3), part:len(4))
            end
        end
        return sum
    end

    it("matches the definition across tiles, passes and blocks of filters", function()
        for _, case in ipairs({
            { { 2, 3, 9, 11 }, { 7, 3, 3, 2 }, 1, 1, 1 },
            { { 1, 70, 6, 5 }, { 101, 70, 3, 3 }, 2, 1, 1 },
            { { 1, 4, 20, 300 }, { 4, 1, 3, 3 }, 1, 2, 2 },
            { { 1, 4, 30, 31 }, { 18, 2, 2, 3 }, 3, 4, 9 },
            { { 19, 6, 1, 2 }, { 10, 3, 1, 1 }, 1, 0, 1 },
            { { 1, 100, 5, 5 }, { 5, 100, 1, 1 }, 1, 0, 1 },
        }) do
            local x, weight, bias = pattern(case[1]), pattern(case[2]), pattern({ case[2][1] })
            local settings = { stride = case[3], padding = case[4], dilation = case[5] }
            settings.groups = x:len(2) / weight:len(2)
            local wanted = by_shifting(x, weight, settings) + bias:reshape(-1, 1, 1)
            for _, variant in ipairs(strided(x)) do
                assert.is_true(
                    tn.array_equal(nn.conv2d(variant.tensor, weight, bias, settings), wanted)
                )
            end
            assert.is_true(
                tn.array_equal(nn.conv2d(x[1]:astype("float64"), weight, bias, settings), wanted[1])
            )
        end
    end)

    it("pads to the same size with the odd element last", function()
        local y = nn.conv2d({ { { 1, 2, 3 } } }, { { { { 1, 10 } } } }, { padding = "same" })
        expect.values(y, { { { 21, 32, 3 } } })
    end)

    it("gives the bias alone when there are no channels", function()
        expect.values(
            nn.conv2d(tn.ones({ 0, 1, 1 }), tn.ones({ 1, 0, 1, 1 }), { 7 }),
            { { { 7 } } }
        )
    end)

    it("needs little memory beyond its result, however far apart the taps are", function()
        local x, weight = tn.ones({ 8, 128, 128 }, "float32"), tn.ones({ 1, 8, 7, 7 }, "float32")
        local before = tn.info().threads
        finally(function()
            tn.configure({ memory_limit = math.huge, threads = before })
        end)
        require("spec.support.runtime").collect()
        tn.configure({ memory_limit = tn.memory().live + 2 ^ 20, threads = 1 })
        assert.equal(8 * 49, nn.conv2d(x, weight):max())
        assert.equal(8, nn.conv2d(x, weight, { dilation = 2 ^ 28, padding = "same" }):max())
    end)

    it("refuses shapes and settings that do not fit", function()
        local x, weight = tn.ones({ 1, 4, 5, 5 }), tn.ones({ 2, 4, 3, 3 })
        refuses("conv2d", { x[1][1], weight }, "(5, 5)")
        refuses("conv2d", { x, weight[1] }, "(4, 3, 3)")
        refuses("conv2d", { x, weight, { 1, 2, 3 } }, "bias", "(3)")
        refuses("conv2d", { x, weight, { groups = 2 } }, "(2, 4, 3, 3)", "(1, 4, 5, 5)")
        refuses("conv2d", { x, weight, { groups = 0 } }, "0 groups")
        refuses("conv2d", { x, weight, { dilation = 3 } }, "spans 7", "axis 3")
        refuses("conv2d", { x, weight, { stride = 0 } }, "stride")
        refuses("conv2d", { x, weight, { padding = 2 ^ 62 } }, "padding")
        refuses("conv2d", { x, weight, { padding = "same", stride = 2 } }, "stride of 1")
    end)
end)

describe("pooling and resizing", function()
    local function image()
        return tn.range(1, 9):reshape(1, 3, 3)
    end

    it("pool whole windows, or partial ones with ceil_mode", function()
        expect.values(nn.max_pool2d(image(), 2), { { { 5 } } })
        local bytes = nn.max_pool2d(image():astype("uint8"), 2, { ceil_mode = true })
        expect.tensor(bytes, "uint8", { 1, 2, 2 }, { { { 5, 6 }, { 8, 9 } } })
        expect.values(nn.max_pool2d(-image(), 2, 2, 1), { { { -1, -2 }, { -4, -5 } } })
        expect.values(nn.max_pool2d({ { { 0 / 0, 1, 2 } } }, { 1, 2 }, 1), { { { 0 / 0, 2 } } })
        expect.values(nn.avg_pool2d(image(), 2, 2, 1), { { { 0.25, 1.25 }, { 2.75, 7 } } })
        local inside = nn.avg_pool2d(image(), 2, 2, 1, { count_include_pad = false })
        expect.values(inside, { { { 1, 2.5 }, { 5.5, 7 } } })
        expect.values(nn.max_pool2d(image(), 2 ^ 30, 2 ^ 30, 2 ^ 29), { { { 9 } } })
    end)

    it("interpolate between centres, or between corners", function()
        local x = { { { 0, 4 } } }
        expect.values(nn.interpolate(x, 4), { { { 0, 0, 4, 4 } } })
        expect.values(nn.interpolate(x, 4, { mode = "linear" }), { { { 0, 1, 3, 4 } } })
        local corners = nn.interpolate(x, 5, { mode = "linear", align_corners = true })
        expect.values(corners, { { { 0, 1, 2, 3, 4 } } })
        local halved =
            nn.interpolate(image()[tn.newaxis], { scale_factor = 0.5, mode = "bilinear" })
        expect.values(halved, { { { { 3 } } } })
        expect.values(
            nn.interpolate({ image():totable() }, 1, { mode = "area" }),
            { { { { 5 } } } },
            1e-15
        )
    end)

    it("refuse settings that do not fit", function()
        local x = image()
        refuses("max_pool2d", { x, 4 }, "spans 4")
        refuses("max_pool2d", { x, 2, 1, 2 }, "half")
        refuses("avg_pool2d", { x, { 1, 2, 3 } }, "kernel_size")
        refuses("avg_pool2d", { x:astype("int32"), 2 }, "astype")
        refuses("interpolate", { x }, "size", "scale_factor")
        refuses("interpolate", { x, 0 }, "from 3 to 0")
        refuses("interpolate", { x, { 2, 2 } }, "size", "(1, 3, 3)")
        refuses("interpolate", { x, 2, { mode = "bilinear" } }, "bilinear", "(1, 3, 3)")
        refuses("interpolate", { x, 2, { align_corners = true } }, "nearest")
    end)
end)

describe("linear, embedding and attention", function()
    it("add a bias to 16-bit floats before they are rounded", function()
        expect.tensor(
            nn.linear(tn.tensor({ 300 }, "float16"), { { 300 } }, { -60000 }),
            "float16",
            { 1 },
            { 30000 }
        )
    end)

    it("refuse a negative index, which is padding and not a row from the end", function()
        refuses("embedding", { { -100 }, tn.ones({ 200, 2 }), { base = 0 } }, "negative", "-100")
        for _, dtype in ipairs({ "int8", "float16", "bfloat16" }) do
            refuses("embedding", { tn.tensor({ 1, -1 }, dtype), tn.ones({ 2, 2 }) }, "negative")
        end
    end)

    it("use PyTorch's layouts", function()
        expect.values(
            nn.linear({ 1, 2 }, { { 1, 0 }, { 3, 4 }, { 0, 1 } }, { 0, 0, 5 }),
            { 1, 11, 7 }
        )
        expect.values(
            nn.embedding({ 1, 0 }, { { 1, 2 }, { 3, 4 } }, { base = 0 }),
            { { 3, 4 }, { 1, 2 } }
        )
        refuses("linear", { { 1, 2, 3 }, { { 1, 2 } } }, "(3)", "(1, 2)")
        refuses("embedding", { { 3 }, { { 1 }, { 2 } } }, "index 3")
    end)

    it("give an input table the dtype of the weights", function()
        local row, kernel = tn.ones({ 1, 2 }, "float32"), tn.ones({ 1, 1, 1, 1 }, "float32")
        expect.tensor(nn.linear({ 1, 2 }, row), "float32", { 1 }, { 3 })
        for _, result in ipairs({
            nn.conv2d({ { { 1, 2 } } }, kernel),
            nn.scaled_dot_product_attention({ { 1, 2 } }, row, row),
            nn.layer_norm({ 1, 2 }, nil, row[1]),
            nn.rms_norm({ 1, 2 }, nil, row[1]),
            nn.batch_norm({ { 1, 2 } }, row[1], row[1]),
        }) do
            assert.equal("float32", result.dtype)
        end
    end)

    it("attend as softmax between two products does, across blocks of queries", function()
        local attend = nn.scaled_dot_product_attention
        local q, k, v = pattern({ 4, 100, 4 }), pattern({ 2, 110, 4 }) / 2, pattern({ 2, 110, 3 })
        local scores = q:matmul(k:repeat_interleave(2, 1).mT) / 2
        local seen = tn.ones({ 100, 110 }, "bool"):tril()
        local wanted = nn.softmax(tn.where(seen, scores, -math.huge))
            :matmul(v:repeat_interleave(2, 1))
        expect.same(attend(q, k, v, { is_causal = true, enable_gqa = true }), wanted, 1e-5)
        expect.same(attend(q, k, v, seen, { enable_gqa = true }), wanted, 1e-5)
        expect.same(
            attend(q, k, v, seen:astype("float32"):log(), { enable_gqa = true }),
            wanted,
            1e-5
        )
        expect.values(attend({ { 1 } }, { { 1 } }, { { 5 } }, { { false } }), { { 0 } })
        refuses("scaled_dot_product_attention", { q, k, v }, "(4, 100, 4)", "(2, 110, 4)")
        refuses("scaled_dot_product_attention", { k, k, v, seen }, "(100, 110)")
        refuses("scaled_dot_product_attention", { k, k, v, true }, "eq")
    end)
end)

describe("pooling at its edges", function()
    it("takes a row with more than 2^20 taps in parts", function()
        local width, size = 2100, 1024
        local x = tn.range(1, 2 * width):reshape(1, 2, width)
        local last = x:slice(3, size)
        expect.same(tn.nn.max_pool2d(x, { 1, size }, 1), last)
        expect.same(tn.nn.avg_pool2d(x, { 1, size }, 1), last - (size - 1) / 2)
    end)

    it("gives minus infinity where a dilated window sees only padding, as PyTorch does", function()
        local x = tn.tensor({ { { 1, 2 } } })
        expect.values(
            tn.nn.max_pool2d(x, { 2, 1 }, 1, { 1, 0 }, { 2, 1 }),
            { { { -1 / 0, -1 / 0 } } }
        )
    end)

    it("refuses to divide by zero", function()
        expect.raises(function()
            tn.nn.avg_pool2d(tn.ones({ 1, 2, 2 }), 2, { divisor_override = 0 })
        end, "avg_pool2d: ", "divisor_override")
    end)
end)

describe("attention at its edges", function()
    local attend = tn.nn.scaled_dot_product_attention

    it("weighs all values alike where there are no features to compare", function()
        local values = tn.tensor({ { 1, 2 }, { 3, 6 } })
        for _, options in ipairs({ {}, { scale = 1 } }) do
            local result = attend(tn.zeros({ 1, 0 }), tn.zeros({ 2, 0 }), values, nil, options)
            expect.values(result, { { 2, 4 } })
        end
    end)

    it("gives zeros where there are no keys", function()
        local result = attend(tn.ones({ 1, 3 }), tn.ones({ 0, 3 }), tn.ones({ 0, 2 }))
        expect.tensor(result, "float64", { 1, 2 }, { { 0, 0 } })
    end)

    it("refuses operands that do not fit together", function()
        local x, other = tn.ones({ 2, 3, 4 }), tn.ones({ 3, 3, 4 })
        for _, operands in ipairs({
            { x, x, tn.ones(4) },
            { x, tn.ones({ 2, 3, 5 }), x },
            { x, x, tn.ones({ 2, 2, 4 }) },
            { x, other, x },
            { x, x, other },
            { x, x, x, tn.ones({ 3, 3 }, "int32") },
        }) do
            expect.raises(function()
                attend(operands[1], operands[2], operands[3], operands[4])
            end, "scaled_dot_product_attention: ", operands[4] and "attn_mask" or "(2, 3, 4)")
        end
    end)
end)

describe("a layer that takes channels first", function()
    it("refuses an image that is labelled otherwise", function()
        local x, each = tn.ones({ 1, 2, 2, 2 }):with_layout("NHWC"), tn.ones(2)
        for name, arguments in pairs({
            conv2d = { tn.ones({ 1, 2, 1, 1 }) },
            max_pool2d = { 1 },
            avg_pool2d = { 1 },
            interpolate = { { scale_factor = 2 } },
            batch_norm = { each, each },
            group_norm = { 1 },
            adaptive_avg_pool2d = { 1 },
        }) do
            expect.raises(function()
                tn.nn[name](x, arguments[1], arguments[2])
            end, name .. ": ", "NHWC", 'to_layout("NCHW")')
        end
    end)
end)
