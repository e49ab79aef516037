local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")
local tn = require("moontensor")

local refused = expect.refused

local function counting(length)
    return tn.range(1, length, "uint8")
end

describe("conversion to Lua", function()
    it("gives nested tables, or the one element", function()
        assert.same({ { 1, 3 }, { 2, 4 } }, counting(4):reshape(2, 2).T:totable())
        assert.same({ {}, {} }, tn.zeros({ 2, 0 }):totable())
        assert.equal(5, tn.tensor(5):totable())
        assert.equal(5, tn.tensor({ { 5 } }):item())
        assert.is_false(tn.tensor(false):item())
        assert.same({ 1, 2 }, { tn.tensor({ 1, 2 }):view("complex128"):item() })
        refused("item", { counting(2) }, "(2)")
        refused("item", { tn.zeros(0) }, "(0)")
    end)

    it("knows a tensor from anything else", function()
        assert.is_true(tn.is_tensor(counting(1)))
        for _, value in ipairs { 1, "tensor", {}, io.stdout, false } do
            assert.is_false(tn.is_tensor(value))
        end
        assert.is_false(tn.is_tensor(nil))
    end)
end)

describe("tobytes and frombytes", function()
    it("use C order, whatever the strides", function()
        for _, variant in ipairs(strided(tn.tensor({ { 1, 2 }, { 3, 0x0504 } }, "int16"))) do
            assert.equal("\1\0\2\0\3\0\4\5", variant.tensor:tobytes())
        end
        assert.equal("\1\2\1\2", counting(2):broadcast_to({ 2, 2 }):tobytes())
    end)

    it("keep every byte of every dtype", function()
        for _, dtype in ipairs(dtypes.join(dtypes.numeric, dtypes.float8)) do
            local bytes = counting(6 * dtypes.size[dtype]):tobytes()
            local t = tn.frombytes(bytes, { dtype = dtype, shape = { 2, 3 } })
            expect.tensor(t, dtype, { 2, 3 })
            assert.equal(bytes, t:tobytes())
        end
    end)

    it("copy, so that the string never changes", function()
        local text = ("a"):rep(3)
        tn.frombytes(text, { dtype = "uint8", shape = { 3 } })[1] = 0
        assert.equal(97, text:byte(1))
    end)

    it("need exactly the right number of bytes", function()
        for _, length in ipairs { 11, 13 } do
            local options = { dtype = "int32", shape = { 3 } }
            refused("frombytes", { ("x"):rep(length), options }, "12", tostring(length))
        end
        refused("frombytes", { 1234, { dtype = "uint8", shape = { 4 } } }, "string")
    end)
end)

describe("buffer and storage", function()
    it("span the view and the allocation", function()
        local options = { dtype = "uint8", shape = { 3 }, offset = 1, strides = { 2 } }
        local t = tn.frombuffer(counting(8), options)
        expect.tensor(t:buffer(), "uint8", { 5 }, { 2, 3, 4, 5, 6 })
        expect.same(t:storage(), counting(8))
        expect.tensor(tn.zeros({ 0, 3 }):buffer(), "uint8", { 0 })
        refused("buffer", { t:flip() }, "negative")
    end)

    it("are read-only unless asked, and never more writable than the source", function()
        for _, name in ipairs { "buffer", "storage" } do
            local t = tn.zeros(1, "int16")
            assert.is_false(t[name](t).is_writable)
            t[name](t, { writable = true })[2] = 1
            assert.equal(256, t[1])
            refused(name, { t:readonly(), { writable = true } }, "read-only")
        end
    end)
end)

describe("frombuffer", function()
    local function options(offset, length, stride)
        return { dtype = "int16", shape = { length }, offset = offset, strides = { stride } }
    end

    it("views bytes with an offset and strides, as writable as they are", function()
        local bytes = counting(8)
        local t = tn.frombuffer(bytes, options(6, 2, -4))
        expect.tensor(t, "int16", { 2 }, { 0x0807, 0x0403 })
        t[2] = 0
        expect.values(bytes, { 1, 2, 0, 0, 5, 6, 7, 8 })
        assert.is_false(tn.frombuffer(bytes:readonly(), options(0, 1, 2)).is_writable)
    end)

    it("makes overlapping elements read-only", function()
        assert.is_false(tn.frombuffer(counting(8), options(0, 2, 0)).is_writable)
        local windows = { dtype = "uint8", shape = { 3, 3 }, strides = { 1, 1 } }
        assert.is_false(tn.frombuffer(counting(8), windows).is_writable)
    end)

    it("refuses to reach outside the bytes that it was given", function()
        local middle = tn.frombuffer(counting(32), { dtype = "uint8", shape = { 8 }, offset = 8 })
        for _, bad in ipairs {
            options(0, 5, 2),
            options(8, 1, 2),
            options(-2, 1, 2),
            options(2, 2, -4),
            options(0, 5, 2 ^ 62),
            options(0, 2, -2 ^ 63),
            options(2 ^ 62, 2, 2 ^ 62),
            { dtype = "int16", shape = { 2, 2 }, strides = { 2 } },
        } do
            refused("frombuffer", { middle, bad })
        end
    end)

    it("refuses unaligned elements, and a source that is not contiguous bytes", function()
        refused("frombuffer", { counting(8), options(1, 1, 2) }, "align")
        refused("frombuffer", { counting(8), options(0, 2, 3) }, "align")
        refused("frombuffer", { tn.zeros(8), options(0, 1, 2) }, "uint8")
        refused("frombuffer", { counting(8):flip(), options(0, 1, 2) }, "contiguous")
    end)
end)

describe("bytes that do not fit a dtype", function()
    it("cannot fill a shape unevenly", function()
        expect.refused("frombytes", { "12345", { dtype = "int16" } }, "5 bytes")
        expect.refused("frombytes", { "123456", { dtype = "int16", shape = { -1, 2 } } }, "6 bytes")
    end)

    it("cannot be viewed out of alignment", function()
        expect.refused("view", { tn.zeros(9, "uint8"):slice(1, 2), "float64" }, "align")
    end)
end)
