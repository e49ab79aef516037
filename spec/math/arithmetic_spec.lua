local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")

local NAN, INFINITY = 0 / 0, math.huge

describe("operators", function()
    it("work elementwise on every real dtype, with the number on either side", function()
        for _, dtype in ipairs(dtypes.real) do
            local a, b = tn.tensor({ 7, 8, 9 }, dtype), tn.tensor({ 1, 2, 2 }, dtype)
            expect.tensor(a + b, dtype, { 3 }, { 8, 10, 11 })
            expect.tensor(10 - a, dtype, { 3 }, { 3, 2, 1 })
            expect.tensor(a * 2.0, dtype, { 3 }, { 14, 16, 18 })
            expect.tensor(a % b, dtype, { 3 }, { 0, 0, 1 })
            expect.tensor(a ^ b, dtype, { 3 }, { 7, 64, 81 })
            expect.values(a / b, { 7, 4, 4.5 })
            expect.tensor(-a + a, dtype, { 3 }, { 0, 0, 0 })
        end
    end)

    it("broadcast, or name both shapes", function()
        expect.values(tn.tensor({ { 10 }, { 20 } }) + { 1, 2 }, { { 11, 12 }, { 21, 22 } })
        expect.raises(function()
            return tn.zeros({ 2, 3 }) - tn.zeros({ 3, 2 })
        end, "subtract:", "(2, 3)", "(3, 2)")
    end)

    it("refuse to order tensors", function()
        local a = tn.zeros(2)
        for _, source in ipairs({ "a < a", "a <= a", "a > a", "a >= a" }) do
            expect.raises(function()
                return runtime.compile("local a = ... return " .. source)(a)
            end, "a:lt(b)")
        end
    end)

    if runtime.has_integers then
        it("include floor division and the bitwise ones", function()
            local all = runtime.compile(
                "local a = ... return a // 4, a & 6, a | 1, a ~ 1, ~a, a << 1, a >> 1"
            )
            expect.values(
                tn.concat({ all(tn.tensor({ -6 }, "int8")) }),
                { -2, 2, -5, -5, 5, -12, -3 }
            )
        end)
    end
end)

describe("integer arithmetic", function()
    it("wraps", function()
        expect.values(tn.tensor({ 200 }, "uint8") + tn.tensor(100, "uint8"), { 44 })
        expect.values(tn.tensor({ 65535 }, "uint16"):square(), { 1 })
        expect.values(tn.tensor({ 2 ^ 31 - 1 }, "int32") + 1, { -2 ^ 31 })
        expect.values(tn.tensor({ 3 }, "uint8") ^ tn.tensor(6, "uint8"), { 729 % 256 })
        for _, dtype in ipairs(dtypes.signed) do
            local lowest = tn.full(70, -2 ^ (8 * dtypes.size[dtype] - 1), dtype)
            assert.is_true(lowest == -lowest and lowest == lowest:abs())
            assert.is_true(lowest == lowest:floor_divide(-1))
            assert.is_true(lowest % -1 == tn.zeros(70, dtype))
        end
    end)

    it("divides by zero to give zero", function()
        for _, dtype in ipairs(dtypes.integer) do
            local a = tn.tensor({ 0, 5 }, dtype)
            expect.values(a:floor_divide(0), { 0, 0 })
            expect.values(a % 0, { 0, 0 })
            expect.values(a:reciprocal(), { 0, 0 })
        end
    end)

    it("divides every pair of int8 values as Lua does", function()
        local a = tn.range(-127, 127, "int8")
        local b = tn.concat({ tn.range(-128, -1, "int8"), tn.range(1, 127, "int8") })
        local quotients = a:reshape(-1, 1):floor_divide(b):totable()
        for i, x in ipairs(a:totable()) do
            for j, y in ipairs(b:totable()) do
                assert(quotients[i][j] == math.floor(x / y))
            end
        end
    end)

    it("truncates negative powers", function()
        local bases = tn.tensor({ -2, -1, 0, 1, 2 }, "int32")
        expect.values(bases ^ -1, { 0, -1, 0, 1, 0 })
        expect.values(bases ^ -2, { 0, 1, 0, 1, 0 })
    end)

    it("shifts everything out when the count is negative or too large", function()
        for _, dtype in ipairs(dtypes.signed) do
            local counts = tn.tensor({ 8 * dtypes.size[dtype], 127, -1 }, dtype)
            expect.values(tn.bitwise_left_shift(1, counts), { 0, 0, 0 })
            expect.values(tn.bitwise_right_shift(5, counts), { 0, 0, 0 })
            expect.values(tn.bitwise_right_shift(-5, counts), { -1, -1, -1 })
        end
    end)
end)

