local tn = require("moontensor")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")

local function grid()
    return tn.range(1, 6):reshape(2, 3)
end

local function refuses(name, arguments, ...)
    expect.raises(function()
        local f = tn[name] or arguments[1][name]
        f(arguments[1], arguments[2], arguments[3], arguments[4])
    end, name .. ": ", ...)
end

describe("take and put", function()
    it("go along an axis, or through the flattened tensor", function()
        for _, variant in ipairs(strided(grid())) do
            local t = variant.tensor
            expect.values(t:take({ 3, 1 }, 2), { { 3, 1 }, { 6, 4 } })
            expect.values(t:take({ { 0, -1 } }, { base = 0 }), { { 1, 6 } })
            assert.equal(4, t:take(4))
            expect.tensor(t:take({}, 1), "float64", { 0, 3 })
            expect.values(t:take_along_axis({ { 3 }, { 1 } }), { { 3 }, { 4 } })
            expect.values(t:put({ 2, 4 }, 0), { { 1, 0, 3 }, { 0, 5, 6 } })
            expect.same(t, grid())
            assert.is_true(rawequal(t, t:put_({ 2, 4 }, { 20, 40 })))
            t:put_(-1, 0, 2, { where = { { true }, { false } } })
            expect.values(t, { { 1, 20, 0 }, { 40, 5, 6 } })
        end
    end)

    it("give one answer across tasks, and find a bad index in any", function()
        local size = 300001
        local t, indices = tn.range(1, size), tn.range(size, 1, -1, "int64")
        assert.is_true(t:take(indices) == t:flip())
        indices[size - 5] = size + 1
        refuses("take", { t, indices }, "300002")
    end)

    it("refuse masks, and indices that do not fit", function()
        local t = grid()
        refuses("take", { t, t:gt(1) }, "t[mask]")
        refuses("take", { t, { 7 } }, "index 7", "6 elements")
        refuses("take", { t, { 1 }, 3 }, "axis 3")
        refuses("take_along_axis", { t, { 1, 2 } }, "(2)", "(2, 3)")
        refuses("take_along_axis", { t, { { 1 }, { 1 }, { 1 } } }, "(3, 1)", "(2, 3)")
        refuses("put_", { t, { 1, 2 }, { 1, 2, 3 } }, "(3)", "(2)")
        refuses("put_", { t, { 1, 9 }, 0 }, "index 9")
        refuses("index_add_", { t, { 1, 3 }, 1 }, "index 3")
        refuses("index_add_", { t:astype("int32"), { 1 }, tn.ones({ 3 }) }, "astype")
        expect.same(t, grid())
    end)
end)

describe("index_add_", function()
    it("adds once for each time that an index appears", function()
        expect.values(grid():index_add_({ 2, 2 }, { 10, 20, 30 }), { { 1, 2, 3 }, { 24, 45, 66 } })
        expect.values(grid():index_add_({ 1, 1, 3 }, 1, 2), { { 3, 2, 4 }, { 6, 5, 7 } })
        expect.values(tn.tensor({ 127 }, "int8"):index_add_({ 1 }, 1), { -128 })
    end)

    it("counts past where a float16 would stick", function()
        expect.values(tn.ones({ 2 }, "float16"):index_add_(tn.ones({ 4095 }), 1), { 4096, 1 })
    end)
end)

describe("nonzero", function()
    it("gives a tensor for each axis", function()
        local rows, columns = tn.nonzero({ { 0, 0 / 0, -0.0 }, { 2, 0, 3 } })
        expect.tensor(rows, "int64", { 3 }, { 1, 2, 2 })
        expect.tensor(columns, "int64", { 3 }, { 2, 1, 3 })
        refuses("nonzero", { true }, "eq")
    end)
end)

