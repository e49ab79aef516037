local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")
local tn = require("moontensor")

local refused = expect.refused

local function matrix()
    return tn.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, "int32")
end

describe("properties", function()
    it("describe a tensor", function()
        local t = matrix()
        assert.same({ { 2, 3 }, { 12, 4 } }, { t.shape, t.strides })
        assert.same({ "int32", "cpu" }, { t.dtype, t.device })
        assert.same({ 2, 6, 4, 24, 0 }, { t.ndim, t.size, t.itemsize, t.nbytes, t.byte_offset })
        assert.same({ true, true, true }, { t.is_contiguous, t.is_valid, t.is_writable })
        assert.same({ false, false, false }, { t.is_frozen, t.is_exclusive, t.is_unsized })
        assert.is_nil(t.layout)
        for _, dtype in ipairs(dtypes.all) do
            assert.equal(dtypes.size[dtype], tn.zeros(1, dtype).itemsize)
        end
    end)

    it("follow a view", function()
        local flipped = matrix():flip(1)
        assert.same({ -12, 4 }, flipped.strides)
        assert.equal(12, flipped.byte_offset)
        assert.is_false(flipped.is_contiguous)
        assert.is_true(tn.zeros({ 1, 3 }).T.is_contiguous)
    end)

    it("give a fresh shape that prints in brackets", function()
        local t = matrix()
        t.shape[1] = 99
        assert.equal("(2, 3)", tostring(t.shape))
        assert.equal("(12, 4)", tostring(t.strides))
        assert.equal("()", tostring(tn.tensor(1).shape))
    end)

    it("cannot be assigned to", function()
        for _, key in ipairs { "shape", "dtype", "get", "mine" } do
            expect.raises(function()
                matrix()[key] = 1
            end, key)
        end
    end)

    it("transpose with T and mT", function()
        expect.values(matrix().T, { { 1, 4 }, { 2, 5 }, { 3, 6 } })
        assert.same({ 2, 4, 3 }, tn.zeros({ 2, 3, 4 }).mT.shape)
        expect.raises(function()
            return tn.zeros(3).mT
        end, "(3)")
    end)
end)

describe("reshape", function()
    it("takes a table or the lengths, with one left open", function()
        local wanted = { { 1, 2 }, { 3, 4 }, { 5, 6 } }
        expect.tensor(matrix():reshape { 3, -1 }, "int32", { 3, 2 }, wanted)
        expect.tensor(matrix():reshape(-1, 2), "int32", { 3, 2 }, wanted)
        expect.tensor(tn.ones(1):reshape {}, "float64", {}, 1)
        expect.tensor(tn.zeros({ 0, 4 }):reshape(2, 0, 7), "float64", { 2, 0, 7 })
    end)

    it("keeps logical order, whatever the strides", function()
        expect.values(matrix().T:reshape(6), { 1, 4, 2, 5, 3, 6 })
        for _, variant in ipairs(strided(matrix())) do
            expect.values(variant.tensor:reshape(3, 2), { { 1, 2 }, { 3, 4 }, { 5, 6 } })
            expect.values(variant.tensor:flatten(), { 1, 2, 3, 4, 5, 6 })
        end
    end)

    it("gives a view whenever the strides allow", function()
        local t = tn.arange(12):reshape(3, 4)
        t.T:reshape({ 2, 2, 3 }, { copy = false }):set(2, 1, 3, -1)
        assert.equal(-1, t:get(3, 3))
        t:reshape({ 12 }, { copy = true }):set(1, 99)
        assert.equal(0, t:get(1, 1))
        refused("reshape", { t.T, { 12 }, { copy = false } }, "copy")
    end)

    it("names both shapes when they do not agree", function()
        local t = tn.zeros { 3, 4 }
        refused("reshape", { t, { 5, -1 } }, "cannot arrange 12 elements (3, 4) as (5, -1)")
        refused("reshape", { t, { -1, -1 } }, "-1")
        refused("reshape", { t, { -2, -6 } }, "-2")
        refused("reshape", { t, { 2 ^ 62, 4, 3 } })
        refused("reshape", { tn.zeros(0), { 0, -1 } })
    end)
end)