describe("Lua operands", function()
    local bytes = tn.tensor({ 1, 2, 200 }, "uint8")

    it("take the dtype of the tensor beside them, or float64 beside bool", function()
        expect.tensor(tn.ones(3, "float32") - { 1, 2, 3 }, "float32", { 3 }, { 0, -1, -2 })
        expect.tensor(tn.tensor({ true, false }) * 2, "float64", { 2 }, { 2, 0 })
        expect.tensor(tn.tensor({ true, false }):logical_or(true), "bool", { 2 }, { true, true })
        expect.tensor(tn.ones(1, "complex64") + 1, "complex64", { 1 }, { { 2, 0 } })
    end)

    it("must fit an integer tensor in arithmetic", function()
        for _, misfit in ipairs({ 0.5, NAN, 256, -1, INFINITY, { 1, 2, 0.5 } }) do
            expect.raises(function()
                return bytes + misfit
            end, "add:", "astype")
        end
    end)

    it("go by value where the result is a float or a truth anyway", function()
        expect.tensor(bytes / 400, "float64", { 3 }, { 1 / 400, 2 / 400, 0.5 })
        expect.values(bytes / { 0.5, -1, 1000 }, { 2, -2, 0.2 })
        expect.tensor(bytes:copysign(-1), "float16", { 3 }, { -1, -2, -200 })
        expect.values(bytes:logical_and(0.5), { true, true, true })
    end)

    it("give Lua values when there is no axis", function()
        assert.equal(3, tn.sqrt(9))
        assert.equal(1, tn.bitwise_and(5, 3))
        assert.equal(5, tn.tensor(2, "int8") + 3)
        assert.equal(false, tn.lt(2, 1))
        expect.tensor(tn.complex(1, 2), "complex128", {}, { 1, 2 })
        expect.tensor(tn.add({ 1, 2 }, 1), "float64", { 2 }, { 2, 3 })
    end)

    it("may be decimal strings beside 64-bit integers alone", function()
        assert.equal("9007199254740994", (tn.ones(1, "int64") + "9007199254740993"):get_string(1))
        expect.values(tn.full(1, 8, "int64") / "16", { 0.5 })
        for _, wrong in ipairs({ "1", print }) do
            expect.raises(function()
                return bytes:add(wrong)
            end, "add:", "x2")
        end
    end)
end)

describe("dtypes without an operation", function()
    it("are named in the error", function()
        local cases = {
            { "floor_divide", "complex64" },
            { "less", "complex128" },
            { "bitwise_and", "float32" },
            { "subtract", "bool" },
            { "add", "float8_e5m2" },
            { "logical_or", "float8_e4m3fn" },
        }
        for _, case in ipairs(cases) do
            local x = tn.zeros(2, case[2])
            expect.raises(function()
                return tn[case[1]](x, x)
            end, case[1] .. ":", case[2])
        end
    end)
end)

