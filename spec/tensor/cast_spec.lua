local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local INF, NAN = math.huge, 0 / 0

-- Casts enough copies of the values to reach a vector loop and its tail, and returns one copy.
local function cast(values, from, to, options)
    local source = tn.tensor(values, from):broadcast_to({ 67, #values }):copy()
    local result = source:astype(to, options)
    assert.is_true(result[67]:broadcast_to(result.shape) == result)
    return result[1]
end

local function through(values, from, to)
    return cast(values, from, to):astype("float64")
end

describe("astype", function()
    it("keeps small whole numbers between every pair of dtypes", function()
        for _, from in ipairs(dtypes.all) do
            for _, to in ipairs(dtypes.all) do
                local is_truth = from == "bool" or to == "bool"
                local wanted = is_truth and { 0, 1, 1, 1, 1 } or { 0, 1, 2, 7, 96 }
                assert.is_true(cast({ 0, 1, 2, 7, 96 }, from, to) == tn.tensor(wanted, to))
            end
        end
    end)

    it("wraps between integers, or clamps when asked", function()
        local values, saturate = { -129, -1, 128, 300 }, { saturate = true }
        expect.values(cast(values, "int32", "int8"), { 127, -1, -128, 44 })
        expect.values(cast(values, "int64", "uint8"), { 127, 255, 128, 44 })
        expect.values(cast(values, "int32", "int8", saturate), { -128, -1, 127, 127 })
        expect.values(cast(values, "int64", "uint8", saturate), { 0, 0, 128, 255 })
        expect.values(cast(values, "int16", "uint64", saturate), { 0, 0, 128, 300 })
        assert.equal("18446744073709551615", cast({ -1 }, "int8", "uint64"):get_string(1))
        local top = cast({ "18446744073709551615" }, "uint64", "int64", saturate)
        assert.equal("9223372036854775807", top:get_string(1))
    end)

    it("truncates and saturates floats, with NaN as 0", function()
        for _, from in ipairs({ "float32", "float64", "bfloat16", "complex64" }) do
            for _, to in ipairs(dtypes.integer) do
                local info = tn.iinfo(to)
                local low, high = info.min, info.max
                local past = 2 ^ (info.bits - (low == 0 and 0 or 1))
                local actual = cast({ NAN, INF, -INF, 2.75, -0.75, past, -2 * past }, from, to)
                assert.is_true(actual == tn.tensor({ 0, high, low, 2, 0, high, low }, to))
            end
        end
    end)

    it("rounds ties to even, down to the subnormals and up to overflow", function()
        for _, dtype in ipairs({ "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2" }) do
            local info = tn.finfo(dtype)
            local eps, least = info.eps, info.eps * info.smallest_normal
            local beyond = dtype == "float8_e4m3fn" and NAN or INF
            expect.values(
                through(
                    { 1 + eps / 2, 1 + 3 * eps / 2, -least / 2, 3 * least / 2 },
                    "float32",
                    dtype
                ),
                { 1, 1 + 2 * eps, -1 / INF, 2 * least }
            )
            expect.values(
                through({ info.max, -2 * info.max, INF, NAN }, "float64", dtype),
                { info.max, -beyond, beyond, NAN }
            )
        end
    end)

    it("rounds once, where float32 or float64 on the way would make a tie", function()
        for _, dtype in ipairs({ "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2" }) do
            local eps = tn.finfo(dtype).eps
            local values = { 1 + eps / 2 + 2 ^ -40, -(1 + 3 * eps / 2 - 2 ^ -40) }
            expect.values(through(values, "float64", dtype), { 1 + eps, -1 - eps })
            expect.values(through(values, "complex128", dtype), { 1 + eps, -1 - eps })
        end
        expect.values(through({ 2 ^ 30 + 2 ^ 22 + 1 }, "int32", "bfloat16"), { 2 ^ 30 + 2 ^ 23 })
        local above_tie = "1157425104234217473" -- 2^60 + 2^52 + 1
        expect.values(through({ above_tie }, "uint64", "bfloat16"), { 2 ^ 60 + 2 ^ 53 })
        expect.values(through({ "-" .. above_tie }, "int64", "bfloat16"), { -2 ^ 60 - 2 ^ 53 })
        -- 2^60 + 2^36 + 1
        expect.values(through({ "1152921573326323713" }, "int64", "float32"), { 2 ^ 60 + 2 ^ 37 })
    end)

    it("rounds 64-bit integers to the nearest float64", function()
        local signed = { "-9223372036854775808", "-9007199254740995", -1, 0, "9007199254740993" }
        expect.values(cast(signed, "int64", "float64"), { -2 ^ 63, -2 ^ 53 - 4, -1, 0, 2 ^ 53 })
        local unsigned = { "18446744073709551615", "9223372036854776833" }
        expect.values(cast(unsigned, "uint64", "float64"), { 2 ^ 64, 2 ^ 63 + 2048 })
        expect.values(through({ 2 ^ 63 + 2048 }, "float64", "uint64"), { 2 ^ 63 + 2048 })
    end)

    it("decodes every narrow float as get does, and encodes it back", function()
        for _, dtype in ipairs({ "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2" }) do
            local bits = 8 * dtypes.size[dtype]
            local all = tn.arange(2 ^ bits):astype("uint" .. bits):view(dtype)
            local wide = all:astype("float32")
            local back = wide:astype(dtype)
            for i = 1, #all, bits == 8 and 1 or 13 do
                expect.values({ wide:get(i), back:get(i) }, { all:get(i), all:get(i) })
            end
        end
    end)

    it("reads any non-zero byte, NaN or imaginary part as true", function()
        local odd = tn.frombytes("\0\2\255", { dtype = "bool", shape = { 3 } })
        for _, dtype in ipairs(dtypes.real) do
            expect.values(odd:astype(dtype), { 0, 1, 1 })
        end
        expect.values(cast({ NAN, -1 / INF, 1e-300 }, "float64", "bool"), { true, false, true })
        local numbers = tn.tensor({ 0, 3, 0, 0 }):view("complex128")
        expect.values(numbers:astype("bool"), { true, false })
        expect.values(numbers:astype("float32"), { 0, 0 })
    end)

    it("copies unless copy = false and the dtype is right already", function()
        local t = tn.zeros(2)
        t:astype("float64"):fill_(1)
        t:astype("float32", { copy = false }):fill_(2)
        expect.values(t, { 0, 0 })
        t:astype("float64", { copy = false }):fill_(3)
        expect.values(t, { 3, 3 })
    end)

    it("refuses an unknown dtype or option", function()
        expect.raises(function()
            tn.zeros(2):astype("float")
        end, "astype", "float")
        expect.raises(function()
            tn.zeros(2):astype("int8", { saturated = true })
        end, "astype", "saturate")
    end)
end)

describe("questions about dtypes", function()
    it("can_cast tells whether promotion would go that way", function()
        assert.is_true(tn.can_cast("uint8", "int16"))
        assert.is_false(tn.can_cast("int8", "uint64"))
        assert.is_false(tn.zeros(1, "float16"):can_cast("bfloat16"))
        assert.is_true(tn.can_cast("float8_e5m2", "float16"))
        assert.is_false(tn.can_cast("float8_e5m2", "float8_e4m3fn"))
    end)

    it("result_type ignores order, and lets Lua values follow the tensors", function()
        assert.equal("float16", tn.result_type("int8", "uint8", "float16"))
        assert.equal("float16", tn.result_type("float16", "int8", "uint8"))
        assert.equal("float32", tn.result_type("bfloat16", "float16"))
        assert.equal("uint8", tn.result_type(2, tn.zeros(1, "uint8")))
        expect.refused("result_type", { "int8", { a = 1 } }, "must be a sequence")
        assert.equal("float64", tn.result_type("bool", 2))
        expect.raises(function()
            tn.result_type(1, 2)
        end, "result_type", "tensor or a dtype")
        expect.raises(function()
            tn.result_type("float8_e5m2", "float32")
        end, "result_type", "float8_e5m2", "astype")
    end)

    it("finfo and iinfo describe ranges without rounding them", function()
        assert.same({
            dtype = "float16",
            bits = 16,
            eps = 2 ^ -10,
            max = 65504,
            min = -65504,
            smallest_normal = 2 ^ -14,
        }, tn.finfo("float16"))
        assert.equal("float32", tn.finfo("complex64").dtype)
        assert.same({ dtype = "int8", bits = 8, min = -128, max = 127 }, tn.iinfo("int8"))
        assert.equal("18446744073709551615", tn.iinfo("uint64").max)
        assert.equal("9223372036854775807", tostring(tn.iinfo("int64").max))
        assert.equal(runtime.has_integers and "number" or "string", type(tn.iinfo("int64").max))
        expect.raises(function()
            tn.finfo("int8")
        end, "finfo", "int8")
    end)

    it("isdtype takes a kind, a dtype or a list of them", function()
        assert.is_true(tn.isdtype("uint8", "integral"))
        assert.is_false(tn.isdtype("bool", "numeric"))
        assert.is_true(tn.isdtype("bfloat16", { "bool", "real floating" }))
        expect.raises(function()
            tn.isdtype("int8", { "integral", "integer" })
        end, "isdtype", '"integer"')
    end)
end)

describe("a cast of a run long enough for vectors", function()
    local function cast_run(value, from, to)
        return tn.tensor({ value }, from):broadcast_to({ 70 }):copy():astype(to)
    end

    it("truncates to 64-bit integers on both sides of 2^51", function()
        for _, whole in ipairs({ 0, 7, 2 ^ 31, 2 ^ 51 - 1, 2 ^ 51, 2 ^ 51 + 1, 2 ^ 52 - 1 }) do
            for _, sign in ipairs({ 1, -1 }) do
                local value = sign * (whole + 0.5)
                local signed = tn.full({ 70 }, sign * whole, "int64")
                expect.same(cast_run(value, "float64", "int64"), signed)
                expect.same(cast_run(value, "float64", "uint64"), signed:clip(0):astype("uint64"))
            end
        end
    end)

    it("rounds 64-bit integers to float32 once", function()
        -- 2^60 + 2^36 lies midway between two floats, and float64 would lose the 1 beyond it.
        local above, midway = "1152921573326323713", "1152921573326323712"
        for _, dtype in ipairs({ "int64", "uint64" }) do
            assert.equal(2 ^ 60 + 2 ^ 37, cast_run(above, dtype, "float32"):get(1))
            assert.equal(2 ^ 60, cast_run(midway, dtype, "float32"):get(1))
        end
        assert.equal(-2 ^ 60 - 2 ^ 37, cast_run("-" .. above, "int64", "float32"):get(1))
        for _, value in ipairs({ 0, -5, 2 ^ 51 - 2 ^ 27, -2 ^ 51, 2 ^ 51, -2 ^ 51 - 2 ^ 28 }) do
            assert.equal(value, cast_run(value, "int64", "float32"):get(1))
        end
        assert.equal(2 ^ 64, cast_run("18446744073709551615", "uint64", "float32"):get(1))
        assert.equal(-2 ^ 63, cast_run("-9223372036854775808", "int64", "float32"):get(1))
    end)

    it("saturates to bytes, with NaN as 0", function()
        local pairs_of =
            { { 0 / 0, 0 }, { -math.huge, 0 }, { -3, 0 }, { 254.9, 254 }, { 1e30, 255 } }
        for _, dtype in ipairs({ "float32", "float64" }) do
            for _, pair in ipairs(pairs_of) do
                expect.same(cast_run(pair[1], dtype, "uint8"), tn.full({ 70 }, pair[2], "uint8"))
            end
        end
    end)
end)
