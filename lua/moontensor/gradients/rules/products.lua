-- Matrix products. The other products are composed of these, and traced through.
local operands = require("moontensor.functions.linalg.operands")
local rules = require("moontensor.gradients.rules.define")

---The matrices of a batch, one under another.
---@param x Tensor
---@return Tensor
local function stacked(x)
    return operands.merge(x, { operands.other_axes({ x.ndim }, x.ndim), { x.ndim } })
end

---The gradient of `factor`, which is `left` transposed times `right`. It is laid out as the factor
---is, so that the gradient of a transposed view need not be transposed to reach its matrix.
---@param factor Tensor
---@param left Tensor
---@param right Tensor
---@return Tensor
local function gradient_of(factor, left, right)
    if factor.ndim == 2 and left.ndim > 2 then
        -- One long product does the sum over the batch too.
        left, right = stacked(left), stacked(right)
    end
    if left:len(-2) == 1 then
        return left.mT * right
    elseif not factor.is_contiguous and factor.mT.is_contiguous then
        return right.mT:matmul(left).mT
    end
    return left.mT:matmul(right) --[[@as Tensor]]
end

rules.add("matmul linalg.matmul", {
    by = "a b",
    needs = "a b",
    run = function(g, a, wanted)
        local left, right = a.a, a.b
        if right.ndim == 1 then
            right, g = right:expand_dims(2), g:expand_dims(-1)
        end
        if left.ndim == 1 then
            left, g = left:expand_dims(1), g:expand_dims(-2)
        end
        local of_left = wanted.a and gradient_of(left, g.mT, right.mT)
        local of_right = wanted.b and gradient_of(right, left, g)
        return of_left, of_right and a.b.ndim == 1 and of_right.mT or of_right
    end,
})