describe("concat and stack", function()
    it("join along an axis, in the promoted dtype", function()
        local a = tn.tensor({ 1, 2 }, "uint8")
        expect.tensor(
            tn.concat({ a, tn.tensor({ -3 }, "int8"), { 4 } }),
            "int16",
            { 4 },
            { 1, 2, -3, 4 }
        )
        expect.tensor(tn.stack({ a, a:flip() }, -1), "uint8", { 2, 2 }, { { 1, 2 }, { 2, 1 } })
        expect.values(tn.stack({ 1, 2 }), { 1, 2 })
        local mixed =
            { tn.ones({ 1 }, "int16"), tn.ones({ 1 }, "uint16"), tn.ones({ 1 }, "float16") }
        assert.equal("float32", tn.concat(mixed).dtype)
    end)

    it("take more tensors than a call takes arguments", function()
        local parts = {}
        for i = 1, 9000 do
            parts[i] = tn.full({ 1 }, i)
        end
        assert.is_true(tn.concat(parts) == tn.range(1, 9000))
    end)

    it("name the part that does not fit", function()
        refuses("concat", { { grid(), grid(), grid().T } }, "tensor 3", "(3, 2)", "(2, 3)")
        refuses("stack", { { grid(), grid()[1] } }, "tensor 2", "(3)")
        refuses("concat", { {} }, "at least one")
        refuses("concat", { { 1, 2 } }, "stack")
        refuses("concat", { { grid(), grid():astype("float8_e5m2") } }, "float8_e5m2")
        local long = tn.zeros({ 1 }, "uint8"):broadcast_to({ 2 ^ 62 })
        refuses("concat", { { long, long } }, "too long")
    end)
end)

describe("the functions that rearrange", function()
    it("repeat", function()
        expect.values(tn.tile({ 1, 2 }, { 2, 2 }), { { 1, 2, 1, 2 }, { 1, 2, 1, 2 } })
        expect.values(tn.repeat_interleave({ { 1, 2 } }, 2), { 1, 1, 2, 2 })
        expect.values(grid():repeat_interleave({ 2, 0, 1 }, 2), { { 1, 1, 3 }, { 4, 4, 6 } })
        local x, y = tn.meshgrid({ 1, 2, 3 }, { 4, 5 })
        expect.values(x, { { 1, 2, 3 }, { 1, 2, 3 } })
        expect.values(y, { { 4, 4, 4 }, { 5, 5, 5 } })
        expect.values(tn.meshgrid({ 1, 2 }, { 4 }, { indexing = "ij" }), { { 1 }, { 2 } })
        expect.values(select(2, tn.broadcast_arrays({ 1, 2 }, 7)), { 7, 7 })
    end)

    it("shift and subtract", function()
        expect.values(grid():roll(1), { { 6, 1, 2 }, { 3, 4, 5 } })
        expect.values(grid():roll({ 1, -1 }, { 1, 2 }), { { 5, 6, 4 }, { 2, 3, 1 } })
        expect.values(tn.roll({ 1, 2, 3 }, 2 ^ 60), { 3, 1, 2 })
        expect.values(tn.diff({ 1, 4, 9 }, { prepend = 0 }), { 1, 3, 5 })
        expect.values(tn.diff({ 1, 4, 9, 16 }, { n = 2 }), { 2, 2 })
        expect.values(tn.diff({ 1, 2 }, { n = 2 ^ 53 }), {})
    end)

    it("cut into views", function()
        local t = grid()
        local left, right = t:split({ 1 }, 2)
        local _, second = t:unstack()
        expect.values(left, { { 1 }, { 4 } })
        second:fill_(0)
        expect.values(right, { { 2, 3 }, { 0, 0 } })
        assert.equal(3, select("#", t:split(3, -1)))
    end)

    it("take diagonals and triangles", function()
        expect.values(grid():tril(), { { 1, 0, 0 }, { 4, 5, 0 } })
        expect.values(grid():triu(1), { { 0, 2, 3 }, { 0, 0, 6 } })
        expect.values(grid():triu(-2 ^ 62), grid())
        expect.values(grid():diag(1), { 2, 6 })
        expect.values(tn.diag({ 7 }, -1), { { 0, 0 }, { 7, 0 } })
    end)

    it("pad, further than the length too", function()
        for mode, values in pairs({
            constant = { 0, 0, 0, 0, 1, 2, 3, 0 },
            edge = { 1, 1, 1, 1, 1, 2, 3, 3 },
            reflect = { 1, 2, 3, 2, 1, 2, 3, 2 },
            symmetric = { 3, 3, 2, 1, 1, 2, 3, 3 },
            wrap = { 3, 1, 2, 3, 1, 2, 3, 1 },
        }) do
            expect.values(tn.pad({ 1, 2, 3 }, { 4, 1 }, mode), values)
        end
        expect.values(tn.pad({ 1 }, 1, { constant_values = { 8, 9 } }), { 8, 1, 9 })
    end)

    it("refuse bad arguments by name", function()
        local t = grid()
        refuses("tile", { t, -1 }, "-1")
        refuses("tile", { t, { 2 ^ 40, 2 ^ 40 } })
        refuses("repeat_interleave", { t, { 1, 2 }, 2 }, "3", "(2)")
        refuses("repeat_interleave", { t, { 1, -2 }, 1 }, "-2")
        refuses("repeat_interleave", { t, 1.5 }, "1.5")
        refuses("roll", { t, { 1, 2, 3 }, { 1, 2 } }, "3 shifts", "2 axes")
        refuses("diff", { t, { n = -1 } }, "-1")
        refuses("split", { t, 2, 2 }, "equal parts")
        refuses("unstack", { tn.zeros({ 9000 }) }, "9000", "rows")
        refuses("tril", { t[1] }, "(3)")
        refuses("diag", { t[tn.newaxis] }, "(1, 2, 3)")
        refuses("pad", { t, -1 }, "negative")
        refuses("pad", { t, { 1, 2, 3 } }, "(3)")
        refuses("pad", { t, 1, "mirror" }, "mirror", "reflect")
        refuses("pad", { tn.zeros({ 0 }), 1, "wrap" }, "empty")
        expect.raises(function()
            tn.meshgrid({ 1 }, { index = "ij" })
        end, "meshgrid", "indexing")
    end)
end)

