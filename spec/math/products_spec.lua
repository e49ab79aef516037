local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local function counting(...)
    local shape, size = { ... }, 1
    for _, length in ipairs(shape) do
        size = size * length
    end
    return tn.range(1, size):reshape(shape)
end

local function refuses(action, cases)
    for _, case in ipairs(cases) do
        expect.raises(function()
            action(runtime.unpack(case[1]))
        end, runtime.unpack(case, 2))
    end
end

describe("dot", function()
    it("multiplies numbers, vectors and matrices", function()
        assert.equal(6, tn.dot(2, 3))
        assert.equal(32, tn.dot({ 1, 2, 3 }, { 4, 5, 6 }))
        expect.tensor(tn.tensor({ 1, 2 }, "int8"):dot(3), "int64", { 2 }, { 3, 6 })
        expect.values(counting(2, 2):dot(counting(2, 2)), { { 7, 10 }, { 15, 22 } })
    end)

    it("pairs every matrix with every other", function()
        local product = counting(2, 2):dot(counting(2, 2, 1))
        expect.values(product, { { { 5 }, { 11 } }, { { 11 }, { 25 } } })
    end)
end)

describe("tensordot", function()
    it("sums over a count of axes, or over pairs", function()
        local a = counting(2, 3)
        assert.equal(91, tn.tensordot(a, a))
        expect.values(a:tensordot(a.T, 1), { { 14, 32 }, { 32, 77 } })
        expect.values(tn.linalg.tensordot(a, a, { { 2 }, { -1 } }), { { 14, 32 }, { 32, 77 } })
        assert.equal(91, tn.tensordot(a, a.T, { axes = { { 1, 2 }, { 2, 1 } } }))
        expect.tensor(tn.tensordot(a, a, 0), "float64", { 2, 3, 2, 3 })
    end)

    it("refuses axes that do not fit", function()
        local a = counting(2, 3)
        refuses(tn.tensordot, {
            { { a, a, 1 }, "tensordot: ", "(2, 3) and (2, 3)", "3 and 2" },
            { { a, a, 3 }, "3 axes" },
            { { a, a, { { 1, 2 }, { 1 } } }, "2 of a's axes but 1" },
            { { a, a, { { 0 }, { 1 } } }, "axis 0" },
            { { a, a, { 1, 1, 1 } }, "pair" },
        })
    end)
end)

describe("vecdot", function()
    it("works along an axis and broadcasts the rest", function()
        expect.values(counting(2, 3):vecdot({ 1, 0, 1 }), { 4, 10 })
        expect.values(tn.vecdot(counting(2, 3), { { 1 }, { 1 } }, 1), { 5, 7, 9 })
    end)

    it("conjugates its first argument", function()
        local z = tn.tensor({ 3, 4 }):view("complex128")
        expect.tensor(tn.linalg.vecdot(z, z), "complex128", {}, { 25, 0 }, 0)
    end)

    it("never broadcasts the vectors themselves", function()
        refuses(tn.vecdot, {
            { { { 1, 2 }, { 1 } }, "vecdot: ", "2 and 1" },
            { { counting(2, 3), counting(3, 3) }, "(2, 3) and (3, 3)" },
        })
    end)
end)

describe("dot with a number", function()
    it("does not round it to a 16-bit float first", function()
        local x, wanted = tn.tensor({ 2 ^ 15 }, "float16"), tn.tensor({ 2 ^ -12 }, "float16")
        expect.same(tn.dot(x, 2 ^ -27), wanted)
        expect.same(tn.dot(2 ^ 27, wanted), x)
    end)
end)

describe("cross and outer", function()
    it("follow their definitions", function()
        expect.values(tn.linalg.cross({ 1, 2, 3 }, { 4, 5, 6 }), { -3, 6, -3 })
        local x, y = { { 1 }, { 0 }, { 0 } }, { { 0 }, { 1 }, { 0 } }
        expect.values(tn.linalg.cross(x, y, 1), { { 0 }, { 0 }, { 1 } })
        expect.values(tn.linalg.outer({ 1, 2 }, { 3, 4, 5 }), { { 3, 4, 5 }, { 6, 8, 10 } })
    end)

    it("round a cross product of 16-bit floats once", function()
        for _, row in ipairs({ { "float16", 300 }, { "bfloat16", 200 } }) do
            local dtype, n = row[1], row[2]
            local a, b = tn.tensor({ n, n, 0 }, dtype), tn.tensor({ n, n + 1, 0 }, dtype)
            expect.same(tn.linalg.cross(a, b), tn.tensor({ 0, 0, n }, dtype))
        end
    end)

    it("refuse other shapes", function()
        refuses(tn.linalg.cross, { { { { 1, 2 }, { 3, 4 } }, "linalg.cross: ", "not 3" } })
        refuses(tn.linalg.outer, { { { counting(2, 2), { 1 } }, "linalg.outer: ", "one axis" } })
    end)
end)

