local expect = require("spec.support.expect")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local support = require("spec.exchange.support")
local tn = require("moontensor")

local address, export = support.address, support.export
local READ_ONLY, IS_COPIED = support.READ_ONLY, support.IS_COPIED

local function matrix()
    return tn.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, "int16")
end

local function refuses_to_share(t, options, reason)
    options.copy = false
    expect.raises(function()
        t:to_dlpack(options)
    end, "to_dlpack", "copy is false", reason)
end

describe("to_dlpack", function()
    it("shares through a versioned struct with real strides", function()
        local t = matrix()
        assert.same({
            major = 1,
            flags = 0,
            address = address(t),
            device_type = 1,
            device_id = 0,
            code = 0,
            bits = 16,
            lanes = 1,
            byte_offset = 0,
            shape = { 2, 3 },
            strides = { 3, 1 },
        }, (export(t)))
        assert.equal(0, address(t) % 64)
        assert.same({ 1, 0 }, { t:dlpack_device() })
    end)

    it("gives every dtype DLPack's code, in both structs", function()
        for dtype, type in pairs(support.types) do
            for _, legacy in ipairs({ false, true }) do
                local fields = export(tn.zeros({ 2 }, dtype), { legacy = legacy })
                assert.same(type, { fields.code, fields.bits })
            end
        end
    end)

    it("puts a view's offset in the address", function()
        local t = matrix()
        local fields = export(t[{ {}, { 2, 3 } }].T)
        assert.same({ address(t) + 2, 0 }, { fields.address, fields.byte_offset })
        assert.same({ { 2, 2 }, { 1, 3 } }, { fields.shape, fields.strides })
    end)

    it("has a shape and strides with no axes, many axes or no element", function()
        assert.same({}, export(tn.zeros({})).strides)
        assert.same({ 32, 16, 8, 4, 2, 1 }, export(tn.zeros({ 2, 2, 2, 2, 2, 2 })).strides)
        assert.same({ 3, 1 }, export(tn.zeros({ 0, 3 }):flip()).strides)
    end)

    it("has NULL data with no element, as dlpack.h asks", function()
        for _, t in ipairs({ tn.zeros({ 0, 3 }), matrix()[{ { 2, 1 } }] }) do
            for _, options in ipairs({ {}, { legacy = true }, { copy = true } }) do
                local fields, capsule = export(t, options)
                assert.same({ 0, 0 }, { fields.address, fields.byte_offset })
                expect.same(tn.from_dlpack(capsule), t)
            end
        end
    end)

    it("marks read-only tensors, and others when asked", function()
        local t = matrix()
        for _, view in ipairs({ t:readonly(), t[1]:broadcast_to({ 4, 3 }) }) do
            local fields = export(view)
            assert.same({ READ_ONLY, address(t) }, { fields.flags, fields.address })
        end
        assert.equal(READ_ONLY, export(t, { readonly = true }).flags)
        assert.equal(READ_ONLY, export(t:readonly(), { readonly = false }).flags)
        assert.is_true(t.is_writable)
    end)

    it("makes a fresh writable copy when asked", function()
        local t = matrix():readonly()
        local fields, capsule = export(t.T, { copy = true })
        assert.same({ IS_COPIED, { 2, 1 } }, { fields.flags, fields.strides })
        assert.are_not.equal(address(t), fields.address)
        expect.same(tn.from_dlpack(capsule), t.T)
        assert.equal(IS_COPIED + READ_ONLY, export(t, { copy = true, readonly = true }).flags)
    end)

    it("copies negative strides, unless copy is false", function()
        local reversed = matrix():flip(2)
        local fields, capsule = export(reversed)
        assert.same({ IS_COPIED, { 3, 1 } }, { fields.flags, fields.strides })
        expect.values(tn.from_dlpack(capsule), { { 3, 2, 1 }, { 6, 5, 4 } })
        fields = export(reversed, { copy = false })
        assert.same(
            { 0, address(reversed), { 3, -1 } },
            { fields.flags, fields.address, fields.strides }
        )
    end)

    it("shares a reversed axis of length 1, with no negative stride", function()
        local fields = export(matrix()[{ { 1, 1 } }]:flip(1))
        assert.same({ 0, { 3, 1 } }, { fields.flags, fields.strides })
    end)

    it("copies read-only data into the legacy struct, which cannot mark it", function()
        local t = matrix()
        assert.equal(address(t), export(t, { legacy = true }).address)
        assert.are_not.equal(address(t), export(t:readonly(), { legacy = true }).address)
        assert.are_not.equal(address(t), export(t, { legacy = true, readonly = true }).address)
        refuses_to_share(t:readonly(), { legacy = true }, "read-only")
    end)

    it("copies complex elements that are one and a half apart", function()
        local bytes = tn.range(1, 5):astype("float32"):buffer()
        local t = tn.frombuffer(bytes, { dtype = "complex64", shape = { 2 }, strides = { 12 } })
        expect.values(tn.from_dlpack(t:to_dlpack()), { { 1, 2 }, { 4, 5 } })
        refuses_to_share(t, {}, "strides")
    end)

    it("copies wrapped memory, unless copy is false", function()
        local owner = matrix()
        local t = tn.wrap(owner:data_ptr(), { dtype = "int16", shape = { 6 }, owner = owner })
        assert.equal(IS_COPIED, export(t).flags)
        assert.equal(IS_COPIED, export(t[{ { 2, 3 } }]).flags)
        assert.equal(address(owner), export(t, { copy = false }).address)
    end)

    it("outlives its tensor", function()
        local t = tn.tensor({ 7, 8 }, "uint8")
        local struct = t:to_dlpack():release()
        t:free()
        runtime.collect()
        tn.full({ 2 }, 0, "uint8")
        assert.equal("\7\8", peer.read(peer.inspect(struct).address, 2))
        peer.delete(struct)
    end)

    it("refuses a freed tensor and unknown options", function()
        local t = matrix()
        expect.raises(function()
            t:to_dlpack({ legacyy = true })
        end, "to_dlpack", "legacyy")
        t:free()
        expect.raises(function()
            t:to_dlpack()
        end, "to_dlpack", "freed")
    end)

    it("builds no chain when a tensor goes round and round", function()
        local t = matrix()
        runtime.collect()
        local before = tn.memory().live
        for _ = 1, 1000 do
            t = tn.from_dlpack(t:to_dlpack())
        end
        runtime.collect()
        assert.equal(before, tn.memory().live)
        expect.same(t, matrix())
    end)

    it("paces the collector with capsules of copies", function()
        local t = tn.zeros({ 2 ^ 17 })
        runtime.collect()
        local before, most = tn.memory().live, 0
        for _ = 1, 400 do
            t:to_dlpack({ copy = true })
            most = math.max(most, tn.memory().live - before)
        end
        assert.is_true(most < 200 * 2 ^ 20 + before)
    end)
end)