describe("an index far into a long list", function()
    it("is checked, though the loop reads ahead", function()
        local x, indices = tn.zeros(2 ^ 18 + 1, "uint8"), tn.ones(500, "int64")
        for _, wrong in ipairs({ 0, 2 ^ 18 + 2, -2 ^ 18 - 2, 2 ^ 53 }) do
            indices[100] = wrong
            expect.refused("take", { x, indices }, ("%.0f"):format(wrong))
            expect.raises(function()
                x[indices] = 1
            end, ("%.0f"):format(wrong))
        end
        assert.is_false(x:any())
    end)
end)

describe("a selection of more than 32 axes", function()
    it("is refused", function()
        local deep = tn.ones(tn.ones(32):totable(), "int64")
        expect.raises(function()
            return deep[tn.ones({ 1, 1 }, "int64")]
        end, "32", "33")
        expect.refused("take", { deep, tn.ones({ 1, 1 }, "int64"), 1 }, "32", "33")
    end)
end)

describe("the counts of repeat_interleave", function()
    it("are one list of whole numbers, whose sum fits", function()
        local x = tn.ones(3)
        expect.refused("repeat_interleave", { x, { 1, 1.5, 1 } }, "1.5")
        expect.refused("repeat_interleave", { x, { 1, 2 } }, "3", "2")
        expect.refused("repeat_interleave", { x, tn.ones(3, "bool") }, "bool")
        expect.refused("repeat_interleave", { x, tn.full(3, 1.9 * 2 ^ 61) }, "cannot repeat")
    end)
end)

describe("argwhere and unravel_index", function()
    it("give the indices that get takes", function()
        local t = tn.tensor({ { 0, 0, 3 }, { 0, 7, 0 } })
        expect.tensor(t:argwhere(), "int64", { 2, 2 }, { { 1, 3 }, { 2, 2 } })
        assert.equal(7, t:get(tn.unravel_index(t:argmax(), t.shape)))
        expect.values({ tn.unravel_index(-1, t.shape, { base = 0 }) }, { 1, 2 })
        expect.values({ tn.unravel_index(2 ^ 40 + 3, { 9, 2 ^ 40 }) }, { 2, 3 })
    end)

    it("refuse what is no index", function()
        expect.refused("unravel_index", { 0, { 2, 3 } }, "{base = 0}")
        expect.refused("unravel_index", { 7, { 2, 3 } }, "6 elements, got 7")
        expect.refused("unravel_index", { 1, { 0, 3 } }, "0 elements")
        expect.refused("unravel_index", { 1, {} }, "at least one axis")
        expect.refused("argwhere", { false }, "eq or ne")
    end)
end)
