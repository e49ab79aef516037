local tn = require("moontensor")
local expect = require("spec.support.expect")

local nn = tn.nn
local rng = tn.random.new(1)

local function weights_of(gates, features, hidden)
    local sums = gates * hidden
    return {
        weight_ih_l0 = rng:normal({ sums, features }) / 4,
        weight_hh_l0 = rng:normal({ sums, hidden }) / 8,
        bias_ih_l0 = rng:normal({ sums }),
        bias_hh_l0 = rng:normal({ sums }),
    }
end

local function refused(name, arguments, ...)
    expect.raises(function()
        nn[name](arguments[1], arguments[2], arguments[3])
    end, "nn." .. name .. ": ", ...)
end

local function with(weights, changes)
    local changed = {}
    for _, source in ipairs({ weights, changes }) do
        for name, value in pairs(source) do
            changed[name] = value or nil
        end
    end
    return changed
end

describe("recurrent layers", function()
    local function shares(x, w, side, gates)
        local sums = nn.linear(x, w["weight_" .. side .. "_l0"], w["bias_" .. side .. "_l0"])
        return sums:reshape(#x, gates, -1):unstack(2)
    end

    it("follow their formulas, for one sequence and for several groups of them", function()
        for _, batch in ipairs({ 1, 50 }) do
            local x, lstm, gru =
                rng:normal({ batch, 20, 3 }), weights_of(4, 3, 19), weights_of(3, 3, 19)
            local ys, state = nn.lstm(x, lstm)
            local zs, last = nn.gru(x, gru)
            local h, c, z = tn.zeros({ batch, 19 }), 0, tn.zeros({ batch, 19 })
            for t, now in ipairs({ x:unstack(2) }) do
                local a, b = { shares(now, lstm, "ih", 4) }, { shares(h, lstm, "hh", 4) }
                c = nn.sigmoid(a[2] + b[2]) * c + nn.sigmoid(a[1] + b[1]) * tn.tanh(a[3] + b[3])
                h = nn.sigmoid(a[4] + b[4]) * tn.tanh(c)
                a, b = { shares(now, gru, "ih", 3) }, { shares(z, gru, "hh", 3) }
                z = tn.lerp(
                    tn.tanh(a[3] + nn.sigmoid(a[1] + b[1]) * b[3]),
                    z,
                    nn.sigmoid(a[2] + b[2])
                )
                assert.is_true(tn.allclose(ys:take(t, 2), h) and tn.allclose(zs:take(t, 2), z))
            end
            assert.is_true(tn.allclose(state[1][1], h) and tn.allclose(state[2][1], c))
            assert.is_true(tn.allclose(last[1], z))
        end
    end)

    it("go on from a state, which they leave as it was", function()
        local x, w = rng:normal({ 2, 6, 3 }), weights_of(4, 3, 5)
        local _, state = nn.lstm(x:slice(2, 1, 4), w)
        local memory = state[2]:copy()
        expect.same(nn.lstm(x:slice(2, 5, 6), w, state), nn.lstm(x, w):slice(2, 5, 6), 1e-12)
        local none, same = nn.lstm(tn.zeros({ 2, 0, 3 }), w, state)
        expect.tensor(none, "float64", { 2, 0, 5 })
        expect.same(same[1], state[1])
        expect.same(state[2], memory)
    end)

    it("take exclusive tensors as weights and state", function()
        local x, w, h = rng:normal({ 1, 2, 3 }), weights_of(4, 3, 2), rng:normal({ 1, 1, 2 })
        local own = with(w, { weight_hh_l0 = tn.exclusive(w.weight_hh_l0) })
        expect.same(nn.lstm(x, own, { tn.exclusive(h), h }), (nn.lstm(x, w, { h, h })))
    end)

    it("run on their biases alone where there are no features", function()
        local w = weights_of(3, 1, 4)
        local y = nn.gru(tn.zeros({ 3, 20, 0 }), with(w, { weight_ih_l0 = tn.zeros({ 12, 0 }) }))
        expect.same(y, nn.gru(tn.zeros({ 3, 20, 1 }), w), 1e-12)
    end)

    it("give the same bits on any number of threads", function()
        local x, w, threads = rng:normal({ 13, 30, 8 }), weights_of(4, 8, 40), tn.info().threads
        finally(function()
            tn.configure({ threads = threads })
        end)
        tn.configure({ threads = 1 })
        local alone = nn.lstm(x, w)
        tn.configure({ threads = 3 })
        assert.is_true(tn.array_equal(nn.lstm(x, w), alone))
    end)

    it("find their weights among a model's by a prefix", function()
        local x, w, model = rng:normal({ 4, 3 }), weights_of(3, 3, 2), {}
        for name, value in pairs(w) do
            model["rnn." .. name] = value
        end
        refused("gru", { x, model }, "unknown name", '{prefix = "rnn."}')
        model["head.weight"] = tn.ones(2)
        expect.same(nn.gru(x, model, { prefix = "rnn." }), (nn.gru(x, w)))
        refused("gru", { x, model, { prefix = "gru." } }, "lack gru.weight_ih_l0")
    end)

    it("refuse weights that are unknown, missing or misshapen", function()
        local x, w = tn.ones({ 1, 2, 3 }), weights_of(4, 3, 2)
        local function refuses(changes, ...)
            refused("lstm", { x, with(w, changes) }, ...)
        end
        refuses({ weight_ih_l00 = x }, "unknown name", "weight_ih_l00")
        refuses({ x }, "unknown name", "1")
        refuses({ bias_ih_l0 = false }, "lack bias_ih_l0")
        refuses({ weight_hh_l999999999999999999999 = x }, "lack weight_ih_l1")
        refuses({ bias_ih_l0_reverse = x }, "lack weight_ih_l0_reverse")
        refuses({ weight_ih_l0 = tn.ones({ 8, 4 }) }, "weight_ih_l0", "(8, 3)", "(8, 4)")
        refuses({ weight_hh_l0 = tn.ones({ 6, 2 }) }, "weight_hh_l0", "(6, 2)")
        refuses({ bias_hh_l0 = "zero" }, "bias_hh_l0")
        refused("gru", { x, with(weights_of(3, 3, 2), { weight_hr_l0 = x }) }, "weight_hr_l0")
        refused("lstm", { x, x }, "weights must be a table")
    end)

    it("refuse an input or a state that does not fit", function()
        local x, w, h = tn.ones({ 1, 2, 3 }), weights_of(4, 3, 2), tn.ones({ 1, 1, 2 })
        refused("lstm", { x[1][1], w }, "(batch, time, features)", "(3)")
        refused("lstm", { x:astype("int32"), w }, "int32", "astype")
        refused("lstm", { x, w, h }, "{h, c}")
        refused("lstm", { x, w, { h, h[1] } }, "c must have shape (1, 1, 2), got (1, 2)")
    end)
end)

describe("rotary_embedding", function()
    it("is accurate in float32 at a large position", function()
        local position, x = 1e6 + 1, tn.tensor({ { 1, 1, 0, 0 } }, "float32")
        local fast, slow = position, position / 100
        local cos, sin = math.cos, math.sin
        expect.values(
            nn.rotary_embedding(x, position),
            { { cos(fast), cos(slow), sin(fast), sin(slow) } },
            1e-7
        )
    end)

    it("counts on from a number", function()
        local x = rng:normal({ 2, 3, 4 })
        expect.same(nn.rotary_embedding(x, 7), nn.rotary_embedding(x, { 7, 8, 9 }))
    end)

    it("refuses what does not fit", function()
        local x = tn.ones({ 2, 3, 4 })
        refused("rotary_embedding", { x.mT, 0 }, "even", "(2, 4, 3)")
        refused("rotary_embedding", { x, { 0 } }, "(3) or (batch, 3)", "(1)")
        refused("rotary_embedding", { x, tn.ones({ 3, 3 }) }, "(3, 3)")
        refused("rotary_embedding", { x, true }, "positions", "bool")
        refused("rotary_embedding", { x, 0, { theta = 0 } }, "theta")
    end)
end)
