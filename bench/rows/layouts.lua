local tn = require "moontensor"

local rows = {}

for _, source in ipairs({ "NCHW", "NHWC", "NC4HW4" }) do
    for _, target in ipairs({ "NCHW", "NHWC", "NC4HW4" }) do
        rows[source .. "_to_" .. target] = function(a)
            return a:with_layout(source, { channels = 3 }):to_layout(target)
        end
    end
end

local BYTES = 1080 * 1920 * 3 * 4

---Blocking reads and writes of the tensor's own buffer, on a queue of the benchmark's own.
local function bare_driver(there, here)
    local ffi = require "ffi"
    ffi.cdef [[
    int clGetMemObjectInfo(void *, unsigned, size_t, void *, size_t *);
    int clGetContextInfo(void *, unsigned, size_t, void *, size_t *);
    void *clCreateCommandQueue(void *, void *, uint64_t, int *);
    int clEnqueueReadBuffer(void *, void *, unsigned, size_t, size_t, void *,
        unsigned, void *, void *);
    int clEnqueueWriteBuffer(void *, void *, unsigned, size_t, size_t, void *,
        unsigned, void *, void *);
    ]]
    local cl, CL_MEM_CONTEXT, CL_CONTEXT_DEVICES = ffi.load("libOpenCL.so.1"), 0x1106, 0x1081
    local buffer = ffi.cast("void **", require("moontensor.ffi").to_dltensor(there))[0]
    local context, device = ffi.new("void *[1]"), ffi.new("void *[1]")
    assert(cl.clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, 8, context, nil) == 0)
    assert(cl.clGetContextInfo(context[0], CL_CONTEXT_DEVICES, 8, device, nil) == 0)
    local queue, memory = cl.clCreateCommandQueue(context[0], device[0], 0, nil), here:data_ptr()
    return function(name)
        assert(cl[name](queue, buffer, 1, 0, BYTES, memory, 0, nil, nil) == 0)
    end
end

---Wall time, since the driver's own threads do the work.
local function stopwatch()
    local ffi = require "ffi"
    ffi.cdef 'int layouts_clock(int, int64_t *) __asm__("clock_gettime");'
    local now, CLOCK_MONOTONIC = ffi.new("int64_t[2]"), 1
    local function seconds()
        ffi.C.layouts_clock(CLOCK_MONOTONIC, now)
        return tonumber(now[0]) + tonumber(now[1]) * 1e-9
    end
    return function(work, ...)
        local start = seconds()
        work(...)
        return seconds() - start
    end
end

---Our least time over the driver's; nil without LuaJIT or an OpenCL device.
local function ratio(is_upload)
    local here = tn.ones(BYTES, "uint8")
    local has_device, there = pcall(tn.to, here, "opencl:0")
    if not (jit and has_device) then
        return nil
    end
    local bare, time = bare_driver(there, here), stopwatch()
    local ours, theirs = math.huge, math.huge
    for _ = 1, 50 do
        ours = math.min(
            ours,
            time(here.copy_, is_upload and there or here, is_upload and here or there)
        )
        theirs = math.min(
            theirs,
            time(bare, is_upload and "clEnqueueWriteBuffer" or "clEnqueueReadBuffer")
        )
    end
    return ours / theirs
end

function rows.upload()
    return ratio(true)
end

function rows.download()
    return ratio(false)
end

return rows
