-- Reductions and running sums.
local check = require("moontensor.support.check")
local rules = require("moontensor.gradients.rules.define")

---Puts back the axes that a reduction dropped, with a length of 1.
---@param value Tensor of the result's shape
---@param a moontensor.Arguments
---@return Tensor
local function with_axes(value, a)
    return a.keepdims and value or value:expand_dims(check.axes(a.axis, #a.shapes.x))
end

rules.add("sum", { by = "x", run = with_axes })
