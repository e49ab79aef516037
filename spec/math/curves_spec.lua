local tn = require("moontensor")
local expect = require("spec.support.expect")

local nan, inf = 0 / 0, math.huge

describe("polyfit", function()
    local x = tn.linspace(-1, 2, 9)

    it("recovers the coefficients, for each column", function()
        local y = tn.stack({ 2 * x ^ 2 - 3, 5 * x + 1 }, 2)
        expect.values(tn.polyfit(x, y, 2), { { 2, 0 }, { 0, 5 }, { -3, 1 } }, 1e-13)
    end)

    it("does not depend on the unit of x", function()
        for _, unit in ipairs({ 1e-150, 1e150 }) do
            local found = tn.polyfit(x * unit, 2 * x ^ 2 + x + 4, 2)
            expect.values(found * { unit ^ 2, unit, 1 }, { 2, 1, 4 }, 1e-13)
        end
    end)

    it("fits dates in seconds", function()
        local days = tn.arange(365)
        local dates, y = 1.7e9 + days * 86400, 3 + days / 100 - (days / 200) ^ 2
        expect.values(tn.polyfit(dates, y, 2):polyval(dates), y:totable(), 1e-9)
    end)

    it("leaves out a point of weight 0", function()
        local found = tn.polyfit({ 0, 1, 2 }, { 0, 1, 99 }, 1, { w = { 1, 1, 0 } })
        expect.values(found, { 1, 0 }, 1e-14)
    end)

    it("raises rather than give coefficients that the points do not settle", function()
        expect.refused("polyfit", { { 1, 1, 1 }, { 1, 2, 3 }, 1 }, "only 1 of the 2")
        expect.refused("polyfit", { 1.7e9 + tn.arange(60), tn.arange(60), 3 }, "subtract its mean")
        expect.refused("polyfit", { { 1, 2 }, { 1, 2 }, 2 }, "more than 2 points")
        expect.refused("polyfit", { { 1, 2 }, { 1, nan }, 1 }, "y holds NaN", "isfinite")
        expect.refused("polyfit", { { 1, 2 }, { 1, 2, 3 }, 1 }, "x has 2 points, but y has 3")
    end)
end)

describe("polyval", function()
    it("takes numbers, and keeps a tensor's dtype", function()
        expect.values({ tn.polyval({ 1, 0, -1 }, 3), tn.polyval({ 1, 0 }, inf) }, { 8, inf })
        expect.tensor(tn.polyval({ 2, 1 }, tn.ones(1, "float32")), "float32", { 1 }, { 3 })
        expect.tensor(tn.polyval({ 2, 1 }, tn.tensor({ 200 }, "uint8")), "int64", { 1 }, { 401 })
        expect.values(tn.polyval({ 1e-9, 0, 0 }, tn.tensor({ 1e4 }, "float16")), { 0.1 }, 1e-3)
        expect.refused("polyval", { 2, { 1, 2 } }, "list of coefficients")
    end)
end)

describe("gradient", function()
    it("is exact for a parabola at uneven coordinates", function()
        local x = tn.tensor({ 0, 1, 3, 4, 8 })
        expect.values(tn.gradient(x ^ 2, x, { edge_order = 2 }), (2 * x):totable(), 1e-14)
    end)

    it("takes a spacing for each axis", function()
        local down, across = tn.gradient({ { 0, 1 }, { 4, 5 } }, 2, { 0, 0.5 })
        expect.values(tn.stack({ down, across }), tn.full({ 2, 2, 2 }, 2):totable())
        expect.refused("gradient", { tn.ones({ 2, 2 }), { 0, 1 } }, "1 spacings for 2 axes")
        expect.refused("gradient", { { 1, 2, 3 }, { 0, 1 } }, "3 coordinates")
        expect.refused("gradient", { { 1, 2 }, { edge_order = 3 } }, "1 or 2")
    end)

    it("does not wrap falling unsigned integers", function()
        expect.values(tn.tensor({ 9, 5, 1 }, "uint8"):gradient(), { -4, -4, -4 })
    end)
end)

describe("trapezoid", function()
    it("overflows to infinity, as a sum does", function()
        assert.equal(inf, tn.trapezoid(tn.full(3, 60000, "float16")))
    end)

    it("keeps every digit of the steps between large coordinates", function()
        local nanoseconds = tn.tensor({ "1700000000000000001", "1700000000000000004" }, "int64")
        assert.equal(6, tn.trapezoid({ 2, 2 }, nanoseconds))
        assert.equal(6, tn.full(2, 2, "float32"):trapezoid({ 1.7e9, 1.7e9 + 3 }))
    end)

    it("tells a step from coordinates", function()
        assert.equal(2, tn.trapezoid({ 1, 2, 3 }, { dx = 0.5 }))
        expect.refused("trapezoid", { { 1, 2 }, 0.5 }, "{dx = 0.5}")
        expect.refused("trapezoid", { { 1, 2 }, { 0, 1 }, 0.5 }, "not both")
        expect.refused("trapezoid", { tn.ones({ 2, 3 }), tn.ones({ 2, 2 }) }, "x has shape (2, 2)")
    end)
end)

describe("logspace and hanning", function()
    it("are exact where the formula is", function()
        expect.values(tn.logspace(0, 15, 6), { 1, 1e3, 1e6, 1e9, 1e12, 1e15 })
        expect.tensor(tn.logspace(0, 3, 4, "int32", { base = 2 }), "int32", { 4 }, { 1, 2, 4, 8 })
        for n = 2, 60 do
            local window = tn.hanning(n)
            assert(window == window:flip() and window[1] == 0, n)
        end
        expect.values(tn.hanning(1), { 1 })
        expect.refused("hanning", { -1 }, "at least 0")
    end)
end)
