local tn = require "moontensor"

describe("pow of float32", function()
    local function float32(values)
        return tn.tensor(values, "float32")
    end

    it("is within 0.51 ULP of the float64 result", function()
        local random = tn.random.new(1)
        for _, spans in ipairs { { 1, 3 }, { 80, 1 }, { 0.01, 8000 }, { 4, 20 } } do
            local a = ((2 * random:uniform { 20000 } - 1) * spans[1]):exp():astype("float32")
            local b = ((2 * random:uniform { 20000 } - 1) * spans[2]):astype("float32")
            local exact = a:astype("float64") ^ b:astype("float64")
            local nearest = exact:astype("float32")
            local ulp = tn.nextafter(nearest, math.huge) - nearest
            assert.is_true(((a ^ b - exact):abs() / ulp):max() < 0.51)
        end
    end)

    it("is exact for whole powers that fit, and keeps the sign of an odd one", function()
        local a = float32 { -2, -2, 2, 10, 3, 2, -1, -1, 1 }
        local b = float32 { 3, 4, 127, 10, 15, -149, 3e38, 2 ^ 24 - 1, 3e38 }
        assert.same({ -8, 16, 2 ^ 127, 1e10, 14348907, 2 ^ -149, 1, -1, 1 }, (a ^ b):totable())
    end)

    it("follows C at zeros, infinities and NaN, whatever stands beside them", function()
        local inf = math.huge
        local a = float32 { 0, 0, 2, 0.5, 2, -2, inf, 0 / 0, 1, 2 ^ -140, 4 }
        local b = float32 { 0.3, -1, 128, 1e20, -inf, 0.3, -1, 0, 0 / 0, 0.25, 1.5 }
        local expected = float32 { 0, inf, inf, 0, 0, 0 / 0, 0, 1, 1, 2 ^ -35, 8 }
        assert.is_true(tn.array_equal(a ^ b, expected, { equal_nan = true }))
    end)
end)
