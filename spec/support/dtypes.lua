-- Lists of dtypes, and `size[dtype]` in bytes.
local function join(...)
    local joined = {}
    for _, list in ipairs({ ... }) do
        for _, dtype in ipairs(list) do
            joined[#joined + 1] = dtype
        end
    end
    return joined
end

local dtypes = {
    signed = { "int8", "int16", "int32", "int64" },
    unsigned = { "uint8", "uint16", "uint32", "uint64" },
    float = { "float16", "bfloat16", "float32", "float64" },
    complex = { "complex64", "complex128" },
    float8 = { "float8_e4m3fn", "float8_e5m2" },
    join = join,
    size = { bool = 1 },
}
dtypes.integer = join(dtypes.signed, dtypes.unsigned)
dtypes.real = join(dtypes.integer, dtypes.float)
dtypes.inexact = join(dtypes.float, dtypes.complex)
dtypes.numeric = join(dtypes.real, dtypes.complex)
dtypes.computable = join({ "bool" }, dtypes.numeric)
dtypes.all = join(dtypes.computable, dtypes.float8)

for _, dtype in ipairs(join(dtypes.numeric, dtypes.float8)) do
    dtypes.size[dtype] = math.floor(tonumber(dtype:match("%d+")) / 8)
end

return dtypes
