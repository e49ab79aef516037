-- Runs a libtorch operator on a tensor through shim.cpp. Usage: luajit pool.lua path/to/libshim.so
local ffi = require "ffi"
local tn = require "moontensor"
local dlpack = require "moontensor.ffi"

ffi.cdef [[
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;
DLManagedTensorVersioned *shim_max_pool(DLManagedTensorVersioned *input, int size);
const char *shim_last_error(void);
]]
local shim = ffi.load((assert(arg[1], "usage: luajit pool.lua path/to/libshim.so")))

local function max_pool(t, size)
    local result = shim.shim_max_pool(dlpack.to_managed(t), size)
    if result == nil then
        error(ffi.string(shim.shim_last_error()), 0)
    end
    return dlpack.from_managed(result)
end
-- libtorch takes a backtrace for each error, and that aborts the process at a compiled frame.
jit.off(max_pool)

local image = tn.range(1, 16):astype("float32"):reshape(1, 4, 4)
local pooled = max_pool(image, 2)
print(pooled)
assert(pooled == tn.tensor({ { { 6, 8 }, { 14, 16 } } }, "float32"))

local ok, message = pcall(max_pool, image, 5)
print("a window that is too large:", message)
assert(not ok)
