-- Each kernel is compiled again for every dtype and vector level. The differential test runs at one
-- level of one platform, so this reaches the copies wherever the specs run.
local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")

local function words(text)
    return text:gmatch("%S+")
end

describe("an elementwise function gives in every dtype what it gives in the widest:", function()
    local LENGTH = 131 -- two of the widest vectors of bytes, and a rest
    local FOR_ALL = [[add:2 subtract:2 multiply:2 negative:1 positive:1 square:1 abs:1 sign:1 eq:2
        ne:2 isnan:1 isinf:1 isfinite:1 logical_and:2 logical_or:2 logical_xor:2 logical_not:1
        real:1 imag:1 conj:1 nan_to_num:1 round:1 pow:2 reciprocal:1 ]]
    local FOR_REAL = [[floor_divide:2 remainder:2 minimum:2 maximum:2 lt:2 le:2 gt:2 ge:2 clip:3
        signbit:1 floor:1 ceil:1 trunc:1 fmod:2 fmin:2 fmax:2 ]]
    local FOR_WHOLE = [[bitwise_and:2 bitwise_or:2 bitwise_xor:2 bitwise_invert:1
        bitwise_left_shift:2 bitwise_right_shift:2 ]]
    local FOR_INEXACT = [[divide:2 isclose:2 sqrt:1 exp:1 expm1:1 log:1 log2:1 log10:1 log1p:1
        sin:1 cos:1 tan:1 asin:1 acos:1 atan:1 sinh:1 cosh:1 tanh:1 asinh:1 acosh:1 atanh:1
        rsqrt:1 lerp:3 ]]
    local FOR_FLOAT =
        "copysign:2 cbrt:1 hypot:2 exp2:1 logaddexp:2 atan2:2 erf:1 deg2rad:1 rad2deg:1"
    local TOLERANCE = { float16 = 2e-3, bfloat16 = 2e-2, float32 = 1e-5, complex64 = 1e-5 }

    -- Small, and exact in every dtype. Those after the first are positive.
    local function operands(dtype)
        local counter = tn.range(1, LENGTH)
        local first, second = counter % 7 - (dtype:find("^u") and 0 or 3), counter % 3 + 1
        if dtype:find("^complex") then
            first, second = tn.complex(first / 2, second), tn.complex(second, 0.5)
        elseif dtype:find("float") then
            first = first * 0.75
        end
        return { first:astype(dtype), second:astype(dtype), (second + 1):astype(dtype) }
    end

    local function apply(name, count, inputs, dtype)
        local arguments = {}
        for k = 1, count do
            arguments[k] = inputs[k]:astype(dtype)
        end
        return tn[name]((table.unpack or unpack)(arguments))
    end

    local function agree(found, wanted)
        local slack = TOLERANCE[found.dtype]
        local options = { rtol = slack, atol = slack, equal_nan = true }
        return found == wanted or slack and tn.allclose(found, wanted, options)
    end

    for _, family in ipairs({
        { dtypes.integer, "int64", FOR_ALL .. FOR_REAL .. FOR_WHOLE },
        { dtypes.float, "float64", FOR_ALL .. FOR_REAL .. FOR_INEXACT .. FOR_FLOAT },
        { dtypes.complex, "complex128", FOR_ALL .. FOR_INEXACT },
    }) do
        for _, dtype in ipairs(family[1]) do
            local widest = family[2]
            if dtype ~= widest then
                it(dtype, function()
                    local inputs = operands(dtype)
                    for entry in words(family[3]) do
                        local name, count = entry:match("(.*):(%d)")
                        local found = apply(name, tonumber(count), inputs, dtype)
                        local wanted = apply(name, tonumber(count), inputs, widest)
                        assert(agree(found, wanted:astype(found.dtype)), name)
                    end
                end)
            end
        end
    end
end)

describe("in every dtype,", function()
    it("round takes halves of ten to the even ten", function()
        for _, dtype in ipairs(dtypes.numeric) do
            local rounded = tn.tensor({ 4, 5, 15, 26, 105 }, dtype):round(-1)
            expect.same(rounded, tn.tensor({ 0, 0, 20, 30, 100 }, dtype))
        end
    end)

    it("a saturating cast clamps to the target", function()
        for _, dtype in ipairs(dtypes.real) do
            local is_unsigned = dtype:find("^u")
            local x = tn.tensor({ 5, is_unsigned and 200 or -100 }, dtype):tile(40)
            local clamped = x:astype(is_unsigned and "int8" or "uint8", { saturate = true })
            expect.values(clamped, tn.tensor({ 5, is_unsigned and 127 or 0 }):tile(40))
        end
    end)
end)

describe("a reduction finds what was planted among ones in", function()
    -- Lines that are short and long, and side by side in few columns and in many.
    local SHAPES =
        { { 5, 3 }, { 70, 3 }, { 3, 70 }, { 70, 9 }, { 300, 70 }, { 20000, 2 }, { 2, 20000 } }

    -- Each line along `axis` begins with 3, ends with 2, and has 1 elsewhere.
    local function planted(shape, axis, dtype)
        local x = tn.ones(shape, dtype)
        x:slice(axis, 1, 1):fill_(3)
        x:slice(axis, -1):fill_(2)
        return x
    end

    local function answers(length, dtype)
        local mean = (length + 3) / length
        local variance = (length + 11) / length - mean ^ 2
        local wanted = { sum = length + 3, prod = 6, mean = mean, var = variance }
        wanted.nansum, wanted.nanmean, wanted.nanvar = wanted.sum, mean, variance
        wanted.count_nonzero, wanted.all, wanted.any = length, 1, 1
        if not dtype:find("^complex") then
            wanted.max, wanted.nanmax, wanted.argmax = 3, 3, 1
            wanted.min = length > 2 and 1 or 2
            wanted.nanmin, wanted.argmin = wanted.min, 2
        end
        return wanted
    end

    for _, dtype in ipairs(dtypes.numeric) do
        local tolerance = dtype:find("float16") and 1e-2 or 1e-5
        it(dtype, function()
            for _, shape in ipairs(SHAPES) do
                for axis = 1, 2 do
                    local x = planted(shape, axis, dtype)
                    for name, wanted in pairs(answers(shape[axis], dtype)) do
                        local found = tn[name](x, axis):astype("complex128")
                        local is_right = (found - wanted):abs():max() <= tolerance * wanted
                        assert(
                            is_right,
                            ("%s of %s along %d"):format(name, tostring(x.shape), axis)
                        )
                    end
                end
            end
        end)
    end
end)

describe("a line long enough to be read as several streams", function()
    it("has its sum and its product in each float dtype", function()
        local length = 2 ^ 19 + 5
        for _, dtype in ipairs({ "float32", "float64", "complex64" }) do
            local x = tn.ones(length, dtype)
            x[{ { 7, length, step = 2 ^ 16 } }] = 2
            expect.values(tn.real(x:prod({ keepdims = true })), { 2 ^ 8 })
            x[100] = 0 / 0
            expect.values(tn.real(x:nansum({ keepdims = true })), { length + 8 - 1 })
        end
    end)
end)
