local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local tn = require("moontensor")

local refused = expect.refused

describe("tensor", function()
    it("copies nested sequences as float64, whole or not", function()
        local t = tn.tensor { { 1, 2, 3 }, { 4, 5, 6 } }
        expect.tensor(t, "float64", { 2, 3 }, { { 1, 2, 3 }, { 4, 5, 6 } })
        expect.tensor(tn.tensor(2.5), "float64", {}, 2.5)
        expect.tensor(tn.tensor { true, false }, "bool", { 2 }, { true, false })
        expect.tensor(tn.tensor {}, "float64", { 0 })
        expect.tensor(tn.tensor { {}, {} }, "float64", { 2, 0 })
    end)

    it("takes a dtype as a string or an option", function()
        for _, dtype in ipairs(dtypes.join(dtypes.real, dtypes.float8)) do
            expect.tensor(tn.tensor({ 1, 2 }, dtype), dtype, { 2 }, { 1, 2 })
        end
        expect.tensor(tn.tensor({ 3 }, { dtype = "complex64" }), "complex64", { 1 }, { { 3, 0 } })
        refused("tensor", { { 1 }, "float" }, "float")
    end)

    it("names the position of whatever is not rectangular numbers", function()
        refused("tensor", { { { 1, 2 }, { 3 } } }, "[2]")
        refused("tensor", { { { 1, 2 }, { 3, 4, 5 } } }, "[2]")
        refused("tensor", { { { 1, 2 }, 3 } }, "[2]")
        refused("tensor", { { { 1, 2 }, { 3, { 4 } } } }, "[2][2]")
        refused("tensor", { { { 1, 2 }, { "3", 4 } } }, "[2][1]")
        refused("tensor", { { 1, nil, 3 } })
        refused("tensor", { { 1, 2, [0] = 0 } })
        refused("tensor", { { 1, 2, name = 3 } }, "name")
        refused("tensor", { print })
        refused("tensor", {})
    end)

    it("refuses a table that holds itself", function()
        local loop = {}
        loop[1] = loop
        refused("tensor", { loop }, "32")
    end)

    it("runs no metamethod of a table", function()
        local guarded = setmetatable({ 1, 2 }, { __index = error, __len = error, __pairs = error })
        expect.values(tn.tensor { guarded }, { { 1, 2 } })
    end)

    it("refuses a number that an integer dtype cannot hold", function()
        for _, value in ipairs { 0.5, 256, -1, 0 / 0, math.huge } do
            refused("tensor", { { 1, value }, "uint8" }, "astype")
        end
    end)

    it("copies a tensor, where asarray shares it", function()
        local source = tn.tensor { 1, 2 }
        local copy, shared = tn.tensor(source), tn.asarray(source)
        local asked = tn.asarray(source, { copy = true })
        source[1] = 9
        assert.same({ 1, 9, 1 }, { copy[1], shared[1], asked[1] })
    end)
end)

describe("asarray", function()
    it("converts, or with copy = false checks the dtype", function()
        local t = tn.tensor({ 1, 2 }, "int16")
        expect.tensor(tn.asarray(t, "float32"), "float32", { 2 }, { 1, 2 })
        expect.same(tn.asarray(t, { dtype = "int16", copy = false }), t)
        refused("asarray", { t, { dtype = "float32", copy = false } }, "int16", "float32")
        refused("asarray", { { 1, 2 }, { copy = false } }, "copy")
    end)
end)

describe("filled tensors", function()
    it("come in every dtype", function()
        for _, dtype in ipairs(dtypes.all) do
            local zeros = tn.zeros({ 2, 3 }, dtype)
            expect.tensor(zeros, dtype, { 2, 3 })
            assert.equal(("\0"):rep(6 * dtypes.size[dtype]), zeros:tobytes())
            expect.tensor(tn.empty({ 4 }, dtype), dtype, { 4 })
            expect.same(tn.ones(1, dtype), tn.tensor({ dtype == "bool" or 1 }, dtype))
        end
    end)

    it("take a number as the shape of a vector, and {} as no axes", function()
        expect.tensor(tn.ones(2), "float64", { 2 }, { 1, 1 })
        expect.tensor(tn.zeros {}, "float64", {}, 0)
        expect.tensor(tn.full({ 2 }, 7), "float64", { 2 }, { 7, 7 })
        expect.tensor(tn.full({ 1 }, true), "bool", { 1 }, { true })
    end)

    it("are zero even in memory that was just used", function()
        for _, length in ipairs { 4, 1000, 300000 } do
            local model = tn.ones(length)
            for name, argument in pairs({ zeros = length, empty = length, empty_like = model }) do
                tn.ones(length):free()
                assert.equal(("\0"):rep(8 * length), tn[name](argument):tobytes())
            end
        end
    end)

    it("take the shape and dtype of another, in fresh contiguous memory", function()
        local model = tn.tensor({ 5 }, "int8"):broadcast_to { 2, 2 }
        expect.tensor(tn.zeros_like(model), "int8", { 2, 2 }, { { 0, 0 }, { 0, 0 } })
        expect.tensor(model:ones_like("float32"), "float32", { 2, 2 }, { { 1, 1 }, { 1, 1 } })
        expect.tensor(tn.full_like(model, 3), "int8", { 2, 2 }, { { 3, 3 }, { 3, 3 } })
        local empty = tn.empty_like(model)
        assert.is_true(empty.is_writable and empty.is_contiguous)
        refused("full_like", { model, 0.5 }, "astype")
    end)

    it("refuse a bad shape", function()
        for _, name in ipairs { "zeros", "ones", "empty" } do
            refused(name, { { 2, -1 } }, "-1")
            refused(name, { { 2.5 } }, "2.5")
            refused(name, { { 0 / 0 } })
            refused(name, { { "2" } })
            refused(name, { { 2, nil, 2 } })
            refused(name, { 2, 3 })
            refused(name, {}, "shape")
        end
    end)
end)

