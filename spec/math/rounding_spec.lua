local expect = require("spec.support.expect")
local tn = require("moontensor")

describe("round with decimals", function()
    it("rounds on either side of the point, and halves to even", function()
        local x = tn.tensor { 0.125, 0.375, -1234.5678, 250, 350 }
        expect.values(x:round(2), { 0.12, 0.38, -1234.57, 250, 350 })
        expect.values(x:round { decimals = -2 }, { 0, 0, -1200, 200, 400 })
        expect.same(x:round(0), x:round())
        expect.tensor(
            tn.tensor({ 1.26, 7.74 }, "float16"):round(1),
            "float16",
            { 2 },
            { 1.3, 7.7 },
            1e-3
        )
        expect.values(tn.complex({ 0.125 }, { 7.777 }):round(2), { { 0.12, 7.78 } })
        assert.equal(3.14, tn.round(3.14159, 2))
    end)

    it("keeps what cannot be scaled, and the sign of a zero", function()
        local x = tn.tensor { 1e308, -math.huge, 0 / 0, 0, -1.5 }
        local minus_zero = -1 / math.huge
        expect.same(x:round(2), x)
        expect.same(x:round(2 ^ 40), x)
        expect.values(x:round(-400), { 0, -math.huge, 0 / 0, 0, minus_zero })
    end)

    it("rounds integers exactly, and wraps", function()
        local x = tn.tensor({ 15, 25, -25, -26, 127 }, "int8")
        expect.tensor(x:round(-1), "int8", { 5 }, { 20, 20, -20, -30, 130 - 256 })
        expect.same(x:round(3), x)
        expect.values(x:round(-1000), { 0, 0, 0, 0, 0 })
        local long = tn.tensor({ "12345678901234567895" }, "uint64")
        assert.equal("12345678901234567900", long:round(-1):get_string(1))
        assert.equal("10000000000000000000", long:round(-19):get_string(1))
        expect.values(tn.tensor({ true, false }):round(-1), { true, false })
    end)

    it("writes to an output, in place, and under a mask", function()
        local x, out = tn.tensor { 1.26, 2.51 }, tn.zeros(2)
        for _, size in ipairs { 2, 5000 } do
            local wide = tn.zeros(size)
            assert.is_true(rawequal(wide, tn.round(tn.full(size, 1.6), wide)))
            assert.equal(2 * size, wide:sum())
        end
        expect.values(tn.round(x, 1, out), { 1.3, 2.5 })
        expect.values(tn.round(x, out, { where = { false, true } }), { 1.3, 3 })
        expect.values(x:round_(1), { 1.3, 2.5 })
    end)

    it("fuses, with decimals that are fixed or passed", function()
        local x = tn.tensor { 1.26, 2.51 }
        local fused = tn.fuse(function(a, decimals)
            return tn.round(a, 1) + a:round(decimals)
        end)
        expect.values(fused(x, 0), { 1.3 + 1, 2.5 + 3 })
        expect.values(fused(x, 2), { 1.3 + 1.26, 2.5 + 2.51 })
        expect.raises(function()
            fused(x, 0.5)
        end, "must be a whole number")
    end)

    it("refuses decimals that are not a whole number", function()
        local x, other = tn.ones(2), tn.zeros(2)
        expect.refused("round", { x, 1.5 }, "decimals must be a whole number, got 1.5")
        expect.refused("round", { x, { decimals = other } }, "decimals must be a whole number")
        expect.refused("round", { x, other, other }, "decimals must be a whole number")
        expect.refused("round_", { x, other }, "decimals must be a whole number")
        expect.values(other, { 0, 0 })
    end)
end)
