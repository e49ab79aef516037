-- Compares moontensor.ffi's declaration of DLPack with the layout that dlpack.c prints.
local ffi = require("ffi")
require("moontensor.ffi")

local ALL_BITS = ffi.new("int64_t", -1)

---The first byte and the number of bytes that a field has, found by setting all its bits.
---@param struct any a zeroed one
---@param path string such as "dtype.lanes"
---@return integer? offset
---@return integer size
local function locate(struct, path)
    local outer, inner = path:match("^(.-)%.?([%w_]+)$")
    local parent = outer == "" and struct or struct[outer]
    local value = parent[inner]
    if inner == "dl_tensor" then
        ffi.fill(value, ffi.sizeof(value), 255)
    else
        parent[inner] = type(value) == "cdata" and ffi.cast(value, ALL_BITS) or ALL_BITS
    end
    local first, last = ffi.string(struct, ffi.sizeof(struct)):find("\255+")
    return first - 1, last - first + 1
end

local count = 0
for line in io.lines() do
    local name, path = line:match("^(%S+) %d+ (%S+)")
    local struct = ffi.new("moontensor_" .. name)
    local ours = ("%s %d %s %d %d"):format(name, ffi.sizeof(struct), path, locate(struct, path))
    assert(ours == line, ("the FFI has %q, and dlpack.h has %q"):format(ours, line))
    count = count + 1
end
assert(count > 0, "no layout was given")
print(count .. " fields agree with dlpack.h in C and in the FFI")
