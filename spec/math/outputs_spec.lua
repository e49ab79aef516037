local tn = require("moontensor")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")

describe("an elementwise output", function()
    it("is written and returned, whether trailing or named", function()
        local out = tn.zeros({ 2, 2 })
        assert.is_true(rawequal(out, tn.add({ 1, 2 }, 1, out)))
        expect.values(out, { { 2, 3 }, { 2, 3 } })
        assert.is_true(rawequal(out, tn.negative(out, { out = out })))
        expect.values(out, { { -2, -3 }, { -2, -3 } })
        expect.tensor(tn.sqrt(4, tn.zeros({})), "float64", {}, 2)
    end)

    it("takes part in the promotion", function()
        local bytes = tn.tensor({ 200 }, "uint8")
        expect.values(tn.add(bytes, bytes, tn.zeros(1, "int32")), { 400 })
        expect.values(tn.mul(bytes, 0.5, tn.zeros(1, "float32")), { 100 })
        expect.values(tn.sqrt(bytes, tn.zeros(1)), { math.sqrt(200) })
        expect.values(tn.bitwise_and(bytes, 15, tn.zeros(1)), { 8 })
        expect.values(tn.lt(bytes, 201, tn.zeros(1, "int8")), { 1 })
        local ids = tn.tensor({ "9007199254740993" }, "uint64")
        assert.equal("9007199254740993", tn.add(ids, 0, tn.zeros(1, "int64")):get_string(1))
    end)

    it("may have any strides", function()
        local x = tn.arange(6):reshape(2, 3)
        for _, variant in ipairs(strided(tn.zeros({ 2, 3 }))) do
            expect.values(tn.mul(x, x, variant.tensor), { { 0, 1, 4 }, { 9, 16, 25 } })
        end
    end)

    it("behaves as if overlapping inputs were copied first", function()
        local x = tn.range(1, 100)
        x:slice(1, 2, 100):sub_(x:slice(1, 1, 99))
        expect.same(x, tn.ones(100))
        local square = tn.tensor({ { 1, 2 }, { 3, 4 } })
        expect.values(square:add_(square.T), { { 2, 5 }, { 5, 8 } })
        expect.values(square:sub_(square[1]), { { 0, 0 }, { 3, 3 } })
    end)

    it("is left alone where the mask is false", function()
        local x = tn.tensor({ -1, 2, -3 })
        assert.is_true(rawequal(x, x:mul_(-1, { where = x:lt(0) })))
        expect.values(x, { 1, 2, 3 })
        expect.values(x:clip_(nil, 0, { where = { false, true, false } }), { 1, 0, 3 })
        expect.values(tn.exp(0, x, { where = { false, false, true } }), { 1, 0, 1 })
    end)

    it("is unchanged by a refused call", function()
        local x = tn.tensor({ 1, 2 }, "int32")
        local refusals = {
            { "div_", { 2 }, "astype" },
            { "exp_", {}, "astype" },
            { "add_", { tn.ones(2) }, "astype" },
            { "add_", { 0.5 }, "astype" },
            { "add_", { tn.ones({ 2, 2 }, "int32") }, "(2, 2)" },
            { "add_", { 1, { where = true } }, "eq" },
            { "add_", { 1, { where = { true, true, true } } }, "(3" },
            { "add_", { 1, { were = x } }, "where" },
        }
        for _, refusal in ipairs(refusals) do
            expect.raises(function()
                return x[refusal[1]](x, refusal[2][1], refusal[2][2])
            end, refusal[1] .. ":", refusal[3])
        end
        expect.raises(function()
            return x:readonly():add_(1)
        end, "read-only")
        expect.raises(function()
            return tn.add(x, 1, { where = { true, false } })
        end, "needs out")
        expect.values(x, { 1, 2 })
    end)
end)

describe("an elementwise result", function()
    it("does not depend on an element's position, at any length", function()
        local values = tn.tensor({ 0.3, -2, 1e-40, 0 / 0, 1e30, math.huge, 0 }, "float32")
        local x = values:broadcast_to({ 10, 7 }):flatten()
        for _, name in ipairs({ "exp", "log", "sin", "tanh", "erf", "sinh", "isnan", "abs" }) do
            local whole = tn[name](x)
            for length = 1, 67 do
                assert(tn[name](x:slice(1, 4, 3 + length)) == whole:slice(1, 4, 3 + length), name)
            end
        end
    end)

    it("keeps the layout label that its inputs agree on", function()
        local image = tn.ones({ 1, 2, 2, 2 })
        local labelled = image:with_layout("NHWC")
        assert.equal("NHWC", (image * labelled + 1).layout)
        assert.equal("NHWC", tn.fuse(tn.exp)(labelled).layout)
        assert.is_nil((labelled + image:with_layout("NCHW")).layout)
    end)

    it("stops at the end of its output", function()
        for _, dtype in ipairs({ "uint8", "int16", "float32", "complex128" }) do
            for length = 1, 66, 5 do
                local x = tn.zeros(70, dtype)
                x:slice(1, 1, length):add_(1)
                assert.equal(length, x:count_nonzero())
            end
        end
    end)
end)

describe("an output of tn.complex", function()
    it("widens the work by the dtype of its parts", function()
        local out = tn.zeros(1, "complex128")
        tn.complex(tn.ones(1, "float32"), 0.1, out)
        expect.values(out, { { 1, 0.1 } })
    end)
end)

describe("an output that is large enough to stream", function()
    it("may be an input beside a transposed one", function()
        local edge = 1024
        local numbers = tn.range(1, edge)
        local out = numbers:reshape(edge, 1) + tn.zeros(edge)
        out:add_(out:copy().T)
        assert.is_true(out == numbers:reshape(edge, 1) + numbers)
    end)
end)
