-- Facts about dtypes, by name. They come from the rows of src/core/dtype_rows.h.
local core = require("moontensor.core")

---@class moontensor.DTypeRow
---@field dtype string its name
---@field kind "BOOL"|"SIGNED"|"UNSIGNED"|"FLOAT"|"COMPLEX"|"FLOAT8"
---@field bits integer
---@field c_type string of an element, or of each part of a complex one
---@field safetensors string? its name in those files
---@field real string the dtype of its parts
---@field widened string the dtype that it is computed in

---The rows, both in order and by name.
---@type table<integer|string, moontensor.DTypeRow>
local rows = core.internal.dtype_rows()
for k = 1, #rows do
    rows[rows[k].dtype] = rows[k]
end

local dtypes = { rows = rows }

---@param dtype string
---@return boolean
function dtypes.is_complex(dtype)
    return rows[dtype].kind == "COMPLEX"
end

---Real, and of 16 bits or more.
---@param dtype string
---@return boolean
function dtypes.is_float(dtype)
    return rows[dtype].kind == "FLOAT"
end

---@param value any
---@return boolean
function dtypes.is_float_tensor(value)
    return core.module.is_tensor(value) and dtypes.is_float(value.dtype)
end

---@param dtype string
---@return boolean
function dtypes.is_inexact(dtype)
    local kind = rows[dtype].kind
    return kind == "FLOAT" or kind == "COMPLEX" or kind == "FLOAT8"
end

---The dtype of a mean, or of any other result that may be a fraction.
---@param dtype string
---@return string
function dtypes.inexact(dtype)
    return dtypes.is_inexact(dtype) and dtype or "float64"
end

---@param dtype string
---@return string
function dtypes.widened(dtype)
    return rows[dtype].widened
end

return dtypes
