-- NumPy's names for the type of an element, which an .npy header calls its descr.
local next_pair = require("moontensor.core").internal.next_pair

local tonumber = tonumber
local gmatch, match = string.gmatch, string.match

-- First the kind and size that numpy.save writes, then the other spellings that numpy.load takes:
-- a letter, or a name. C's long and the sizes of pointers are those of 64-bit Linux and macOS.
local SPELLINGS = {
    bool = "b1 ? bool_ bool8",
    int8 = "i1 b byte",
    int16 = "i2 h short",
    int32 = "i4 i intc",
    int64 = "i8 l q n p int int_ int0 intp long longlong",
    uint8 = "u1 B ubyte",
    uint16 = "u2 H ushort",
    uint32 = "u4 I uintc",
    uint64 = "u8 L Q N P uint uint0 uintp ulong ulonglong",
    float16 = "f2 e half",
    float32 = "f4 f single",
    float64 = "f8 d double float float_",
    complex64 = "c8 F csingle singlecomplex",
    complex128 = "c16 D cdouble cfloat complex complex_",
}
local DTYPES = {}
for dtype, spellings in next_pair, SPELLINGS do
    for spelling in gmatch(dtype .. " " .. spellings, "%S+") do
        DTYPES[spelling] = dtype
    end
end

-- The kinds that no tensor holds, and what to do instead.
local OTHER_KINDS = {
    O = { "pickled Python objects", "pickles, as of a ragged array, are never loaded" },
    U = { "strings", "save numbers instead" },
    S = { "strings", "save numbers instead" },
    M = { "dates", "save them as int64" },
    m = { "time spans", "save them as int64" },
    V = { "raw records", "NumPy saves bfloat16 so; save that as .safetensors" },
}

local descr = {}

---@param dtype string
---@return string? code such as "f4"; nil if NumPy lacks the dtype
function descr.code_of(dtype)
    return SPELLINGS[dtype] and match(SPELLINGS[dtype], "^%S+")
end

---@param text string
---@return string? dtype nil if no tensor can hold such elements
---@return boolean is_big_endian
function descr.parse(text)
    local order, code = match(text, "^([<>|=]?)(.*)$")
    local kind, size = match(code, "^(%a) *%+?0*(%d+)$")
    return DTYPES[kind and kind .. size or code], order == ">"
end

---For the elements that `parse` gives no dtype.
---@param text string
---@return string? what they are
---@return string? advice
---@return number? item_size unless the descr does not tell
function descr.explain(text)
    local kind, size = match(text, "^[<>|=]?(%a)(%d*)%f[^%w]")
    local words = OTHER_KINDS[kind] or {}
    local count = kind ~= "O" and size and #size < 16 and tonumber(size) or nil
    return words[1], words[2], count and count * (kind == "U" and 4 or 1)
end

return descr
