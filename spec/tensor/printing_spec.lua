local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")
local tn = require("moontensor")

local function lines(...)
    return table.concat({ ... }, "\n")
end

local function elements(t)
    return (tostring(t):match("^tensor%((.-),%s+shape="))
end

describe("printing", function()
    local defaults = tn.print_options()
    after_each(function()
        tn.print_options(defaults)
    end)

    it("puts a short vector on one line", function()
        assert.equal("tensor({1, 2, 3}, shape=(3), dtype=float64)", tostring(tn.tensor { 1, 2, 3 }))
        assert.equal("{1, -10, 0.5}", elements(tn.tensor { 1, -10, 0.5 }))
    end)

    it("shows tensors with no axes and with no elements", function()
        assert.equal("tensor(5, shape=(), dtype=int8)", tostring(tn.tensor(5, "int8")))
        assert.equal("tensor({}, shape=(2, 0), dtype=float64)", tostring(tn.zeros { 2, 0 }))
    end)

    it("aligns columns, whatever the strides", function()
        for _, variant in ipairs(strided(tn.tensor({ { 1, -20, 3 }, { 400, 5, 6 } }, "int32"))) do
            assert.equal(
                lines(
                    "tensor({{  1, -20, 3},",
                    "        {400,   5, 6}}, shape=(2, 3), dtype=int32)"
                ),
                tostring(variant.tensor)
            )
        end
    end)

    it("leaves a line between matrices", function()
        assert.equal(
            lines(
                "tensor({{{0, 1},",
                "         {2, 3}},",
                "",
                "        {{4, 5},",
                "         {6, 7}}}, shape=(2, 2, 2), dtype=float64)"
            ),
            tostring(tn.arange(8):reshape(2, 2, 2))
        )
    end)

    it("wraps long rows, and then moves the shape down if it must", function()
        tn.print_options { width = 28 }
        assert.equal(
            lines(
                "tensor({ 0,  1,  2,  3,  4,",
                "         5,  6,  7,  8,  9,",
                "        10, 11},",
                "       shape=(12), dtype=float64)"
            ),
            tostring(tn.arange(12))
        )
    end)

    it("shows every dtype", function()
        for _, dtype in ipairs(dtypes.join(dtypes.real, dtypes.float8)) do
            local text = ("tensor({0, 2}, shape=(2), dtype=%s)"):format(dtype)
            assert.equal(text, tostring(tn.tensor({ 0, 2 }, dtype)))
        end
        assert.equal("{true, false}", elements(tn.tensor { true, false }))
        assert.equal("{1+2i, 0.5-3i}", elements(tn.tensor({ 1, 2, 0.5, -3 }):view("complex128")))
    end)

    it("shows 64-bit integers exactly", function()
        local signed = "-9223372036854775808"
        local unsigned = "18446744073709551615"
        assert.equal(signed, elements(tn.tensor(signed, "int64")))
        assert.equal(unsigned, elements(tn.tensor(unsigned, "uint64")))
    end)

    it("shows whole floats in full, as far as the dtype holds every whole number", function()
        local values = { 1234567, -2 ^ 53, 2 ^ 60 }
        assert.equal("{1234567, -9007199254740992, 1.15292e+18}", elements(tn.tensor(values)))
        assert.equal("{16777216, 3.35544e+07}", elements(tn.tensor({ 2 ^ 24, 2 ^ 25 }, "float32")))
    end)

    it("shows floats as C's %g does, with ties to even", function()
        for _, case in ipairs {
            { 1 / 3, "0.333333" },
            { 123456, "123456" },
            { 1234567.5, "1.23457e+06" },
            { 999999.5, "1e+06" },
            { 0.0001, "0.0001" },
            { -0.00001, "-1e-05" },
            { 2 ^ -9, "0.00195312" },
            { 100000.5, "100000" },
            { 100001.5, "100002" },
            { 1e300, "1e+300" },
            { -1 / math.huge, "-0" },
            { -math.huge, "-inf" },
            { 0 / 0, "nan" },
            { -(0 / 0), "nan" },
        } do
            assert.equal(case[2], elements(tn.tensor(case[1])))
        end
    end)

    it("elides the middle of each long axis", function()
        assert.equal("{0, 1, 2, ..., 998, 999, 1000}", elements(tn.arange(1001)))
        assert.is_nil(tostring(tn.arange(1000)):find("...", 1, true))
        tn.print_options { threshold = 5 }
        assert.equal(
            lines(
                "{{ 0,  1},",
                "        { 2,  3},",
                "        { 4,  5},",
                "        ...,",
                "        { 8,  9},",
                "        {10, 11},",
                "        {12, 13}}"
            ),
            elements(tn.arange(14):reshape(7, 2))
        )
    end)

    it("keeps the text of any view short, even with no threshold", function()
        local twos = {}
        for axis = 1, 32 do
            twos[axis] = 2
        end
        for _, threshold in ipairs { 1000, math.huge } do
            tn.print_options { threshold = threshold }
            for _, shape in ipairs { { 1e9 }, { 2 ^ 50 }, { 2 ^ 25, 2 ^ 25 }, twos } do
                local text = tostring(tn.tensor(7, "uint8"):broadcast_to(shape))
                assert.is_true(#text < 10000)
                assert.matches("7,%s+%.%.%.", (text:gsub("}", "")))
            end
        end
        assert.matches("shape=%(1125899906842624%)", tostring(tn.ones(1):broadcast_to { 2 ^ 50 }))
    end)

    it("does not raise for a length that would round to 2^63", function()
        local factors = { 49, 73, 127, 337, 92737, 649657 } -- of 2^63 - 1
        local longest = tn.ones(1, "uint8"):broadcast_to(factors):flatten()
        assert.matches("shape=%(922337203685477%d%d%d%d%)", tostring(longest))
    end)

    it("does not raise for a freed tensor", function()
        local t = tn.ones(3)
        t:free()
        assert.matches("^tensor%(<freed", tostring(t))
    end)

    it("takes settings, and returns the previous ones", function()
        assert.same(
            { precision = 6, decimals = false, threshold = 1000, width = 80 },
            tn.print_options { precision = 3 }
        )
        assert.equal("{3.14, 1.23e+03}", elements(tn.tensor { math.pi, 1234.5 }))
        tn.print_options { precision = 17 }
        assert.equal("{0.10000000000000001}", elements(tn.tensor { 0.1 }))
    end)

    it("gives floats a fixed point, and rounds a tie to even as C does", function()
        tn.print_options { decimals = 2 }
        local floats = tn.tensor { 3, 0.125, 0.375, 2.675, -0.001, 99.999, 1e20, 0 / 0, -1 / 0 }
        assert.equal("{3.00, 0.12, 0.38, 2.67, -0.00, 100.00, 1e+20, nan, -inf}", elements(floats))
        assert.equal("{1.00-0.50i}", elements(tn.tensor({ 1, -0.5 }):view("complex128")))
        assert.equal("{7}", elements(tn.tensor({ 7 }, "int8")))
        tn.print_options { decimals = 0 }
        assert.equal("{0, 2, 2, -10}", elements(tn.tensor { 0.5, 1.5, 2.5, -10.5 }))
    end)

    it("keeps the fixed point until it is ended", function()
        for _, ending in ipairs { { decimals = false }, { precision = 6 }, defaults } do
            tn.print_options { decimals = 1 }
            tn.print_options(tn.print_options { width = 70 })
            assert.equal("{0.2}", elements(tn.tensor { 0.25 }))
            tn.print_options(ending)
            assert.equal("{0.25}", elements(tn.tensor { 0.25 }))
        end
    end)

    it("refuses bad settings, and then changes none", function()
        for _, case in ipairs {
            { { precision = 0 }, "precision", "0" },
            { { precision = 18 }, "precision", "18" },
            { { precision = 2.5 }, "precision", "2.5" },
            { { precision = 2, threshold = -1 }, "threshold", "-1" },
            { { decimals = -1 }, "decimals", "-1" },
            { { decimals = true }, "decimals", "true" },
            { { width = "wide" }, "width", "wide" },
            { { widht = 3 }, "widht", "width" },
        } do
            expect.raises(function()
                tn.print_options(case[1])
            end, "print_options", case[2], case[3])
        end
        assert.same(defaults, tn.print_options())
    end)
end)
