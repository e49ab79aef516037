local expect = require("spec.support.expect")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local support = require("spec.exchange.support")
local tn = require("moontensor")

local counting, foreign, import = support.counting, support.foreign, support.import

describe("from_dlpack", function()
    for _, legacy in ipairs({ false, true }) do
        it("shares a " .. (legacy and "legacy" or "versioned") .. " struct's memory", function()
            local capsule, _, data =
                foreign({ shape = { 2, 3 }, bytes = counting(6), legacy = legacy })
            local t = tn.from_dlpack(capsule)
            expect.tensor(t, "uint8", { 2, 3 }, { { 1, 2, 3 }, { 4, 5, 6 } })
            assert.equal(data, t:data_ptr())
            t:set(1, 2, 50)
            assert.equal("\1\50\3", peer.read(peer.address(data), 3))
            peer.write(peer.address(data), "\70")
            assert.equal(70, t:get(1, 1))
            assert.is_false(t.is_frozen)
        end)
    end

    it("knows every dtype by DLPack's code", function()
        for dtype, type in pairs(support.types) do
            local bytes = counting(type[2] / 4)
            local t = import({ shape = { 2 }, code = type[1], bits = type[2], bytes = bytes })
            expect.tensor(t, dtype, { 2 })
            assert.equal(bytes, t:tobytes())
        end
    end)

    local accepted = {
        ["a NULL shape with no axes"] = { {}, 1 },
        ["a newer minor version"] = { { shape = { 2 }, minor = 99 }, { 1, 2 } },
        ["unknown flags"] = { { shape = { 2 }, flags = 1024 }, { 1, 2 } },
        ["a NULL deleter"] = { { shape = { 2 }, no_deleter = true }, { 1, 2 } },
        ["a NULL legacy deleter"] = {
            { shape = { 2 }, no_deleter = true, legacy = true },
            { 1, 2 },
        },
        ["a byte_offset"] = { { shape = { 2 }, byte_offset = 3 }, { 4, 5 } },
        ["negative strides"] = { { shape = { 3 }, strides = { -2 }, skip = 4 }, { 5, 3, 1 } },
        ["zero strides"] = { { shape = { 2, 2 }, strides = { 0, 1 } }, { { 1, 2 }, { 1, 2 } } },
        ["column-major strides"] = {
            { shape = { 2, 2 }, strides = { 1, 2 } },
            { { 1, 3 }, { 2, 4 } },
        },
        ["strides that count elements"] = {
            { shape = { 2 }, strides = { 2 }, bits = 16 },
            { 0x0201, 0x0605 },
        },
        ["any stride on an axis of length 1"] = {
            {
                shape = { 1, 1 },
                strides = { "-9223372036854775808", "9223372036854775807" },
                bits = 16,
            },
            { { 0x0201 } },
        },
        ["pinned host memory"] = { { shape = { 2 }, device_type = 3 }, { 1, 2 } },
    }
    for name, case in pairs(accepted) do
        it("accepts " .. name, function()
            case[1].bytes = counting(6)
            local t = import(case[1])
            expect.values(t, case[2])
            t:free()
        end)
    end

    it("accepts any data and strides when there is no element", function()
        for _, address in ipairs({ 0, 1, support.UNMAPPED }) do
            local strides = { "9223372036854775807", -1 }
            local fields =
                { shape = { 3, 0 }, strides = strides, address = address, code = 2, bits = 64 }
            expect.tensor(import(fields, { copy = false }):copy(), "float64", { 3, 0 })
        end
    end)

    it("accepts 32 axes", function()
        local shape = tn.ones({ 32 }):totable()
        assert.equal(32, import({ shape = shape, bytes = "\9" }).ndim)
    end)

    it("makes overlapping elements read-only, even if the struct is writable", function()
        assert.is_false(import({ shape = { 3 }, strides = { 0 }, bytes = "\1" }).is_writable)
    end)

    it("reads any non-zero byte as true", function()
        local t = import({ shape = { 3 }, code = 6, bytes = "\0\2\255" })
        expect.values(t, { false, true, true })
        expect.values(t:astype("int32"), { 0, 1, 1 })
        assert.equal(2, t:sum())
        assert.is_true(t == tn.tensor({ false, true, true }))
    end)

    it("gives as storage the span that it was given", function()
        local t = import({ shape = { 2 }, strides = { -2 }, skip = 3, bytes = counting(6) })
        expect.values(t:storage(), { 2, 3, 4 })
    end)

    it("honours the read-only flag, which a copy does not keep", function()
        local fields = { shape = { 2 }, bytes = "\1\2", flags = support.READ_ONLY }
        assert.is_false(import(fields).is_writable)
        assert.is_true(import(fields, { copy = true }).is_writable)
    end)

    it("copies unaligned data, unless copy is false", function()
        local capsule, struct =
            foreign({ shape = { 2 }, bits = 16, byte_offset = 1, bytes = counting(6) })
        expect.raises(function()
            tn.from_dlpack(capsule, { copy = false })
        end, "from_dlpack", "copy is false", "aligned")
        assert.equal(0, peer.deletions(struct))
        local t = tn.from_dlpack(capsule)
        assert.equal(1, peer.deletions(struct))
        expect.values(t, { 0x0302, 0x0504 })
    end)

    local HUGE = "4611686018427387904"
    local refused = {
        { "version.major", { major = 2 } },
        { "version.major", { major = 0 } },
        { "dtype.lanes", { lanes = 4 } },
        { "dtype.lanes", { lanes = 0 } },
        { "dtype.bits", { code = 0, bits = 4 } },
        { "dtype.bits", { code = 17, bits = 4 } },
        { "dtype.bits", { code = 6, bits = 1 } },
        { "dtype.bits", { code = 2, bits = 128 } },
        { "dtype.bits", { bits = 0 } },
        { "dtype.code", { code = 3, bits = 64 } },
        { "dtype.code", { code = 200 } },
        { "device.device_type", { device_type = 0 } },
        { "device.device_id", { device_type = 2, device_id = -1 } },
        { "ndim", { ndim = -1 } },
        { "ndim", { ndim = 33 } },
        { "shape is NULL", { shape = false, ndim = 2 } },
        { "shape (2, -3)", { shape = { 2, -3 } } },
        { "shape (0, -3)", { shape = { 0, -3 } } },
        { "shape", { shape = { HUGE, 4 } } },
        { "shape", { shape = { HUGE }, bits = 32, strides = { 0 } } },
        { "strides", { strides = { HUGE }, bits = 32 } },
        { "strides", { shape = { 5 }, strides = { HUGE } } },
        { "strides", { shape = { 2, 2 }, strides = { HUGE, "-" .. HUGE } } },
        { "strides", { strides = { "-9223372036854775808" } } },
        { "strides", { strides = { -2 ^ 60 } } },
        { "strides", { device_type = 4, strides = { -1 } } },
        { "byte_offset", { byte_offset = "18446744073709551615" } },
        { "byte_offset", { byte_offset = "9223372036854775807" } },
        { "data is NULL", { bytes = false } },
    }
    for i, case in ipairs(refused) do
        it(
            ("refuses malformed struct %d, naming %s, and leaves it alone"):format(i, case[1]),
            function()
                local fields = { shape = { 2 }, bytes = counting(8) }
                for name, value in pairs(case[2]) do
                    fields[name] = value
                end
                local capsule, struct = foreign(fields)
                for _, options in ipairs({ {}, { copy = true } }) do
                    expect.raises(function()
                        tn.from_dlpack(capsule, options)
                    end, "from_dlpack: ", case[1])
                end
                assert.equal(struct, capsule:release())
                assert.equal(0, peer.deletions(struct))
                peer.delete(struct)
            end
        )
    end

    it("reads nothing past the flags of another major version", function()
        local capsule = tn.capsule(peer.make_future(), "dltensor_versioned")
        expect.raises(function()
            tn.from_dlpack(capsule)
        end, "version.major must be 1, got 2")
    end)

    it("leaves the capsule whole when memory runs out", function()
        local capsule, struct = foreign({ shape = { 2 ^ 60 }, strides = { 0 }, bytes = "\7" })
        expect.raises(function()
            tn.from_dlpack(capsule, { copy = true })
        end, "from_dlpack", "memory")
        assert.equal(0, peer.deletions(struct))
        assert.equal(7, tn.from_dlpack(capsule):get(-1))
    end)

    it("asks a __dlpack metamethod, and tells it only not to copy", function()
        local seen
        local producer = setmetatable({}, {
            __dlpack = function(_, options)
                seen = options or "nothing"
                return (foreign())
            end,
        })
        for options, wanted in pairs({
            [{}] = "nothing",
            [{ copy = true }] = "nothing",
            [{ copy = false }] = { copy = false },
        }) do
            expect.values(tn.from_dlpack(producer, options), { { 1, 2, 3 }, { 4, 5, 6 } })
            assert.same(wanted, seen)
        end
    end)

    it("stops a producer that asks itself", function()
        local producer = setmetatable({}, { __dlpack = tn.from_dlpack })
        assert.is_false(pcall(tn.from_dlpack, producer))
    end)

    it("takes a tensor as a producer", function()
        local t = tn.range(1, 3)
        local reversed = t:flip()
        assert.equal(reversed:data_ptr(), tn.from_dlpack(reversed):data_ptr())
        local copy = tn.from_dlpack(t, { copy = true })
        t:set(1, 9)
        expect.values(copy, { 1, 2, 3 })
    end)

    it("says what it wants instead of anything else", function()
        local liar = setmetatable({}, {
            __dlpack = function()
                return 42
            end,
        })
        for value, hint in pairs({
            [{}] = "__dlpack",
            [io.stdout] = "__dlpack",
            [peer.pointer(support.UNMAPPED)] = "capsule",
            [liar] = "must return a capsule, got 42",
        }) do
            expect.raises(function()
                tn.from_dlpack(value)
            end, "from_dlpack", hint)
        end
    end)

    it("survives a finaliser that consumes the capsule in the middle of the call", function()
        for _ = 1, 2000 do
            local capsule, struct = foreign()
            runtime.on_collect(function()
                pcall(tn.from_dlpack, capsule, { copy = true })
            end)
            pcall(tn.from_dlpack, capsule, { copy = true })
            assert(peer.deletions(struct) == 1)
        end
    end)
end)

