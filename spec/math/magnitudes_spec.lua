-- Results that fit their dtype, although their squares or their running sums would not do.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")

local linalg, nn = tn.linalg, tn.nn
local nan, inf = 0 / 0, math.huge

-- Units in which squares overflow and underflow, each with a tolerance.
local UNITS = {
    { "float64", 1e200, 1e-14 },
    { "float64", 1e-200, 1e-14 },
    { "float64", 2 ^ -1040, 1e-9 },
    { "float32", 1e30, 1e-6 },
    { "float32", 1e-30, 1e-6 },
    { "bfloat16", 2 ^ 100, 1e-2 },
}

-- Calls `test(make, check)`: `make` gives a tensor in the unit, and `check` compares in it.
local function in_each_unit(test)
    for _, row in ipairs(UNITS) do
        local dtype, unit, tolerance = row[1], row[2], row[3]
        test(function(values)
            return (tn.tensor(values) * unit):astype(dtype)
        end, function(actual, wanted)
            expect.values(tn.asarray(actual, "float64") / unit, wanted, tolerance)
        end, tolerance)
    end
end

describe("a norm", function()
    it("is not lost to its squares or other powers", function()
        in_each_unit(function(make, check)
            check(linalg.vector_norm(make({ 3, 4 })), 5)
            check(linalg.vector_norm(make({ 3, -4, 5 }), { ord = 3 }), 6)
            check(linalg.vector_norm(make({ 15, 20 }), { ord = -2 }), 12)
            check(linalg.matrix_norm(make({ { 1, 2 }, { 2, 4 } })), 5)
            check(linalg.vector_norm(tn.complex(make({ 3 }), make({ 4 }))), 5)
        end)
        expect.values(linalg.vector_norm({ 3, 4 }, { ord = 2000 }), 4, 1e-15)
    end)

    it("is right for each vector of a batch", function()
        local rows =
            { { 3e200, 4e200 }, { 3, 4 }, { 0, 0 }, { 3e-200, 4e-200 }, { inf, 1 }, { nan, 1e300 } }
        for _, variant in ipairs(strided(tn.tensor(rows))) do
            local norms = linalg.vector_norm(variant.tensor, 2) / { 1e200, 1, 1, 1e-200, 1, 1 }
            expect.values(norms, { 5, 5, 0, 5, inf, nan }, 1e-15)
        end
    end)
end)

describe("a spread", function()
    it("is not lost to its squares, along any axis", function()
        local values = tn.tensor({ 2, 4, 4, 4, 5, 5, 7, 9 }) -- whose deviation is 2
        in_each_unit(function(make, check)
            check(make(values):std(), 2)
            check(make(values:tile(400):sort()):std(), 2)
            check(tn.concat({ make(values), { nan } }):nanstd(), 2)
            check(tn.complex(make(values * 0.75), make(values)):std(), 2.5)
            local columns = make(values:tile(20):expand_dims(2):tile({ 1, 9 }))
            for _, variant in ipairs(strided(columns)) do
                check(variant.tensor:std(1), tn.full(9, 2))
            end
            check(
                tn.fuse(function(x)
                    return (-x):std()
                end)(make(values)),
                2
            )
        end)
    end)

    it("reaches the ends of the range", function()
        expect.values(tn.std({ 1.7e308, -1.7e308, 1.7e308, -1.7e308 }) / 1.7e308, 1, 1e-15)
        expect.values(tn.std({ 1.7e308, 1.7e308 }), 0)
        local x = tn.tensor({ 1e154, -1e154 }):tile(50)
        expect.values({ x:var() / 1e308, x:cov({ ddof = 0 }) / 1e308 }, { 1, 1 }, 1e-14)
        expect.values({ tn.var({ 1e200, -1e200 }), tn.std({ inf, 1 }) }, { inf, nan })
    end)

    it("gives the same covariance and correlation in any units", function()
        local x, y = tn.tensor({ 1, 2, 3 }), tn.tensor({ 1, 3, 2 })
        expect.values(tn.cov(x * 1e200, y * 1e-200), { { inf, 0.5 }, { 0.5, 0 } }, 1e-15)
        for _, unit in ipairs({ 1e200, 1e-200 }) do
            expect.values(tn.corrcoef(x * unit, y * unit), { { 1, 0.5 }, { 0.5, 1 } }, 1e-15)
        end
    end)
end)

