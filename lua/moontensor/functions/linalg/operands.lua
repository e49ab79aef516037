-- What the parts of the linear algebra share: reading operands, and rearranging their axes.
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local core = require("moontensor.core")

local tn, deliver = core.module, core.internal.deliver
local ipairs, tostring = ipairs, tostring

local operands = {}

---@param a any
---@param b any
---@return Tensor a
---@return Tensor b
function operands.pair(a, b)
    return check.operand(a, "a", b), check.operand(b, "b", a)
end

---@param value any
---@return Tensor
function operands.matrices(value)
    local x = check.operand(value, "x")
    if x.ndim < 2 then
        check.fail("expected a matrix or a batch of them, got shape %s", tostring(x.shape))
    end
    return x
end

---@param x Tensor
---@param dtype string
---@return Tensor x itself, if it has that dtype
function operands.cast(x, dtype)
    return x.dtype == dtype and x or tn.astype(x, dtype)
end

---@param x Tensor
---@return Tensor
function operands.conjugate(x)
    return dtypes.is_complex(x.dtype) and tn.conj(x) or x
end

---Gives a computed tensor its final shape. With no axes it becomes a number, unless it is complex.
---@param x Tensor
---@param shape integer[]
---@return Tensor|number|boolean
function operands.result(x, shape)
    local result = tn.reshape(x, shape)
    if #shape == 0 then
        return deliver(result)
    end
    return result
end

---@param list integer[]
---@param more integer[]
---@return integer[] list
function operands.extend(list, more)
    for _, item in ipairs(more) do
        list[#list + 1] = item
    end
    return list
end

---The axes up to `ndim` that are not among `axes`.
---@param axes integer[]
---@param ndim integer
---@return integer[]
function operands.other_axes(axes, ndim)
    local is_taken, others = {}, {}
    for _, axis in ipairs(axes) do
        is_taken[axis] = true
    end
    for axis = 1, ndim do
        if not is_taken[axis] then
            others[#others + 1] = axis
        end
    end
    return others
end

---@param x Tensor
---@param axes integer[]
---@return integer[]
function operands.lengths(x, axes)
    local lengths = {}
    for k, axis in ipairs(axes) do
        lengths[k] = x:len(axis)
    end
    return lengths
end

---Merges each group of axes into one. Every axis is in one group.
---@param x Tensor
---@param groups integer[][]
---@return Tensor
function operands.merge(x, groups)
    local order, shape = {}, {}
    for k, group in ipairs(groups) do
        shape[k] = 1
        for _, axis in ipairs(group) do
            order[#order + 1] = axis
            shape[k] = shape[k] * x:len(axis)
        end
    end
    return tn.reshape(tn.permute_dims(x, order), shape)
end

---The sums of products along the last axes, which stay with length 1, as does another beside them.
---@param a Tensor
---@param b Tensor
---@param dtype? string
---@return Tensor
function operands.dots(a, b, dtype)
    local rows, columns = tn.expand_dims(a, -2), tn.expand_dims(b, -1)
    return tn.matmul(rows, columns, { dtype = dtype }) --[[@as Tensor]]
end

---A shape less its last `count` axes.
---@param x Tensor
---@param count integer
---@return integer[]
function operands.leading(x, count)
    local shape = {}
    for axis = 1, x.ndim - count do
        shape[axis] = x:len(axis)
    end
    return shape
end

return operands
