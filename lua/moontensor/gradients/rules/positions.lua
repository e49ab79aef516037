-- For the rules of functions that pick elements. Picking in the same way from a tensor of positions
-- tells where each came from, and so where its gradient goes.
local tn = require("moontensor.core").module

local FROM_ZERO = { base = 0 }

local positions = {}

---@param shape integer[]
---@return integer
local function size_of(shape)
    local size = 1
    for axis = 1, #shape do
        size = size * shape[axis]
    end
    return size
end

---@param shape integer[]
---@return Tensor positions from 0, in row-major order
function positions.of(shape)
    return tn.arange(0, size_of(shape), "int64"):reshape(shape)
end

---@param g Tensor
---@param picked Tensor|integer a position for each element of `g`
---@param shape integer[]
---@return Tensor sums of that shape
function positions.scatter(g, picked, shape)
    local sums = tn.zeros(size_of(shape), g.dtype)
    return sums:index_add_(tn.flatten(picked), g:flatten(), FROM_ZERO):reshape(shape)
end

return positions