describe("rearranging axes", function()
    local t = tn.arange(24):reshape(2, 3, 4)

    it("permutes and moves them", function()
        assert.equal(t:get(2, 1, 3), t:permute_dims({ 3, 1, 2 }):get(3, 2, 1))
        assert.same({ 3, 4, 2 }, t:moveaxis(1, -1).shape)
        assert.same({ 4, 3, 2 }, t:moveaxis({ 1, 2 }, { 3, 2 }).shape)
        expect.same(t:matrix_transpose(), t:permute_dims { 1, 3, 2 })
        refused("permute_dims", { t, { 1, 2 } })
        refused("permute_dims", { t, { 1, 2, -2 } })
        refused("moveaxis", { t, { 1, 2 }, { 3 } })
    end)

    it("adds and removes those of length 1", function()
        assert.same({ 1, 2, 3, 4 }, t:expand_dims(1).shape)
        assert.same({ 2, 3, 4, 1 }, t:expand_dims(-1).shape)
        assert.same({ 3, 1 }, tn.zeros({ 1, 3, 1 }):squeeze(1).shape)
        expect.tensor(tn.ones({ 1, 1 }):squeeze { 1, 2 }, "float64", {}, 1)
        refused("squeeze", { t, 2 }, "2", "3")
        refused("expand_dims", { t, 5 }, "5")
    end)

    it("flips some or all", function()
        expect.values(matrix():flip(), { { 6, 5, 4 }, { 3, 2, 1 } })
        expect.values(matrix():flip(-1), { { 3, 2, 1 }, { 6, 5, 4 } })
        expect.tensor(tn.zeros({ 0, 2 }):flip(), "float64", { 0, 2 })
    end)

    it("shares memory with the source", function()
        for _, case in ipairs {
            { "permute_dims", { 2, 1 } },
            { "moveaxis", 1, 2 },
            { "matrix_transpose" },
            { "expand_dims", 2 },
            { "flip" },
            { "alias" },
            { "readonly" },
            { "view", "int32" },
            { "broadcast_to", { 2, 1, 1 } },
        } do
            local source = tn.zeros({ 1, 1 }, "int32")
            local view = source[case[1]](source, case[2], case[3])
            source:set(1, 1, 8)
            assert.equal(8, view:flatten()[1], case[1])
        end
    end)
end)

describe("broadcasting", function()
    it("repeats elements in a read-only view", function()
        local wide = tn.tensor({ 1, 2 }):broadcast_to { 2, 2 }
        expect.values(wide, { { 1, 2 }, { 1, 2 } })
        assert.same({ 0, 8 }, wide.strides)
        assert.is_false(wide.is_writable)
        assert.is_false(wide.T.is_writable)
    end)

    it("combines shapes, or names both", function()
        assert.same({ 5, 2, 0 }, tn.broadcast_shapes({ 2, 1 }, { 5, 1, 0 }, {}))
        refused("broadcast_shapes", { { 2, 3 }, { 3, 2 } }, "(2, 3)", "(3, 2)")
        refused("broadcast_to", { matrix(), { 3, 2 } }, "(2, 3)", "(3, 2)")
        refused("broadcast_to", { matrix(), { 3 } }, "(2, 3)", "(3)")
    end)
end)

describe("view", function()
    it("reinterprets any strides when the item size is the same", function()
        for _, variant in ipairs(strided(tn.tensor({ { 1, -2 } }, "float32"))) do
            local bits = variant.tensor:view("uint32")
            expect.tensor(bits, "uint32", { 1, 2 }, { { 0x3F800000, 0xC0000000 } })
        end
    end)

    it("resizes a contiguous last axis otherwise", function()
        expect.tensor(tn.tensor({ 0x0201 }, "int16"):view("uint8"), "uint8", { 2 }, { 1, 2 })
        expect.tensor(tn.tensor({ 1, 2 }, "uint8"):view("int16"), "int16", { 1 }, { 0x0201 })
        refused("view", { matrix(), "int64" })
        refused("view", { matrix().T, "uint8" })
    end)
end)

describe("==", function()
    it("compares dtype, shape and bytes, whatever the strides", function()
        for _, variant in ipairs(strided(matrix())) do
            assert.is_true(variant.tensor == matrix())
            variant.tensor:set(2, 3, 0)
            assert.is_false(variant.tensor == matrix())
        end
        assert.is_false(matrix() == matrix():view("uint32"))
        assert.is_false(matrix() == matrix():flatten())
        assert.is_false(matrix() == io.stdout)
    end)

    it("tells the zeros apart, matches identical NaNs, and takes bool by truth", function()
        assert.is_false(tn.zeros(1) == tn.tensor { -1 / math.huge })
        assert.is_true(tn.tensor { 0 / 0 } == tn.tensor { 0 / 0 })
        assert.is_true(tn.tensor({ 2 }, "uint8"):view("bool") == tn.tensor { true })
    end)
end)

describe("two shapes", function()
    it("are equal when their lengths are", function()
        local shape = tn.zeros({ 2, 3 }).shape
        assert.is_true(shape == tn.ones({ 2, 3 }, "int8").shape)
        assert.is_false(shape == tn.zeros({ 3, 2 }).shape)
        assert.is_false(shape == tn.zeros({ 2, 3, 1 }).shape)
    end)
end)