describe("einsum", function()
    local a = counting(2, 2)

    it("transposes, sums and takes diagonals", function()
        expect.values(tn.einsum("ji", a), { { 1, 3 }, { 2, 4 } })
        expect.values(tn.einsum("ij->j", a), { 4, 6 })
        expect.values(tn.einsum("ii->i", a), { 1, 4 })
        expect.values(tn.einsum("iji->j", counting(2, 2, 2)), { 7, 11 })
        assert.equal(5, tn.einsum("ii", a))
        assert.equal(9, tn.einsum("iii", counting(2, 2, 2)))
    end)

    it("never returns a view", function()
        tn.einsum("ij", a):fill_(0)
        expect.values(a, { { 1, 2 }, { 3, 4 } })
    end)

    it("contracts any number of operands", function()
        expect.values(tn.einsum("ij, jk", a, a), { { 7, 10 }, { 15, 22 } })
        expect.values(tn.einsum("ij,jk,kl->li", a, a, a), { { 37, 81 }, { 54, 118 } })
        assert.equal(9, tn.einsum("i,i,i", { 1, 2 }, { 1, 2 }, { 1, 2 }))
        local twos = {}
        for k = 1, 40 do
            twos[k] = { 1, 2 }
        end
        assert.equal(1 + 2 ^ 40, tn.einsum(("i,"):rep(39) .. "i", runtime.unpack(twos)))
    end)

    it("avoids a large intermediate result", function()
        local x = tn.ones({ 1 }):broadcast_to({ 1e6 })
        assert.equal(1e12, tn.einsum("i,j,i,j", x, x, x, x))
    end)

    it("broadcasts under an ellipsis, and a length of 1", function()
        local batch = counting(3, 1, 2, 2)
        expect.same(
            tn.einsum("...ij,...jk", batch, counting(2, 2, 2)),
            batch:matmul(counting(2, 2, 2))
        )
        expect.values(tn.einsum("i...->...", a), { 4, 6 })
        assert.equal(30, tn.einsum("i,i", { 10 }, { 1, 2 }))
    end)

    it("keeps the dtype unless it is given one", function()
        local bytes = tn.tensor({ 200, 100 }, "uint8")
        assert.equal(44, tn.einsum("i->", bytes))
        assert.equal(50000, tn.einsum("i,i", bytes, bytes, { dtype = "int32" }))
        assert.equal(50000, tn.einsum("i,i", bytes, bytes, "int32"))
        assert.is_true(tn.einsum("i->", { false, true }))
        assert.equal("float32", tn.einsum("i,->i", tn.ones({ 2 }, "float32"), 2).dtype)
    end)

    it("reads exclusive tensors", function()
        expect.values(tn.einsum("ii->i", tn.exclusive(a)), { 1, 4 })
    end)

    it("sums over an ellipsis that the output lacks", function()
        expect.values(tn.einsum("i...->i", counting(2, 2, 2)), { 10, 26 })
        expect.values(tn.einsum("...i,...i->", counting(2, 2), { 1, 10 }), 64)
    end)

    it("explains bad subscripts", function()
        refuses(tn.einsum, {
            { { a, a }, "einsum: subscripts must be a string" },
            { { "ij,jk", a }, "2 terms", "1 operands" },
            { { "ij" }, "0 operands" },
            { { "i", a }, "operand 1 has 2 axes" },
            { { "i1", a }, "only letters" },
            { { "......", a }, "only letters" },
            { { "ij->k", a }, "label k" },
            { { "ij->ii", a }, "repeats the label i" },
            { { "ij,j", a, { 1, 2, 3 } }, "label j has lengths 2 and 3" },
            { { "ii", counting(2, 1) }, "label i has lengths 2 and 1" },
            { { "ij", a, { optimize = true } }, "optimize" },
            { { "ij", a, { dtype = "int8" } }, "astype" },
        })
    end)
end)

describe("a table beside integers in a sum of products", function()
    local bytes = tn.tensor({ 100, 200, 250 }, "uint8")

    it("is int64", function()
        expect.tensor(tn.convolve(bytes, { 1, 1, 1 }), "int64", { 5 }, { 100, 300, 550, 450, 250 })
        expect.values(tn.convolve({ 1, -1 }, bytes, "valid"), { 100, 50 })
        for _, product in ipairs({ tn.matmul, tn.dot, tn.vecdot }) do
            expect.values(
                { product(bytes, { 1, 1, 1 }), product({ -1, 0, 0 }, bytes) },
                { 550, -100 }
            )
        end
        expect.values(tn.tensordot(bytes, { 2, 2, 2 }, 1), 1100)
        expect.values(tn.einsum("i,i", bytes, { 2, 2, 2 }), 1100)
        expect.values(tn.linalg.outer(bytes, { 3 }), { { 300 }, { 600 }, { 750 } })
        expect.values(tn.linalg.cross(bytes, { 0, 0, 2 }), { 400, -200, 0 })
    end)

    it("is uint64 beside uint64, which int64 would take through float64", function()
        local large = tn.tensor({ { "18446744073709551615" } }, "uint64")
        assert.equal("18446744073709551615", large:matmul({ 1 }):get_string(1))
        assert.equal("18446744073709551615", large[1]:convolve({ 1 }):get_string(1))
    end)
end)
