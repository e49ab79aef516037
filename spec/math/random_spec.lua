local child = require("spec.support.child")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local new = tn.random.new

-- Each share of `draws` that equals 1, 2, ... is within five deviations of its probability.
local function assert_shares(draws, probabilities)
    local total = 0
    for value, p in ipairs(probabilities) do
        local count = draws:eq(value):astype("float64"):sum()
        assert(math.abs(count - p * draws.size) <= 5 * math.sqrt(draws.size * p * (1 - p)), value)
        total = total + count
    end
    assert.equal(draws.size, total)
end

local function assert_distinct(list)
    local seen = {}
    for _, value in ipairs(list) do
        assert.is_nil(seen[value])
        seen[value] = true
    end
end

-- A digest of draws of every kind.
local SAMPLE = [[
    local tn = require("moontensor")
    local rng, digest = tn.random.new(7), 0
    for _, t in ipairs({
        rng:normal(40000, "float32"), rng:normal(40000, { mean = 0.1, std = 0.3 }),
        rng:uniform(40000, { low = -0.3, high = 0.7, dtype = "float32" }), rng:uniform(999),
        rng:normal(998, "float16"), rng:integers(1, 12345678, 40000), rng:permutation(999),
        rng:exponential(40000, { scale = 0.3 }), rng:exponential(999, "float32"),
        rng:poisson(40000, { lam = 3.7, dtype = "int32" }), rng:poisson(40000, { lam = 70.3 }),
        rng:poisson(999, { lam = 1e18 }),
    }) do
        for _, word in ipairs(t:view("uint32"):totable()) do
            digest = (digest * 65599 + word) % 68719476731
        end
    end
    return ("%.0f"):format(digest)
]]

