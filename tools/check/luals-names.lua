---@meta
-- The short type names that annotations in lua/ use. They are apart from types/moontensor.lua,
-- where they would collide with users' own.

---@alias Tensor tn.Tensor
---@alias Array tn.Array
---@alias DType tn.DType|string
---@alias Axes tn.Axes
---@alias Shape tn.Shape
