-- What the differential test cannot ask PyTorch. Expected values are worked out by hand.
local tn = require("moontensor")
local expect = require("spec.support.expect")

local linalg = tn.linalg

local function refuses(fn, values, fragment)
    expect.raises(function()
        tn.grad(fn)(tn.tensor(values))
    end, fragment)
end

describe("the gradient of a product", function()
    it("passes through a composite's result that is a number", function()
        local gradient = tn.grad(function(x)
            return tn.tensordot(x, x, 1) + tn.polyval(x, 2)
        end)(tn.tensor({ 1, 2 }))
        expect.values(gradient, { 4, 5 })
    end)

    it("has the digits of the wider factor, when the result is a number", function()
        local gradient = tn.grad(function(x)
            return tn.ones({ 1 }, "float16"):matmul(x) / 3
        end)(tn.tensor({ 1 }))
        expect.values(gradient, { 1 / 3 })
    end)
end)

describe("the gradient of a determinant", function()
    it("is the cofactors of a matrix that is singular but for rounding", function()
        local x = tn.tensor({ { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } })
        expect.values(
            tn.grad(linalg.det)(x),
            { { -3, 6, -3 }, { 6, -12, 6 }, { -3, 6, -3 } },
            1e-12
        )
    end)

    it("is in range where the determinant is not", function()
        for _, size in ipairs({ 1e200, 1e-200 }) do
            expect.values(
                tn.grad(linalg.det)(tn.eye(2) * size) / size,
                { { 1, 0 }, { 0, 1 } },
                1e-12
            )
        end
    end)
end)

describe("the gradient of cholesky", function()
    it("is zero in the triangle that is not read", function()
        -- The element is x21 / sqrt(x11).
        local gradient = tn.grad(function(x)
            return linalg.cholesky(x)[{ 2, 1 }]
        end)(tn.tensor({ { 4, 0 }, { 2, 10 } }))
        expect.values(gradient, { { -0.125, 0 }, { 0.5, 0 } }, 1e-12)
    end)
end)

describe("the gradient of a norm", function()
    it("is in range where the powers are not", function()
        for _, size in ipairs({ 1e200, 1e-200 }) do
            expect.values(
                tn.grad(linalg.vector_norm)(tn.tensor({ 3, 4 }) * size),
                { 0.6, 0.8 },
                1e-12
            )
        end
    end)
end)

describe("a function of matrices or samples with no gradient", function()
    it("says so", function()
        refuses(function(x)
            return (select(2, linalg.slogdet(x)))
        end, { { 1, 2 }, { 2, 4 } }, "linalg.slogdet has no gradient here")
        refuses(function(x)
            return linalg.pinv(x, { rtol = 0.5 }):sum()
        end, { { 1, 0 }, { 0, 4 } }, "rtol")
        refuses(function(x)
            return select(2, x:histogram()):sum()
        end, { 1, 2, 3 }, "give range")
        refuses(function(y)
            return tn.polyfit({ 1, 2, 3 }, y, 1):sum()
        end, { 1, 2, 3 }, "polyfit")
    end)
end)
