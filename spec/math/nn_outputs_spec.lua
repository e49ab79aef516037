local tn = require("moontensor")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")

local nn = tn.nn

local function noise(shape)
    return tn.random.new(#shape + shape[1]):normal(shape, "float32")
end

local function recurrent(gates, size)
    local weight = noise({ gates * size, size }) / size
    return { weight_ih_l0 = weight, weight_hh_l0 = weight:flip() }
end

-- Every layer, as a function of a square image with 4 channels, with a result of that shape. Those
-- that always make their result first are marked.
local function layers_for(side)
    local each, row, square = noise({ 4 }):abs(), noise({ side }), noise({ side, side })
    local function layer(name, ...)
        local arguments, count = { ... }, select("#", ...)
        return function(x, options)
            arguments[count + 1] = options
            return (nn[name](x, runtime.unpack(arguments, 1, count + 1)))
        end
    end
    local function of_batch(run)
        return function(x, options)
            local out, where = options and options.out, options and options.where
            local y = run(x[1], options and { out = out and out[1], where = where and where[1] })
            return out or y:expand_dims(1)
        end
    end
    local function resize(mode)
        return function(x, options)
            return nn.interpolate(x, side, nil, mode, options)
        end
    end
    local direct = {
        linear = layer("linear", square, row),
        conv2d = layer("conv2d", noise({ 4, 4, 3, 3 }), each, 1, 1),
        max_pool2d = layer("max_pool2d", 3, 1, 1),
        avg_pool2d = layer("avg_pool2d", 3, 1, 1),
        softmax = layer("softmax"),
        log_softmax = layer("log_softmax", 2),
        layer_norm = layer("layer_norm", side, row, row),
        rms_norm = layer("rms_norm", side, row, 1e-6),
        batch_norm = layer("batch_norm", each, each, each),
        group_norm = layer("group_norm", 2, each, each),
        rotary_embedding = layer("rotary_embedding", 3),
        attention = layer(
            "scaled_dot_product_attention",
            square[{ { 1, 2 } }],
            square[{ { 3, 4 } }]
        ),
        leaky_relu = layer("leaky_relu", 0.5),
        softplus = layer("softplus"),
        hardswish = layer("hardswish"),
    }
    local others = {
        adaptive_avg_pool2d = layer("adaptive_avg_pool2d", side),
        bicubic = resize("bicubic"),
        batch_norm_in_training = function(x, options)
            local out, where = options and options.out, options and options.where
            return nn.batch_norm(x, { training = true, out = out, where = where })
        end,
        dropout = function(x, options)
            return nn.dropout(x, 0.3, tn.random.new(1), options)
        end,
        nearest = resize("nearest"),
        lstm = of_batch(layer("lstm", recurrent(4, side))),
        gru = of_batch(layer("gru", recurrent(3, side))),
    }
    return direct, others
end

for _, layers in ipairs({ layers_for(6) }) do
    for name, layer in pairs(layers) do
        describe("the output of " .. name, function()
            local x = noise({ 1, 4, 6, 6 })
            local wanted = layer(x)

            it("gets the result, whether it is dense, strided or the input", function()
                local own = x:copy()
                for _, out in ipairs({ tn.zeros_like(x), tn.zeros_like(x).mT }) do
                    assert.is_true(rawequal(out, layer(x, { out = out })))
                    expect.same(out, wanted, 1e-5)
                end
                expect.same(layer(own, { out = own }), wanted, 1e-5)
                own:copy_(x)
                expect.same(layer(own, { out = own:flip(3) }), wanted, 1e-5)
            end)

            it("takes part in the promotion, and a mask", function()
                local wide = x:astype("float64")
                expect.same(layer(x, { out = tn.zeros_like(wide) }), layer(wide), 1e-12)
                local narrow = tn.zeros_like(x, "float16")
                expect.same(layer(x, { out = narrow }), wanted:astype("float16"), 2e-3)
                local masked = layer(x, { out = tn.ones_like(x), where = x:gt(0) })
                expect.same(masked, tn.where(x:gt(0), wanted, 1), 1e-5)
            end)

            it("is refused untouched if it cannot hold the result", function()
                for _, out in ipairs({
                    tn.ones_like(x, "int32"),
                    tn.ones({ 1, 4, 6, 5 }, "float32"),
                }) do
                    expect.raises(function()
                        layer(x, { out = out })
                    end, out.dtype == "int32" and "int32" or "6, 5)")
                    assert.is_true(out:eq(1):all())
                end
                expect.raises(function()
                    layer(x, { where = x:gt(0) })
                end, "where needs out")
            end)

            it("is the same in a fused function", function()
                local fused = tn.fuse(function(a, out)
                    out:fill_(7)
                    return layer(a * 1, { out = out }) + 0
                end)
                expect.same(fused(x, tn.zeros_like(x)), wanted, 1e-5)
            end)
        end)
    end
end

describe("a layer with a dense output", function()
    local threads = tn.info().threads

    local function allow(bytes)
        runtime.collect()
        tn.configure({ memory_limit = tn.memory().live + bytes, threads = 1 })
    end

    after_each(function()
        tn.configure({ memory_limit = math.huge, threads = threads })
    end)

    it("makes no result of its own", function()
        local x, layers = tn.ones({ 32, 4, 64, 64 }, "float32"), layers_for(64)
        local out = tn.zeros_like(x)
        allow(x.size * 2)
        for name, layer in pairs(layers) do
            assert(pcall(layer, x, { out = out }), name)
        end
    end)

    it("reads a photo where it lies", function()
        local photo =
            tn.full({ 600, 800, 3 }, 201, "uint8"):permute_dims({ 3, 1, 2 }):expand_dims(1)
        local out = tn.zeros({ 1, 3, 300, 300 }, "uint8")
        allow(2 ^ 17)
        for _, mode in ipairs({ "nearest", "nearest-exact", "bilinear", "bicubic", "area" }) do
            nn.interpolate(
                photo,
                300,
                { mode = mode, antialias = mode == "bicubic", out = out:fill_(0) }
            )
            assert.is_true(out:min() == 201 and out:max() == 201)
        end
    end)

    it("refuses a broadcast that would be endless work in one step", function()
        local function vast(dtype, ...)
            return tn.ones(1, dtype):broadcast_to({ ... })
        end
        local weight = vast("float32", 3e5, 1e5)
        allow(2 ^ 25)
        expect.raises(function()
            nn.interpolate(vast("uint8", 1, 1, 1e5, 1e5), 1, { mode = "area" })
        end, "not enough memory")
        expect.raises(function()
            nn.gru(vast("float32", 1, 1e5), { weight_ih_l0 = weight, weight_hh_l0 = weight })
        end, "not enough memory")
    end)

    it("reads a bias that lies in the output before it writes there", function()
        local out = tn.tensor({ { 1, 2 }, { 0, 0 } })
        nn.linear({ { 10 }, { 20 } }, { { 1 }, { 2 } }, out[1], { out = out })
        expect.values(out, { { 11, 22 }, { 21, 42 } })
    end)

    it("may be a row of embeddings", function()
        local out = tn.zeros({ 1, 2 })
        assert.is_true(rawequal(out, nn.embedding({ 2 }, { { 1, 2 }, { 3, 4 } }, { out = out })))
        expect.raises(function()
            nn.embedding({ 3 }, { { 1, 2 }, { 5, 6 } }, { out = out })
        end, "nn.embedding: ", "3")
        expect.values(out, { { 3, 4 } })
    end)
end)