describe("a capsule", function()
    it("is consumed once", function()
        local capsule = matrix():to_dlpack()
        assert.equal("capsule(dltensor_versioned)", tostring(capsule))
        tn.from_dlpack(capsule)
        assert.equal("capsule(dltensor_versioned, consumed)", tostring(capsule))
        for _, action in ipairs({ tn.from_dlpack, capsule.pointer, capsule.release }) do
            expect.raises(function()
                action(capsule)
            end, "consumed already")
        end
    end)

    it("hands its pointer over with release, and only looks with pointer", function()
        local capsule = matrix():to_dlpack({ legacy = true })
        local pointer = capsule:pointer()
        expect.raises(function()
            tn.capsule(pointer, "dltensor")
        end, "capsule: ", "still owns")
        assert.equal(pointer, capsule:release())
        expect.same(tn.from_dlpack(tn.capsule(pointer, capsule:name())), matrix())
    end)

    it("cannot adopt what a capsule in another Lua state owns", function()
        local capsule, struct = support.foreign()
        local source = 'return select(2, pcall(tn.capsule, %s, "dltensor_versioned"))'
        assert.matches("still owns", support.elsewhere(source, support.literal(struct)))
        assert.equal(0, peer.deletions(struct))
        assert.equal(6, tn.from_dlpack(capsule).size)
    end)

    it("tells many pointers apart", function()
        local capsules = {}
        for i = 1, 6000 do
            capsules[i] = tn.zeros({}):to_dlpack()
            capsules[i]:pointer()
        end
        for _, capsule in ipairs(capsules) do
            assert(not pcall(tn.capsule, capsule:pointer(), "dltensor_versioned"))
            tn.from_dlpack(tn.capsule(capsule:release(), "dltensor_versioned"))
        end
    end)

    it("refuses bad arguments, and takes nothing", function()
        local struct = peer.make({ shape = { 0 } })
        for hint, arguments in pairs({
            ["NULL"] = { peer.pointer(0), "dltensor" },
            ["aligned"] = { peer.pointer(peer.address(struct) + 1), "dltensor" },
            ["light userdata"] = { peer.address(struct), "dltensor" },
            ["dltensor_versioned"] = { struct, "used_dltensor" },
            ["name"] = { struct },
        }) do
            expect.raises(function()
                tn.capsule(runtime.unpack(arguments))
            end, "capsule: ", hint)
        end
        runtime.collect()
        assert.equal(0, peer.deletions(struct))
        expect.raises(function()
            matrix():to_dlpack().pointer(matrix())
        end, "pointer", "must be a capsule")
    end)

    it("hides its metatable", function()
        assert.equal("moontensor.Capsule", getmetatable(matrix():to_dlpack()))
    end)
end)

