-- The usual cases of cross, dot and vector_norm, which C takes from the Lua functions.
local tn = require("moontensor")

local cross, norm = tn.linalg.cross, tn.linalg.vector_norm

local function same(wanted, got)
    if not tn.is_tensor(wanted) then
        return assert.equal(wanted, got)
    end
    assert.same({ wanted.dtype, wanted.shape }, { got.dtype, got.shape })
    assert.is_true(tn.array_equal(wanted, got, { equal_nan = true }))
end

for _, dtype in ipairs { "float32", "float64" } do
    local function noise(shape, seed)
        return tn.random.new(seed or 1):normal(shape):astype(dtype)
    end

    describe("vectors of " .. dtype, function()
        it("have cross products with each product rounded", function()
            local function turned(x, shift)
                return tn.roll(x, shift, -1)
            end
            local long = noise { 70000, 3 }
            for _, pair in ipairs {
                { noise(3), noise(3, 2):flip() },
                { long, long:flip(1) },
                { noise({ 3, 7 }).T, noise(3, 2) },
                { noise { 4, 1, 3 }, noise({ 5, 3 }, 2) },
                { noise { 0, 3 }, noise(3) },
            } do
                local a, b = pair[1], pair[2]
                local wanted = turned(a, -1) * turned(b, 1) - turned(a, 1) * turned(b, -1)
                same(wanted, cross(a, b))
                same(wanted, cross(a, b, { axis = -1 }))
            end
            local a, b = noise { 3, 3 }, noise({ 3, 3 }, 2)
            same(cross(a.T, b.T).T, cross(a, b, { axis = 1 }))
        end)

        it("have the norms that a list of axes gives", function()
            local block = noise { 4, 5, 3 }
            for _, x in ipairs { noise(3), noise { 40000, 2 }, block, block.T, block:flip() } do
                for _, keepdims in ipairs { false, true } do
                    local all = {}
                    for axis = 1, x.ndim do
                        all[axis] = axis
                        local wanted = norm(x, { axis = { axis }, keepdims = keepdims })
                        same(wanted, norm(x, { axis = axis, keepdims = keepdims }))
                    end
                    same(norm(x, all, { keepdims = keepdims }), norm(x, { keepdims = keepdims }))
                end
            end
        end)

        it("have norms that neither overflow nor underflow, in any row", function()
            local large = dtype == "float32" and 2 ^ 100 or 2 ^ 1000
            for _, unit in ipairs { large, 1 / large, 0, 1 / 0 } do
                local x = tn.tensor({ 0, 3 * unit, 4 * unit }, dtype)
                assert.equal(5 * unit, norm(x))
                local rows = tn.zeros({ 40000, 3 }, dtype)
                rows[1], rows[-1] = { 2, 3, 6 }, x
                local norms = norm(rows, -1)
                assert.same({ 7, 0, 5 * unit }, { norms[1], norms[2], norms[-1] })
            end
        end)

        it("have the dot products of matmul", function()
            local vector, matrix = noise(3), noise { 3, 3 }
            for _, a in ipairs { vector, matrix, noise { 2, 3, 3 } } do
                same(tn.matmul(a, vector), tn.dot(a, vector))
                same(tn.matmul(a, matrix), tn.dot(a, matrix))
            end
        end)

        it("are read after the writes that a fused function has made", function()
            local function step(x)
                x:mul_(2)
                return norm(x, -1), cross(x, x + 1), tn.dot(x * 3, x[1])
            end
            local wanted = { step(noise { 5000, 3 }) }
            for k, got in ipairs { tn.fuse(step)(noise { 5000, 3 }) } do
                same(wanted[k], got)
            end
        end)
    end)
end