describe("a tensor on another device", function()
    -- No machine has a device 77. A driver that did would be handed the made-up address to copy.
    local function on_device(device_type)
        local fields = { shape = { 4, 6 }, code = 2, bits = 32, byte_offset = 16, device_id = 77 }
        fields.device_type, fields.address = device_type, support.UNMAPPED
        return foreign(fields)
    end

    for _, device_type in ipairs({ 2, 4, 7, 8, 10, 13, 99 }) do
        it("of type " .. device_type .. " is never dereferenced", function()
            local t = tn.from_dlpack((on_device(device_type)))
            assert.same({ device_type, 77 }, { t:dlpack_device() })
            assert.matches("(4, 6)", tostring(t), 1, true)
            local host = tn.zeros({ 4, 6 }, "float32")
            -- Whichever methods exist: each must refuse, or do without the elements.
            for _, method in pairs(require("moontensor.core").methods) do
                for _, arguments in ipairs({
                    {},
                    { host },
                    { 1 },
                    { 1, 1 },
                    { 1, 1, 1 },
                    { "int8" },
                }) do
                    local ok, result = pcall(method, t:alias(), runtime.unpack(arguments))
                    if ok and method == tn.send then
                        tn.discard(result)
                    end
                end
                pcall(method, host:alias(), t:alias())
            end
            for _, action in ipairs({ t.totable, t.sum, t.tobytes }) do
                assert.is_false(pcall(action, t))
            end
            assert.is_false(pcall(t.get, t, 1, 1))
            assert.is_false(pcall(t.set, t, 1, 1, 0))
            assert.is_false(pcall(tn.add, host, t))
        end)
    end

    it("cannot be copied on the way in", function()
        local capsule, struct = on_device(7)
        expect.raises(function()
            tn.from_dlpack(capsule, { copy = true })
        end, "not in host memory")
        assert.equal(0, peer.deletions(struct))
    end)

    it("is copied to the host by its producer, if that is asked for", function()
        local asked = {}
        local producer = setmetatable({}, {
            __dlpack = function(_, options)
                asked[#asked + 1] = options or "nothing"
                return options and options.device and tn.range(1, 2):to_dlpack(options)
                    or on_device(10)
            end,
        })
        expect.values(tn.from_dlpack(producer, { device = "cpu" }), { 1, 2 })
        assert.equal("rocm:77", tn.from_dlpack(producer).device)
        expect.refused(
            "from_dlpack",
            { producer, { device = "cpu", copy = false } },
            "copy is false"
        )
        assert.same({ "nothing", { device = "cpu" }, "nothing", { copy = false } }, asked)
    end)

    it("says that there is no driver if its producer cannot copy it either", function()
        local producer = setmetatable({}, {
            __dlpack = function()
                return on_device(10)
            end,
        })
        expect.refused("from_dlpack", { producer, { device = "cpu" } }, "no driver for rocm:77")
        local remote = tn.from_dlpack(producer)
        expect.refused("to_dlpack", { remote, { device = "cpu" } }, "no driver for rocm:77")
    end)

    it("is exported again with a view's offset in the address", function()
        local fields = support.export(tn.from_dlpack((on_device(2)))[2])
        assert.same({ support.UNMAPPED + 16 + 24, 0 }, { fields.address, fields.byte_offset })
        assert.same({ 2, 77 }, { fields.device_type, fields.device_id })
    end)

    it("is exported again with a handle unchanged, and the offset beside it", function()
        for _, device_type in ipairs({ 4, 7, 8 }) do
            local row = tn.from_dlpack((on_device(device_type)))[2]
            local fields, capsule = support.export(row)
            assert.same({ support.UNMAPPED, 16 + 24 }, { fields.address, fields.byte_offset })
            assert.equal(16 + 24, support.export(tn.from_dlpack(capsule)).byte_offset)
            expect.raises(function()
                row:data_ptr()
            end, "data_ptr", "handle")
        end
    end)
end)
