-- The dtypes and bounds that arange, range and linspace take.
local tn = require("moontensor")
local expect = require("spec.support.expect")

describe("a range", function()
    it("is empty if its step leads away, however far its end is", function()
        expect.tensor(tn.arange(0, -1e300, 1), "float64", { 0 })
        expect.tensor(tn.arange(0, 1e300, -0.5), "float64", { 0 })
    end)

    it("includes an end that its steps reach within rounding", function()
        assert.equal(7, #tn.range(0.1, 0.7, 0.1))
        for _, scale in ipairs({ 10, 100, 1000 }) do
            for first = -12, 12 do
                for count = 2, 30 do
                    local start = 1000 * (count % 2) + first
                    local low, high = start / scale, (start + 3 * (count - 1)) / scale
                    local up, down = tn.range(low, high, 3 / scale), tn.range(high, low, -3 / scale)
                    assert.same({ count, high, count, low }, { #up, up[-1], #down, down[-1] })
                    assert.equal(count - 1, #tn.range(low, high - 1e-9, 3 / scale))
                end
            end
        end
        expect.values(tn.range(1, 0.3 / 0.1), { 1, 2, 3 })
        assert.equal(1, #tn.range(0.1 + 0.2, 0.3, 0.1))
    end)

    it("takes the floor of evenly spaced points for an integer dtype", function()
        expect.tensor(tn.linspace(0, 9, 4, "int32"), "int32", { 4 }, { 0, 3, 6, 9 })
        expect.values(tn.linspace(-1, 1, 4, "int8"), { -1, -1, 0, 1 })
        expect.refused("linspace", { 0, 256, 3, "uint8" }, "256 does not fit uint8")
        expect.refused("linspace", { 0, tn.complex(1, 1), 3, "int8" }, "astype")
        local long = tn.tensor("9007199254740993", "int64")
        expect.refused("linspace", { 0, long, 2, "int64" }, "would round")
    end)

    it("spans more than the largest number", function()
        expect.values(tn.linspace(-1e308, 1e308, 3), { -1e308, 0, 1e308 })
    end)

    it("is not made of bool", function()
        expect.refused("arange", { 2, "bool" }, "bool")
        expect.refused("linspace", { 0, 1, 2, "bool" }, "bool")
    end)

    it("runs between complex numbers", function()
        local line = tn.linspace(tn.complex(0, 4), tn.complex(2, 0), 3)
        expect.tensor(line, "complex128", { 3 }, { { 0, 4 }, { 1, 2 }, { 2, 0 } })
        expect.values(tn.linspace(1, tn.complex(0, 1), 2), { { 1, 0 }, { 0, 1 } })
    end)
end)