describe("wrap", function()
    local function buffer()
        local _, data = peer.make({ bytes = support.counting(8) })
        return data
    end

    it("shows writes on both sides", function()
        local data = buffer()
        local t = tn.wrap(data, { dtype = "uint8", shape = { 2, 4 } })
        t[2]:fill_(9)
        assert.equal("\1\2\3\4\9\9\9\9", peer.read(peer.address(data), 8))
        peer.write(peer.address(data), "\100")
        assert.equal(100, t:get(1, 1))
    end)

    it("takes strides in bytes, and readonly", function()
        local t =
            tn.wrap(buffer(), { dtype = "uint16", shape = { 2 }, strides = { 4 }, readonly = true })
        expect.values(t, { 0x0201, 0x0605 })
        assert.is_false(t.is_writable)
    end)

    it("keeps its owner for as long as any view, even in a cycle", function()
        local alive = setmetatable({}, { __mode = "k" })
        local view = (function()
            local owner = {}
            alive[owner] = true
            owner.tensor = tn.wrap(buffer(), { dtype = "uint8", shape = { 8 }, owner = owner })
            return { tn.from_dlpack(owner.tensor:reshape(2, 4)[1]:readonly()) }
        end)()
        runtime.collect()
        assert.is_not_nil(next(alive))
        expect.values(table.remove(view), { 1, 2, 3, 4 })
        runtime.collect()
        assert.is_nil(next(alive))
    end)

    it("refuses what it cannot view", function()
        local data = buffer()
        for hint, arguments in pairs({
            ["dtype is required"] = { data, { shape = { 2 } } },
            ["shape is required"] = { data, { dtype = "uint8" } },
            ["negative"] = { data, { dtype = "uint8", shape = { -1 } } },
            ["strides (1, 1)"] = { data, { dtype = "uint8", shape = { 2 }, strides = { 1, 1 } } },
            ["multiples of 2"] = { data, { dtype = "int16", shape = { 2 }, strides = { 3 } } },
            ["overflows"] = { data, { dtype = "uint8", shape = { 2 ^ 20 }, strides = { 2 ^ 50 } } },
            ["NULL"] = { peer.pointer(0), { dtype = "uint8", shape = { 2 } } },
            ["light userdata"] = { "text", { dtype = "uint8", shape = { 2 } } },
        }) do
            expect.raises(function()
                tn.wrap(runtime.unpack(arguments))
            end, "wrap: ", hint)
        end
    end)
end)