describe("layer_norm and rms_norm", function()
    it("give the same in any unit", function()
        in_each_unit(function(make, _, tolerance)
            for _, copies in ipairs({ 1, 37 }) do
                local x, shape = make(tn.tensor({ 1, 7 }):tile(copies)), { 2 * copies }
                local signs, shares = tn.tensor({ -1, 1 }), tn.tensor({ 0.2, 1.4 })
                expect.values(nn.layer_norm(x, shape, { eps = 0 }), signs:tile(copies), tolerance)
                expect.values(nn.rms_norm(x, shape, { eps = 0 }), shares:tile(copies), tolerance)
            end
        end)
        expect.values(nn.layer_norm(tn.tensor({ 3e38, -3e38 }, "float32"), { 2 }), { 1, -1 }, 1e-6)
        expect.values(nn.layer_norm(tn.full(2, 1e30, "float32"), { 2 }, { eps = 1e-40 }), { 0, 0 })
    end)
end)

describe("a float32 sum of a million terms", function()
    local COUNT = 1e6
    local function constant(shape, value)
        return tn.full(shape, value or 200.7, "float32")
    end
    local function check(result, tolerance)
        expect.values({ result:min(), result:max() }, { 200.7, 200.7 }, tolerance or 2e-7)
    end

    it("does not drift in resizing or pooling", function()
        check(nn.interpolate(constant({ 1, 1, COUNT }), { size = 1, mode = "area" }))
        check(nn.interpolate(constant({ 1, 1, COUNT, 2 }), { size = { 1, 2 }, mode = "area" }))
        local smooth = { size = 2, mode = "linear", antialias = true }
        check(nn.interpolate(constant({ 1, 1, COUNT }), smooth))
        check(nn.avg_pool2d(constant({ 1, 1, COUNT }), { 1, COUNT }))
        check(nn.avg_pool2d(constant({ 1, COUNT, 2 }), { COUNT, 1 }))
    end)

    it("does not drift in a convolution", function()
        check(nn.conv2d(constant({ 1, 1, COUNT }), constant({ 1, 1, 1, COUNT }, 1 / COUNT)))
        check(tn.convolve(constant(COUNT + 3), constant(COUNT, 1 / COUNT), "valid"), 2e-5)
    end)
end)

describe("the circular functions of a large argument", function()
    -- The argument, its sine and its cosine, worked out with 2,000 bits of pi.
    local KNOWN = {
        { math.pi, 1.2246467991473532e-16, -1.0 },
        { 1e9, 0.5458434494486996, 0.8378871813639024 },
        { 1e18, -0.9929693207404051, 0.11837199021871073 },
        { 2 ^ 100, -0.8721836054182673, 0.48917865697472146 },
        { 1e22, -0.8522008497671888, 0.523214785395139 },
        { 1.7e308, -0.5952560848632077, 0.803536056087918 },
    }

    local function check(sin, cos, tan)
        for _, row in ipairs(KNOWN) do
            for sign = -1, 1, 2 do
                local x, sine, cosine = sign * row[1], sign * row[2], row[3]
                local ratios = { sin(x) / sine, cos(x) / cosine, tan(x) / (sine / cosine) }
                expect.values(ratios, { 1, 1, 1 }, 2 ^ -50)
            end
        end
    end

    it("are right", function()
        check(tn.sin, tn.cos, tn.tan)
        for _, row in ipairs(KNOWN) do
            expect.values(tn.exp(tn.complex(0, row[1])), { row[3], row[2] }, 2 ^ -50)
        end
        local single = tn.tensor({ KNOWN[4][1] }, "float32")
        expect.values({ single:sin()[1], single:cos()[1] }, { KNOWN[4][2], KNOWN[4][3] }, 2e-7)
    end)

    it("are right by the reduction that a MinGW build uses", function()
        local reduced = require("reduced_angles")
        check(reduced.sin, reduced.cos, reduced.tan)
        -- No double lies nearer to a multiple of pi/2.
        local hardest = { 6381956970095103 * 2 ^ 797, 1.0, -4.687165924254628e-19 }
        expect.values(reduced.cos(hardest[1]) / hardest[3], 1, 2 ^ -51)
    end)
end)
