-- Takes a video frame from a C library, prepares it for a model, and hands it back, without a copy
-- at either crossing. Usage: luajit demo.lua path/to/libframes.so
local ffi = require "ffi"
local tn = require "moontensor"
local dlpack = require "moontensor.ffi"

ffi.cdef [[
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;
typedef struct {
    const void *frame_data, *batch_data;
    int frames_deleted, batches_deleted;
    double mean[3], deviation[3];
} frames_log;

DLManagedTensorVersioned *frames_produce(void);
int frames_consume(DLManagedTensorVersioned *batch);
const frames_log *frames_get_log(void);
]]
local library = ffi.load((assert(arg[1], "usage: luajit demo.lua path/to/libframes.so")))
local log = library.frames_get_log()
local bytes_at_start = tn.memory().live

local function show(label, t)
    print(("%-6s %-8s %s"):format(label, t.dtype, tostring(t.shape)))
end

local function confirm(holds, format, ...)
    print((holds and "ok     " or "FAILED ") .. format:format(...))
    assert(holds, "the demo failed")
end

local function confirm_shared(direction, label, t, address_in_c)
    local ours, theirs = ffi.cast("uintptr_t", t:data_ptr()), ffi.cast("uintptr_t", address_in_c)
    local format = "no copy %s the %s is at 0x%x in Lua and 0x%x in C"
    confirm(ours == theirs, format, direction, label, tonumber(ours), tonumber(theirs))
end

-- The work. The scope frees every tensor made inside it, except those that it returns.
local frame = dlpack.from_managed(library.frames_produce())
local crop = frame[{ { 429, 652 }, { 849, 1072 } }]
local batch = tn.scope(function()
    local scaled = crop:astype("float32") / 255
    local normalised = (scaled - { 0.485, 0.456, 0.406 }) / { 0.229, 0.224, 0.225 }
    return normalised:permute_dims({ 3, 1, 2 }):contiguous():expand_dims(1)
end)
assert(library.frames_consume(dlpack.to_managed(batch)) == 0, "the library refused the batch")

show("frame", frame)
show("crop", crop)
show("batch", batch)

print("\nchannel  mean in Lua  mean in C  deviation in C")
local agree = true
for i, name in ipairs { "red", "green", "blue" } do
    local mean = tn.scope(function()
        return batch[{ 1, i }]:mean()
    end)
    print(("%-7s %12.4f %10.4f %15.4f"):format(name, mean, log.mean[i - 1], log.deviation[i - 1]))
    agree = agree and math.abs(mean - log.mean[i - 1]) < 1e-4
end

print()
confirm(agree, "both sides see the same values")
confirm_shared("in: ", "frame", frame, log.frame_data)
confirm_shared("out:", "batch", batch, log.batch_data)

frame:free()
confirm(log.frames_deleted == 0, "the crop keeps the library's frame alive")
crop:free()
collectgarbage()
confirm(log.frames_deleted == 1, "the frame's deleter ran once, after its last view")

batch:free()
confirm(
    log.batches_deleted == 1 and tn.memory().live == bytes_at_start,
    "the batch's deleter ran once, and no tensor memory is left"
)
