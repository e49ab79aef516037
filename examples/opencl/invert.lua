-- Uploads an image, runs an OpenCL kernel of our own on moontensor's buffer, and downloads it.
-- It needs LuaJIT and an OpenCL driver: `make example-opencl`.
local ffi = require("ffi")
local tn = require("moontensor")
local tn_ffi = require("moontensor.ffi")

ffi.cdef([[
typedef struct {
    void *data;
    int32_t device_type, device_id, ndim;
    struct { uint8_t code, bits; uint16_t lanes; } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} DLTensor;

int clGetMemObjectInfo(void *buffer, unsigned name, size_t size, void *value, size_t *written);
int clGetContextInfo(void *context, unsigned name, size_t size, void *value, size_t *written);
void *clCreateCommandQueue(void *context, void *device, uint64_t properties, int *code);
void *clCreateProgramWithSource(void *context, unsigned count, const char **sources,
                                const size_t *lengths, int *code);
int clBuildProgram(void *program, unsigned, void **, const char *options, void *, void *);
void *clCreateKernel(void *program, const char *name, int *code);
int clSetKernelArg(void *kernel, unsigned index, size_t size, const void *value);
int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned axes, const size_t *offset,
                           const size_t *size, const size_t *group, unsigned, void *, void *);
int clFinish(void *queue);
]])
local cl = ffi.load("libOpenCL.so.1")
local CL_MEM_CONTEXT, CL_CONTEXT_DEVICES = 0x1106, 0x1081

local SOURCE = [[
kernel void invert(global uchar *pixels, ulong first) {
    pixels[first + get_global_id(0)] = 255 - pixels[first + get_global_id(0)];
}]]

---@param code integer
local function check(code)
    assert(code == 0, "OpenCL error " .. code)
end

---Inverts the bytes of a contiguous DLTensor, whose `data` is a cl_mem.
---@param pointer any
---@param count integer
local function invert(pointer, count)
    local tensor = ffi.cast("DLTensor *", pointer) --[[@as any]]
    local buffer = ffi.new("void *[1]", tensor.data)
    local context, device = ffi.new("void *[1]"), ffi.new("void *[1]")
    check(cl.clGetMemObjectInfo(buffer[0], CL_MEM_CONTEXT, ffi.sizeof(context), context, nil))
    check(cl.clGetContextInfo(context[0], CL_CONTEXT_DEVICES, ffi.sizeof(device), device, nil))

    local sources = ffi.new("const char *[1]", { SOURCE })
    local program = cl.clCreateProgramWithSource(context[0], 1, sources, nil, nil)
    check(cl.clBuildProgram(program, 1, device, nil, nil, nil))
    local kernel = cl.clCreateKernel(program, "invert", nil)
    check(cl.clSetKernelArg(kernel, 0, ffi.sizeof(buffer), buffer))
    check(cl.clSetKernelArg(kernel, 1, 8, ffi.new("uint64_t[1]", tensor.byte_offset)))

    local queue = cl.clCreateCommandQueue(context[0], device[0], 0, nil)
    local size = ffi.new("size_t[1]", count)
    check(cl.clEnqueueNDRangeKernel(queue, kernel, 1, nil, size, nil, 0, nil, nil))
    check(cl.clFinish(queue))
end

local image = (tn.arange(120 * 160 * 3) % 256):astype("uint8"):reshape(1, 120, 160, 3)
local on_device = image:with_layout("NHWC"):to("opencl:0", { async = true })
print(on_device)

-- Only the lower half. An export waits for the upload, and carries the view's offset.
local lower = on_device[{ 1, { 61 } }]
invert(tn_ffi.to_dltensor(lower), lower.size)

local result = on_device:to("cpu", { async = true }):wait()
local expected = tn.concat({ image:slice(2, 1, 60), 255 - image:slice(2, 61) }, 2)
assert(result == expected and result.height == 120)
print("the lower half is inverted, and the upper half untouched")
