-- Systems, determinants, factorisations and norms.
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local operands = require("moontensor.functions.linalg.operands")
local rules = require("moontensor.gradients.rules.define")
local core = require("moontensor.core")

local tn, internal = core.module, core.internal
local linalg, huge, tostring = tn.linalg, math.huge, tostring

-- The call itself has judged the condition of its matrix.
local ANY_CONDITION = { rcond = 0 }
local KEEP, REDUCED, FROM_ONE =
    { keepdims = true }, { full_matrices = false }, { include_initial = true }

---@param x Tensor
---@return Tensor
local function widened(x)
    return operands.cast(x, dtypes.widened(x.dtype))
end

---@param values Tensor one for each matrix
---@return Tensor
local function by_matrix(values)
    return values:expand_dims(-1):expand_dims(-1)
end

---@param left Tensor
---@param diagonal Tensor
---@param right Tensor
---@return Tensor
local function composed(left, diagonal, right)
    return (left * diagonal:expand_dims(-2)):matmul(right) --[[@as Tensor]]
end

---@param x Tensor
---@return Tensor triangle the lower, with half of the diagonal
local function lower_half(x)
    return (x:tril() + x:tril(-1)) / 2
end

---For a function that reads one triangle, where each element stands for its mirror image too.
---@param gradient Tensor by the whole matrix
---@param is_upper boolean?
---@return Tensor
local function folded(gradient, is_upper)
    local lower = lower_half(gradient + gradient.mT)
    return is_upper and lower.mT or lower
end

rules.add("linalg.inv", {
    by = "x",
    needs = "result",
    run = function(g, a)
        local inverse = widened(a.result).mT
        return -inverse:matmul(g):matmul(inverse)
    end,
})

rules.add("linalg.solve", {
    by = "a b",
    needs = { a = "a result", b = "a" },
    run = function(g, a, wanted)
        local is_vector = #a.shapes.b == 1
        local of_b =
            linalg.solve(a.a.mT, widened(is_vector and g:expand_dims(-1) or g), ANY_CONDITION)
        local rows = wanted.a and (is_vector and a.result:expand_dims(-2) or a.result.mT)
        return rows and tn.matmul(-of_b, rows), is_vector and of_b.mT or of_b
    end,
})

---The cofactors from the singular values, with no division.
---@param x Tensor
---@return Tensor
local function singular_cofactors(x)
    local u, s, vh = linalg.svd(x)
    local before = s:cumulative_prod(-1, FROM_ONE):slice(-1, 1, -2)
    local after = s:flip(-1):cumulative_prod(-1, FROM_ONE):slice(-1, 1, -2):flip(-1)
    local signs = tn.asarray(tn.sign(linalg.det(u:matmul(vh))))
    return by_matrix(signs) * composed(u, before * after, vh)
end

---The determinant times the inverse, unless either would have lost its digits.
---@param x Tensor of float64
---@return Tensor
local function cofactors(x)
    local determinants = by_matrix(tn.asarray(linalg.det(x)))
    local has_overflowed = determinants:isinf():any() and x:isfinite():all()
    if not (has_overflowed or determinants:abs():lt(2 ^ -1000):any()) then
        local ok, inverse = internal.attempt(linalg.inv, x, { rcond = 2 ^ -26 })
        if ok then
            return determinants * inverse.mT
        elseif not tostring(inverse):find("singular") then
            error(inverse, 0)
        end
    end
    return singular_cofactors(x)
end

rules.add("linalg.det", {
    by = "x",
    needs = "x",
    run = function(g, a)
        return by_matrix(g) * cofactors(operands.cast(a.x, "float64"))
    end,
})

rules.add("linalg.slogdet", {
    by = "x",
    needs = "x",
    output = 2,
    run = function(g, a)
        local place = "linalg.slogdet has no gradient here"
        return by_matrix(g) * check.within(place, linalg.inv, widened(a.x), ANY_CONDITION).mT
    end,
})

rules.add("linalg.cholesky", {
    by = "x",
    needs = "result",
    run = function(g, a)
        local lower = widened(a.upper and a.result.mT or a.result)
        local inverse = linalg.inv(lower, ANY_CONDITION)
        local inner = lower_half(lower.mT:matmul((a.upper and g.mT or g):tril()))
        return folded(inverse.mT:matmul(inner):matmul(inverse), a.upper)
    end,
})

rules.add("linalg.svdvals", {
    by = "x",
    needs = "x",
    run = function(g, a)
        local u, _, vh = linalg.svd(widened(a.x), REDUCED)
        return composed(u, g, vh)
    end,
})

rules.add("linalg.eigvalsh", {
    by = "x",
    needs = "x",
    run = function(g, a)
        local _, vectors = linalg.eigh(widened(a.x), { upper = a.upper })
        return folded(composed(vectors, g, vectors.mT), a.upper)
    end,
})

-- Golub and Pereyra's derivative, among the matrices of the same rank.
rules.add("linalg.pinv", {
    by = "x",
    needs = "x result",
    run = function(g, a)
        if a.rtol ~= nil then
            check.fail("linalg.pinv has no gradient when it is given rtol")
        end
        local x, p = widened(a.x), widened(a.result)
        local left, right = g.mT:matmul(p):matmul(p.mT), p.mT:matmul(p:matmul(g.mT))
        local outside = left - x:matmul(p:matmul(left)) + right - right:matmul(p):matmul(x)
        return outside - p.mT:matmul(g):matmul(p.mT)
    end,
})

---The gradient of each norm by its vector. It is 0 at the origin, and equal extremes share it.
---@param x Tensor
---@param norms Tensor with the axes of `x`
---@param axes integer[]
---@param order number
---@return Tensor
local function norm_slopes(x, norms, axes, order)
    if order == 1 then
        return x:sign()
    elseif order == huge or order == -huge then
        local is_extreme = x:abs():eq(norms):logical_or_(x:isnan()):astype(x.dtype)
        return x:sign() * is_extreme / is_extreme:sum(axes, KEEP)
    end
    -- Nothing is divided by 0 even where it is not used, since a second derivative would be NaN.
    local ratios = x / tn.where(norms:eq(0), huge, norms)
    return order == 2 and ratios
        or ratios:sign() * tn.where(ratios:eq(0), 1, ratios:abs()) ^ (order - 1)
end

rules.add("linalg.vector_norm", {
    by = "x",
    needs = "x result",
    run = function(g, a)
        local x, axes, order = widened(a.x), check.axes(a.axis, a.x.ndim), a.ord or 2
        if order == 0 then
            return false
        elseif #axes == 0 then
            return g * tn.sign(x)
        end
        -- A norm in 16 bits has too few digits to raise to a power, and may have overflowed.
        local norms = x.dtype == a.x.dtype
                and (a.keepdims and a.result or a.result:expand_dims(axes))
            or linalg.vector_norm(x, axes, { keepdims = true, ord = order })
        return (a.keepdims and g or g:expand_dims(axes)) * norm_slopes(x, norms, axes, order)
    end,
})

rules.constant("linalg.matrix_rank")