describe("bool operands", function()
    it("count any byte but zero as true", function()
        local a = tn.tensor({ 2, 1, 255, 0 }, "uint8"):view("bool")
        local b = tn.tensor({ 1, 128, 0, 0 }, "uint8"):view("bool")
        local function bytes(t)
            return t:view("uint8")
        end
        expect.values(bytes(a:logical_and(b)), { 1, 1, 0, 0 })
        expect.values(bytes(a:bitwise_xor(b)), { 0, 0, 1, 0 })
        expect.values(bytes(a:eq(b)), { 1, 1, 0, 1 })
        expect.values(bytes(a:gt(b)), { 0, 0, 1, 0 })
        expect.values(bytes(a:bitwise_invert()), { 0, 0, 0, 1 })
        expect.values(a + tn.zeros(4, "int8"), { 1, 1, 1, 0 })
        expect.values(tn.where(a, 1, 2), { 1, 1, 1, 2 })
    end)
end)

describe("fmod", function()
    it("has the sign of the dividend, and is exact however large the quotient", function()
        local edges = { 7.5, -7.5, 0.1, -3, 6, 2 ^ -140, 2 ^ 21 + 1, -1e30 }
        for _, dtype in ipairs({ "float32", "float64" }) do
            local x = tn.tensor(edges, dtype)
            local rests = x:reshape(-1, 1):fmod(x)
            for i = 1, #x do
                for j = 1, #x do
                    assert.equal(math.fmod(x[i], x[j]), rests:get(i, j))
                end
            end
            assert.is_true(rests:signbit():eq(x:lt(0):reshape(-1, 1)):all())
        end
    end)

    it("gives 0 where dividing integers would trap", function()
        local x = tn.tensor({ -2 ^ 63, -7, 7, 7 }, "int64")
        expect.tensor(x:fmod({ -1, 3, -3, 0 }), "int64", { 4 }, { 0, -1, 1, 0 })
    end)
end)

describe("fmin and fmax", function()
    it("give NaN only for two of them", function()
        local a, b = tn.tensor({ 0 / 0, 1, 2, 0 / 0 }), tn.tensor({ 5, 0 / 0, 3, 0 / 0 })
        expect.values(a:fmin(b):nan_to_num({ nan = -1 }), { 5, 1, 2, -1 })
        expect.values(a:fmax_(b):nan_to_num({ nan = -1 }), { 5, 1, 3, -1 })
    end)

    it("take a bound beyond a float's range, if it bounds nothing", function()
        local x = tn.tensor({ 1, 2 }, "float16")
        expect.same(x:fmin(1e9):fmax(-1e9), x)
    end)
end)

describe("lerp", function()
    it("is exact at both ends, and between equal ones", function()
        local rng = tn.random.new(1)
        for _, dtype in ipairs({ "float16", "float32", "float64" }) do
            local a, b = rng:normal(99, { dtype = dtype, std = 1000 }), rng:normal(99, dtype)
            expect.same(a:lerp(b, 0), a)
            expect.same(a:lerp(b, 1), b)
            expect.same(a:lerp(a, rng:uniform(99, dtype)), a)
        end
    end)

    it("blends integers without wrapping, and goes beyond the ends", function()
        local a, b = tn.tensor({ 200, 0 }, "uint8"), tn.tensor({ 100, 255 }, "uint8")
        expect.tensor(a:lerp(b, 0.25), "float64", { 2 }, { 175, 63.75 })
        expect.tensor(tn.lerp(10, 20, tn.tensor({ -1, 2 }, "float32")), "float32", { 2 }, { 0, 30 })
        expect.refused("lerp_", { a, b, 0.25 }, "astype")
    end)

    it("writes in place under a mask, and to an output after the weight", function()
        local x, out = tn.tensor({ 0, 4 }), tn.zeros(2)
        expect.values(x:lerp_(8, 0.5, { where = { false, true } }), { 0, 6 })
        tn.lerp(x, 2, { 0.5, 0.25 }, out)
        expect.values(out, { 1, 5 })
    end)
end)

describe("deg2rad and rad2deg", function()
    it("take right angles there and back", function()
        for _, dtype in ipairs({ "float32", "float64" }) do
            local degrees = tn.tensor({ -90, 0, 180, 360 }, dtype)
            expect.same(degrees:deg2rad(), tn.tensor({ -0.5, 0, 1, 2 }, dtype) * math.pi)
            expect.same(degrees:deg2rad():rad2deg(), degrees)
        end
    end)
end)