describe("tn.random", function()
    it("gives the known answers that Random123 publishes for Philox4x32-10", function()
        local all = "18446744073709551615"
        for _, case in ipairs({
            { 0, 0, 0, { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 } },
            { all, all, all, { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd } },
            -- Key a4093822 299f31d0, counter 243f6a88 85a308d3 13198a2e 03707344.
            {
                "2999170649027065890",
                "9629550131187509896",
                "247824715720788526",
                { 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 },
            },
        }) do
            local rng = new(case[1], { position = case[2], stream = case[3] })
            expect.values(rng:integers(0, 2 ^ 32 - 1, 4), case[4])
        end
    end)

    it("counts blocks in order, carrying into the upper word", function()
        local first = 2 ^ 32 - 9
        local words = new(5, { position = first }):integers(0, 2 ^ 32 - 1, { 300, 4 })
        local rng = new(5, { position = first })
        for block = 1, 300 do
            expect.same(rng:integers(0, 2 ^ 32 - 1, 4), words[block])
        end
    end)

    it("gives the same numbers at every vector level and thread count", function()
        local digest = runtime.compile(SAMPLE)()
        local source = "io.write((function() " .. SAMPLE .. " end)())"
        for level, threads in pairs({ baseline = 3, avx2 = 1 }) do
            local environment = { MOONTENSOR_ISA = level, MOONTENSOR_THREADS = threads }
            assert.equal(digest, child.output(source, environment))
        end
    end)

    it("moves on after each call, and copies its state", function()
        local rng = new(1)
        local twin, first = rng:copy(), rng:normal(5)
        assert.is_false(first == rng:normal(5))
        assert.equal(first[1], twin:normal())
        assert.is_false(first == new(2):normal(5))
        assert.is_false(first == new(1, { stream = 1 }):normal(5))
        assert.equal("generator(seed 1, stream 0, position 8)", tostring(twin))
        assert.equal(new(-1):uniform(), new("18446744073709551615"):uniform())
    end)

    it("takes a new seed from the system, and prints it in a form that repeats the run", function()
        local first, second = new(), new({ stream = 3 })
        local seed = tonumber(tostring(first):match("seed (%d+), stream 0, position 0"))
        assert.not_equal(seed, tonumber((assert(tostring(second):match("seed (%d+), stream 3")))))
        expect.same(first:normal(5), new(seed):normal(5))
    end)

    it("keeps uniform numbers inside their interval in every dtype", function()
        for _, dtype in ipairs(dtypes.float) do
            local x = new(2):uniform({ 100, 200 }, { dtype = dtype, low = 0.7, high = 2 })
            expect.tensor(x, dtype, { 100, 200 })
            assert.is_true(x:min() >= 0.7 and x:max() < 2)
            assert.near(1.35, x:astype("float64"):mean(), 0.015)
        end
        expect.values(new(2):uniform(2, { low = 3, high = 3 }), { 3, 3 })
        assert_shares(tn.floor(new(3):uniform(40000) * 4) + 1, { 0.25, 0.25, 0.25, 0.25 })
    end)

    it("gives normal numbers their shares, and no correlation within a pair", function()
        for _, dtype in ipairs({ "float32", "float64" }) do
            local x = (new(4):normal(100000, { dtype = dtype, mean = 10, std = 2 }) - 10) / 2
            local band = tn.floor(x):clip(-3, 2) + 4
            assert_shares(band, { 0.02275, 0.13591, 0.34134, 0.34134, 0.13591, 0.02275 })
            local halves = x:reshape(-1, 2, 64 / x.itemsize)
            assert.near(0, (halves[{ {}, 1 }] * halves[{ {}, 2 }]):mean(), 0.025)
        end
    end)

    it("halves the share of exponential numbers with each half-life", function()
        for _, dtype in ipairs({ "float16", "float32", "float64" }) do
            local x = new(19):exponential(100000, { dtype = dtype, scale = 1 / math.log(2) })
            assert.equal(dtype, x.dtype)
            assert_shares(tn.floor(x):minimum(4) + 1, { 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 16 })
        end
        assert.equal(0, new(19):exponential({ scale = 0 }))
    end)

    it("gives Poisson counts their shares, on both sides of the change of method", function()
        for _, lam in ipairs({ 0, 0.01, 1, 9.5, 63.9, 64, 100.5 }) do
            -- Each tail is pooled with the last count that is not rare.
            local reach = 3 * math.sqrt(lam)
            local low, high = math.max(0, math.ceil(lam - reach)), math.ceil(lam + reach)
            local shares, p = {}, math.exp(-lam)
            for k = 0, 300 do
                local band = math.min(math.max(k, low), high) - low + 1
                shares[band], p = (shares[band] or 0) + p, p * lam / (k + 1)
            end
            assert_shares(new(20):poisson(100000, { lam = lam }):clip(low, high) - low + 1, shares)
        end
    end)

    it("gives huge Poisson counts a normal spread, and rounds none", function()
        local x = new(21):poisson(100000, { lam = 2 ^ 62 })
        local band = tn.floor((x - 2 ^ 62) / 2 ^ 31):clip(-3, 2) + 4
        assert_shares(band, { 0.02275, 0.13591, 0.34134, 0.34134, 0.13591, 0.02275 })
        assert_shares(x % 4 + 1, { 0.25, 0.25, 0.25, 0.25 })
    end)

    it("draws each Poisson count from its own place, however often its neighbours retry", function()
        local counts, rng = new(22):poisson(600, { lam = 64, dtype = "uint8" }), new(22)
        for k = 1, #counts do
            assert.equal(counts[k], rng:poisson({ lam = 64 }))
        end
    end)

    it("includes both ends of a range of integers, without bias", function()
        assert_shares(new(5):integers(-1, 1, 30000, "int8") + 2, { 1 / 3, 1 / 3, 1 / 3 })
        -- Without redrawing, the multiples of 3 in this range would take half.
        local wide = new(6):integers(0, "13835058055282163711", 30000, "uint64")
        assert_shares(wide % 3 + 1, { 1 / 3, 1 / 3, 1 / 3 })
        local any = new(7):integers("-9223372036854775808", "9223372036854775807", 1000)
        assert_shares(any:lt(0):astype("int8") + 1, { 0.5, 0.5 })
        assert.equal(4, new(8):integers(4, 4))
    end)

    it("redraws a 32-bit word that would bias a range, and moves no other", function()
        local range = 2 ^ 24 - 65280
        local words = new(9):integers(0, 2 ^ 32 - 1, 5000, "uint64")
        local is_kept = (words * range % 2 ^ 32):ge(2 ^ 32 % range)
        assert.is_false(is_kept:all())
        local scaled = tn.floor_divide(words * range, 2 ^ 32)
        expect.same(new(9):integers(0, range - 1, 5000, "uint64"):eq(scaled), is_kept)
    end)

    it("permutes numbers and slices, each order as often", function()
        local rng, orders = new(10), {}
        local order = rng:permutation(1500, { base = 0 })
        assert_distinct(order:totable())
        assert.same({ 0, 1499, 1500 }, { order:min(), order:max(), #order })
        for k = 1, 3000 do
            local p = rng:permutation(3)
            orders[k] = 2 * p[1] - (p[2] < p[3] and 1 or 0)
        end
        assert_shares(tn.tensor(orders), { 1 / 6, 1 / 6, 1 / 6, 1 / 6, 1 / 6, 1 / 6 })
        local t = tn.arange(12):reshape(3, 4)
        expect.same(rng:copy():permutation(t, 2), t[{ {}, rng:permutation(4) }])
        expect.tensor(rng:permutation(0), "int64", { 0 })
    end)

    it("chooses with and without replacement", function()
        assert_shares(new(11):choice({ 3, 1, 2 }, { 100, 30 }), { 1 / 3, 1 / 3, 1 / 3 })
        assert.equal(7, new(11):choice({ 7 }))
        for _, count in ipairs({ 100, 1500 }) do
            local dealt = new(12):permutation(2000)[{ { 1, count } }]
            expect.same(new(12):choice(2000, count, { replace = false }), dealt)
        end
        assert_distinct(new(13):choice(2 ^ 50, 50, { replace = false }):totable())
    end)

    it("draws by weight, of any magnitude", function()
        for _, unit in ipairs({ 1, 3e307, 2 ^ -1074 }) do
            local weights, shares = tn.tensor({ 1, 0, 4, 3, 0 }) * unit, { 0.125, 0, 0.5, 0.375, 0 }
            assert_shares(new(14):choice(5, 4000, { weights = weights }), shares)
            assert_shares(new(15):categorical(weights:broadcast_to({ 40, 100, 5 })), shares)
        end
        local options = { weights = { 1e-30, 0, 1e30, 1 }, replace = false }
        expect.values(new(16):choice(4, 3, options), { 3, 4, 1 })
        assert.equal(2, new(17):categorical({ 0, 5, 0 }))
        expect.values(new(17):categorical(tn.eye(3):flip(1), { base = 0 }), { 2, 1, 0 })
    end)

    it("refuses bad arguments, and then has not moved", function()
        local rng = new(18)
        for _, case in ipairs({
            { "uniform", 3, { low = 2 }, says = "low must not be above high" },
            { "uniform", 3, { high = 1e6, dtype = "float16" }, says = "finite in float16" },
            { "uniform", 3, "int32", says = "int32" },
            { "uniform", { -1 }, says = "-1" },
            { "normal", 3, { std = -1 }, says = "std" },
            { "exponential", 3, { scale = -1 }, says = "scale must not be negative" },
            { "exponential", 3, { scale = 1 / 0 }, says = "finite" },
            { "poisson", 3, { lam = -1 }, says = "lam must not be negative" },
            { "poisson", 3, { lam = 0 / 0 }, says = "nan" },
            { "poisson", 3, { lam = 1e19 }, says = "lam must be at most" },
            { "poisson", 3, { lam = 200, dtype = "uint8" }, says = "at most 95 for uint8" },
            { "poisson", 3, "float32", says = "integer dtype" },
            { "integers", 2, 1, says = "first must not be above last" },
            { "integers", 1, 2.5, says = "2.5" },
            { "integers", 0, 256, "uint8", says = "256" },
            { "permutation", -1, says = "at least 0" },
            { "choice", 0, says = "cannot draw 1 from 0" },
            { "choice", 3, 4, { replace = false }, says = "without replacement" },
            { "choice", 3, 2, { replace = false, weights = { 0, 1, 0 } }, says = "only 1" },
            { "choice", 3, 2, { weights = { 1, 1 } }, says = "(2)" },
            { "categorical", { { 1, 1 }, { 0, 0 } }, says = "zero" },
            { "categorical", { 1, -2 }, says = "-2 at position 2" },
            { "categorical", { 1, 0 / 0 }, says = "nan" },
        }) do
            expect.raises(function()
                rng[case[1]](rng, case[2], case[3], case[4])
            end, case[1], case.says)
        end
        expect.raises(function()
            rng.normal(tn.zeros(4))
        end, "rng:normal")
        expect.raises(function()
            new(1.5)
        end, "random.new", "seed", "1.5")
        assert.equal(new(18):uniform(), rng:uniform())
    end)
end)

describe("a uniform 16-bit float", function()
    it("stays inside an interval that ends at zero, or begins just above it", function()
        local rng, least = tn.random.new(1), 2 ^ -24
        local below = rng:uniform(200, { low = -2 * least, high = 0, dtype = "float16" })
        expect.values({ below:min(), below:max() }, { -2 * least, -least })
        local above = rng:uniform(200, { low = least / 4, high = 3 * least, dtype = "float16" })
        expect.values({ above:min(), above:max() }, { least, 2 * least })
    end)
end)

describe("a generator's dtypes", function()
    it("are whole for integers, and real for weights", function()
        local rng = tn.random.new(1)
        expect.refused("integers", { rng, 1, 2, 3, { dtype = "float32" } }, "dtype", "float32")
        expect.refused("categorical", { rng, tn.ones(2, "complex64") }, "complex64")
        expect.refused("categorical", { rng, { 1, 1 / 0 } }, "inf")
    end)
end)
