-- Buffers that another library made, in an OpenCL context of its own. LuaJIT only.
local expect = require("spec.support.expect")
local ffi = require("ffi")
local tn = require("moontensor")
local tn_ffi = require("moontensor.ffi")

ffi.cdef([[
int clGetPlatformIDs(unsigned, void **, unsigned *);
int clGetDeviceIDs(void *, uint64_t, unsigned, void **, unsigned *);
void *clCreateContext(void *, unsigned, void **, void *, void *, int *);
void *clCreateBuffer(void *, uint64_t, size_t, void *, int *);
]])
local cl = ffi.load("libOpenCL.so.1")

-- A (2, 3) tensor of 1 to 6, after one other element; `rows` may claim more than there is.
local function foreign(rows)
    local ALL_TYPES, COPY_HOST_POINTER = 0xFFFFFFFF, 32
    local platform, device = ffi.new("void *[1]"), ffi.new("void *[1]")
    assert.equal(0, cl.clGetPlatformIDs(1, platform, nil))
    assert.equal(0, cl.clGetDeviceIDs(platform[0], ALL_TYPES, 1, device, nil))
    local context = cl.clCreateContext(nil, 1, device, nil, nil, nil)
    local values, shape = ffi.new("float[7]", 0, 1, 2, 3, 4, 5, 6), ffi.new("int64_t[2]", rows, 3)
    return tn_ffi.from_dltensor(
        ffi.new("moontensor_DLTensor[1]", {
            {
                data = cl.clCreateBuffer(
                    context,
                    COPY_HOST_POINTER,
                    ffi.sizeof(values),
                    values,
                    nil
                ),
                device = { 4, 0 },
                ndim = 2,
                dtype = { 2, 32, 1 },
                shape = shape,
                byte_offset = 4,
            },
        }),
        shape
    )
end

describe("a buffer of another OpenCL context", function()
    it("can be read, written, and copied to and from our own", function()
        local theirs = foreign(2)
        expect.values(theirs.T:to("cpu"):totable(), { { 1, 4 }, { 2, 5 }, { 3, 6 } })
        local ours = theirs:copy()
        theirs[1]:copy_(ours[2], { async = true })
        theirs[{ {}, 2 }]:fill_(0)
        expect.values(theirs:to("cpu"):totable(), { { 4, 0, 6 }, { 4, 0, 6 } })
        assert.equal(21, tn.sum(ours:to("cpu")))
    end)

    it("turns the driver's refusal into an error", function()
        local CL_INVALID_VALUE = -30
        expect.raises(function()
            foreign(1000):to("cpu")
        end, "to: OpenCL could not copy", tostring(CL_INVALID_VALUE))
    end)
end)