describe("sequences", function()
    it("stop before the end with arange", function()
        expect.tensor(tn.arange(3), "float64", { 3 }, { 0, 1, 2 })
        expect.tensor(tn.arange(3, "int32"), "int32", { 3 }, { 0, 1, 2 })
        expect.values(tn.arange(5, 1, -2), { 5, 3 })
        expect.values(tn.arange(0, 1, 0.25), { 0, 0.25, 0.5, 0.75 })
        expect.tensor(tn.arange(3, 1), "float64", { 0 })
    end)

    it("count exactly across the whole of a 64-bit dtype", function()
        local top, quarter = "9223372036854775807", 2 ^ 62 -- 2^63 - 1, which no double holds
        for _, dtype in ipairs { "int64", "uint64" } do
            assert.equal(2, #tn.range(0, top, quarter, dtype))
            assert.equal(2, #tn.range(top, 0, -quarter, dtype))
            assert.equal(0, #tn.range(top, 0, quarter, dtype))
        end
        assert.equal(3, #tn.arange(0, "9223372036854775809", quarter, "uint64"))
        assert.equal(4, #tn.range(0, "18446744073709551615", quarter, "uint64"))
        assert.equal(4, #tn.range(-2 ^ 63, top, quarter, "int64"))
        assert.equal(0, #tn.range(1, -1, 1, "int64"))
        assert.equal(3, #tn.range(-2 ^ 63, 2 ^ 63, 2 ^ 63))
    end)

    it("include the end with range, as a for loop does", function()
        expect.tensor(tn.range(1, 3), "float64", { 3 }, { 1, 2, 3 })
        expect.values(tn.range(1, 6, 2), { 1, 3, 5 })
        expect.values(tn.range(1, 0, -0.5), { 1, 0.5, 0 })
        expect.values(tn.range(2, 2), { 2 })
        expect.values(tn.range(1, 0), {})
    end)

    it("refuse a step of zero, no end, and values that the dtype cannot hold", function()
        for _, name in ipairs { "arange", "range" } do
            refused(name, { 1, 5, 0 }, "step")
            refused(name, { 1, math.huge })
            refused(name, { 0 / 0, 5 })
            refused(name, { 0, 1e300 })
            refused(name, { 0, 2, 0.5, "int32" }, "astype")
            refused(name, { 0, 300, "uint8" }, "astype")
        end
    end)

    it("hit both ends exactly with linspace", function()
        expect.values(tn.linspace(0, 1, 5), { 0, 0.25, 0.5, 0.75, 1 })
        expect.values(tn.linspace(0, 1, 4, { endpoint = false }), { 0, 0.25, 0.5, 0.75 })
        assert.equal(0.7, tn.linspace(0.1, 0.7, 50)[-1])
        expect.values(tn.linspace(3, 9, 1), { 3 })
        expect.values(tn.linspace(0, 1, { num = 3 }), { 0, 0.5, 1 })
        expect.same(tn.linspace(0, 49), tn.arange(50))
        refused("linspace", { 0, 1, -1 }, "-1")
    end)
end)

describe("eye", function()
    it("puts ones on a diagonal", function()
        expect.tensor(tn.eye(2), "float64", { 2, 2 }, { { 1, 0 }, { 0, 1 } })
        expect.values(tn.eye(2, 3, { k = 1 }), { { 0, 1, 0 }, { 0, 0, 1 } })
        expect.tensor(
            tn.eye(2, { k = -1, dtype = "int8" }),
            "int8",
            { 2, 2 },
            { { 0, 0 }, { 1, 0 } }
        )
        expect.values(tn.eye(1, { k = -2 ^ 63 }), { { 0 } })
        refused("eye", { -1 }, "-1")
    end)
end)
