-- Declares the linear algebra that is composed of other functions. Each part under linalg/ loads
-- when one of its functions is first called. The factorisations are in C.
local core = require("moontensor.core")
local load_part = require("moontensor.parts")

---@param part string
---@param name string
---@param required string
---@param optional? string
---@param options? string
local function declare(part, name, required, optional, options)
    local module, key = "moontensor.linalg." .. part, name:match("[%w_]+$")
    local run
    core.internal.define({
        name = name,
        required = required,
        optional = optional,
        options = options,
        variadic = name == "einsum",
        run = function(...)
            run = run or load_part(module)[key]
            return run(...)
        end,
    })
end

declare("einsum", "einsum", "subscripts")
declare("products", "dot", "a b")
declare("products", "tensordot", "a b", "axes")
declare("products", "vecdot", "a b", nil, "axis")
declare("products", "linalg.cross", "a b", nil, "axis")
declare("products", "linalg.outer", "a b")
declare("products", "linalg.tensordot", "a b", "axes")
declare("products", "linalg.vecdot", "a b", nil, "axis")
declare("matrices", "linalg.matrix_power", "x n")
declare("matrices", "linalg.matrix_rank", "x", nil, "rtol")
declare("matrices", "linalg.pinv", "x", nil, "rtol")
declare("matrices", "linalg.trace", "x", nil, "offset dtype")
declare("norms", "linalg.matrix_norm", "x", nil, "keepdims ord")
declare("norms", "linalg.vector_norm", "x", nil, "axis keepdims ord")

return {}
