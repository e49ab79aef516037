local child = require("spec.support.child")
local expect = require("spec.support.expect")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local support = require("spec.exchange.support")
local tn = require("moontensor")

if not runtime.is_luajit then
    it("moontensor.ffi and moontensor.python say that they need LuaJIT", function()
        for _, name in ipairs({ "moontensor.ffi", "moontensor.python" }) do
            assert.matches(name .. " needs LuaJIT", child.run(("require(%q)"):format(name)))
        end
    end)
    return
end

local dl = require("moontensor.ffi")
local ffi = require("ffi")

local function raises(action, arguments, ...)
    expect.raises(function()
        action(unpack(arguments))
    end, ...)
end

local function foreign(fields)
    fields.shape, fields.bytes =
        fields.shape or { 2, 3 }, not fields.address and support.counting(6)
    local struct = peer.make(fields)
    return ffi.cast("char *", struct), struct
end

describe("moontensor.ffi", function()
    for _, legacy in ipairs({ false, true }) do
        local suffix = legacy and "legacy" or "managed"
        local from, to = dl["from_" .. suffix], dl["to_" .. suffix]

        it("from_" .. suffix .. " takes over any pointer cdata", function()
            local pointer, struct = foreign({ legacy = legacy })
            local t = from(pointer)
            expect.values(t, { { 1, 2, 3 }, { 4, 5, 6 } })
            assert.equal(0, peer.deletions(struct))
            t:free()
            assert.equal(1, peer.deletions(struct))
            pointer, struct = foreign({ legacy = legacy })
            from(pointer, { copy = true })
            assert.equal(1, peer.deletions(struct))
        end)

        it("from_" .. suffix .. " takes nothing when it refuses", function()
            local name = "from_" .. suffix .. ": "
            local pointer, struct = foreign({ legacy = legacy, lanes = 2 })
            raises(from, { pointer }, name, "dtype.lanes")
            raises(from, { pointer, { cpy = true } }, name, "cpy")
            raises(from, { ffi.new("void *") }, name, "NULL")
            for _, wrong in ipairs({ 4096, "x", tn.zeros(1), ffi.new("int64_t", 4096), {} }) do
                raises(from, { wrong }, name, "pointer cdata")
            end
            local capsule = tn.zeros({ 1 }):to_dlpack({ legacy = legacy })
            raises(from, { capsule:pointer() }, name, "still owns")
            runtime.collect()
            assert.equal(0, peer.deletions(struct))
            assert.equal(1, tn.from_dlpack(capsule).size)
        end)

        it("to_" .. suffix .. " shares, or copies when asked", function()
            local t = tn.range(1, 4)
            assert.equal(t:data_ptr(), from(to(t)):data_ptr())
            assert.are_not.equal(t:data_ptr(), from(to(t, { copy = true })):data_ptr())
            raises(to, { {} }, "to_" .. suffix .. ": ", "tensor")
        end)
    end

    it("points the portable functions at itself", function()
        local pointer = ffi.new("double[1]")
        raises(tn.from_dlpack, { pointer }, "from_managed", "moontensor.ffi")
        raises(tn.wrap, { pointer, { dtype = "float64", shape = { 1 } } }, "moontensor.ffi")
    end)

    it("works beside a script's own DLPack types, declared before or after", function()
        local declare = [=[ffi.cdef[[
            typedef struct { void *data; int32_t device[2], ndim, dtype; int64_t *shape, *strides;
                             uint64_t byte_offset; } DLTensor;
            typedef struct DLManagedTensor { DLTensor dl_tensor; void *context;
                             void (*deleter)(struct DLManagedTensor *); } DLManagedTensor;
            typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;
            DLManagedTensor *memmove(DLManagedTensor *, DLManagedTensor *, size_t);]] ]=]
        local load = 'local dl = require("moontensor.ffi") '
        for _, start in ipairs({ declare .. load, load .. declare }) do
            local output = child.output(
                'local ffi = require("ffi") '
                    .. start
                    .. [[
                local sent = dl.to_legacy(require("moontensor").range(1, 5))
                local theirs = ffi.C.memmove(sent, sent, 0)
                io.write(tonumber(theirs.dl_tensor.shape[0]), " ", dl.from_legacy(theirs):get(5))]]
            )
            assert.equal("5 5", output)
        end
    end)

    it("exports from a compiled loop, with a deleter that is no callback", function()
        local t = tn.range(1, 4)
        runtime.collect()
        local before = tn.memory().live
        for _ = 1, 2000 do
            local managed = ffi.cast("moontensor_DLManagedTensorVersioned *", dl.to_managed(t))
            managed.deleter(managed)
        end
        assert.equal(before, tn.memory().live)
    end)

    for dtype, ctype in pairs({ float32 = "float", float64 = "double" }) do
        it("gives a " .. ctype .. " pointer whose writes `get` sees in a compiled loop", function()
            local loop = runtime.compile([[
                local t, pointer, written, read = ...
                for i = 1, #written do
                    pointer[0] = written[i]
                    read[i] = t:get(1)
                end]])
            local t, written, read = tn.zeros(1, dtype), {}, {}
            for i = 1, 1000 do
                written[i], read[i] = i <= 200 and 0 / 0 or i, 0
            end
            loop(t, dl.pointer(t, ctype), written, read)
            expect.values(read, written)
        end)
    end

    it("from_dltensor borrows, and keeps the owner for every view", function()
        local alive = setmetatable({}, { __mode = "k" })
        local pointer, struct = foreign({ legacy = true })
        local views = (function()
            local owner = {}
            alive[owner] = true
            return { dl.from_dltensor(pointer, owner)[2] }
        end)()
        runtime.collect()
        assert.is_not_nil(next(alive))
        assert.equal(support.IS_COPIED, support.export(views[1]).flags)
        expect.values(table.remove(views), { 4, 5, 6 })
        runtime.collect()
        assert.is_nil(next(alive))
        assert.equal(0, peer.deletions(struct))
        raises(dl.from_dltensor, { (foreign({ legacy = true, ndim = -2 })) }, "from_dltensor: ndim")
    end)

    it("to_dltensor describes a view as it is", function()
        local t = tn.range(1, 6):reshape(2, 3):flip(2)
        local pointer = dl.to_dltensor(t)
        assert.equal(
            "DLTensor(float64 on cpu, ndim 2, shape (2, 3), strides (3, -1), byte_offset 0)",
            tostring(dl.describe(pointer))
        )
        assert.equal(t:data_ptr(), dl.from_dltensor(pointer):data_ptr())
    end)

    it("describe reads no element, and shows what an import would refuse", function()
        local fields = { legacy = true, address = support.UNMAPPED, device_type = 2, device_id = 3 }
        fields.byte_offset, fields.lanes = 8, 4
        assert.same({
            device = "cuda:3",
            dtype = "code 1, bits 8, lanes 4",
            ndim = 2,
            shape = { 2, 3 },
            byte_offset = 8,
        }, dl.describe((foreign(fields))))
        raises(dl.describe, { ffi.new("void *") }, "describe: ", "NULL")
        raises(dl.describe, { (foreign({ legacy = true, ndim = 1e9 })) }, "describe: ndim")
    end)

    it("wrap keeps an array alive, and stays inside it", function()
        local alive = setmetatable({}, { __mode = "k" })
        local t = (function()
            local array = ffi.new("float[?]", 4, { 1, 2, 3, 4 })
            alive[array] = true
            return dl.wrap(array, { dtype = "float32", shape = { 2, 2 } }).T
        end)()
        runtime.collect()
        t:set(1, 2, 30)
        assert.equal(30, next(alive)[2])
        local array = ffi.new("float[4]")
        raises(dl.wrap, { array, { dtype = "float32", shape = { 5 } } }, "wrap: ", "array has 16")
        raises(
            dl.wrap,
            { array, { dtype = "float32", shape = { 2 }, strides = { -4 } } },
            "from -4"
        )
        assert.equal(3, dl.wrap(array + 1, { dtype = "float32", shape = { 3 } }).size)
    end)

    it("wrap makes const memory read-only, unless it is told otherwise", function()
        local bytes, options = ffi.new("uint8_t[2]"), { dtype = "uint8", shape = { 2 } }
        local pointer = ffi.cast("const uint8_t *", bytes)
        for _, constant in ipairs({ pointer, ffi.new("const uint8_t[2]") }) do
            local t = dl.wrap(constant, options)
            raises(t.fill_, { t, 1 }, "read-only")
        end
        assert.is_true(dl.wrap(tn.data_ptr(dl.wrap(bytes, options)), options).is_writable)
        options.readonly = false
        dl.wrap(pointer, options):fill_(7)
        assert.equal(7, bytes[1])
    end)

    it("pointer checks the element type", function()
        local ctypes = {
            bool = "bool",
            int8 = "int8_t",
            int16 = "short",
            int32 = "int",
            int64 = "int64_t",
            uint8 = "unsigned char",
            uint16 = "uint16_t",
            uint32 = "uint32_t",
            uint64 = "uint64_t",
            float32 = "float",
            float64 = "double",
            complex64 = "complex float",
            complex128 = "complex double",
        }
        for dtype, right in pairs(ctypes) do
            local t = tn.zeros({ 1 }, dtype)
            assert.is_true(dl.pointer(t, right) == ffi.cast("void *", t:data_ptr()))
            assert.is_true(dl.pointer(t, "const " .. right) == ffi.cast("void *", t:data_ptr()))
            assert.is_true(dl.pointer(t, ffi.typeof(right)) == ffi.cast("void *", t:data_ptr()))
            for _, wrong in pairs(ctypes) do
                if wrong ~= right then
                    raises(dl.pointer, { t, wrong }, "pointer: ", dtype, wrong)
                end
            end
        end
        assert.equal(0x3C00, dl.pointer(tn.ones({ 1 }, "float16"), "uint16_t")[0])
        for _, wrong in ipairs({ "double *", "no such type", 5, "void" }) do
            raises(dl.pointer, { tn.zeros({ 1 }), wrong }, "pointer: ")
        end
    end)

    it("pointer needs const on a read-only tensor", function()
        local t = tn.range(1, 2):readonly()
        raises(dl.pointer, { t, "double" }, "pointer: ", "const double")
        raises(dl.pointer, { t:astype("complex64"):readonly(), "complex float" }, "const complex")
        assert.equal(1, dl.pointer(t:astype("complex64"):readonly(), "const complex float")[0].re)
        local pointer = dl.pointer(t, "const double")
        assert.equal(2, pointer[1])
        assert.has_error(function()
            pointer[0] = 1
        end)
    end)

    it("gives an empty tensor NULL data in a DLTensor, but never a NULL pointer", function()
        local t = tn.zeros({ 0 })
        assert.is_true(ffi.cast("moontensor_DLTensor *", dl.to_dltensor(t)).data == nil)
        assert.is_true(dl.pointer(t, "double") ~= nil and dl.span(t, "double") ~= nil)
    end)

    it("span adds the count, and needs contiguous host memory", function()
        local t = tn.range(1, 6):reshape(2, 3)
        local pointer, count = dl.span(t, "double")
        pointer[count - 1] = 60
        assert.same({ 6, 60 }, { count, t:get(2, 3) })
        raises(dl.span, { t.T, "double" }, "span: ", "contiguous")
        local remote = dl.from_managed((foreign({ address = support.UNMAPPED, device_type = 2 })))
        raises(dl.span, { remote, "uint8_t" }, "span: ")
        assert.is_true(dl.pointer(remote, "uint8_t") == ffi.cast("void *", support.UNMAPPED))
    end)

    for _, name in ipairs({ "pointer", "span", "to_dltensor" }) do
        local function point_at(t)
            return name == "to_dltensor" and dl.to_dltensor(t) or (dl[name](t, "uint8_t"))
        end

        it(name .. " keeps the storage alive past free and scope", function()
            local pointer, struct = foreign({})
            local kept = {}
            -- In a coroutine, so that no stale stack slot keeps the pointer.
            coroutine.wrap(tn.scope)(function()
                kept[1] = point_at(dl.from_managed(pointer))
            end)
            runtime.collect()
            assert.equal(0, peer.deletions(struct))
            assert.equal(1, #kept)
            kept[1] = nil
            runtime.collect()
            assert.equal(1, peer.deletions(struct))
        end)

        it(name .. " keeps a wrapped tensor's owner alive", function()
            local alive = setmetatable({}, { __mode = "k" })
            local kept = (function()
                local array = ffi.new("uint8_t[2]")
                alive[array] = true
                return point_at(dl.wrap(array, { dtype = "uint8", shape = { 2 } }))
            end)()
            runtime.collect()
            assert.is_not_nil(next(alive))
            assert.is_not_nil(kept)
        end)
    end
end)
