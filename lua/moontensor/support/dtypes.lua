-- Facts about dtypes, by name.
local find = string.find

local dtypes = {}

---@param dtype string
---@return boolean
function dtypes.is_complex(dtype)
    return dtype == "complex64" or dtype == "complex128"
end

---@param dtype string
---@return boolean
function dtypes.is_inexact(dtype)
    return find(dtype, "float", 1, true) ~= nil or dtypes.is_complex(dtype)
end

---The dtype that sums of `dtype` are kept in.
---@param dtype string
---@return string
function dtypes.widened(dtype)
    return (dtype == "float16" or dtype == "bfloat16") and "float32" or dtype
end

return dtypes
