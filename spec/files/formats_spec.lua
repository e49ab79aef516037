local tn = require("moontensor")
local child = require("spec.support.child")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local formats = require("moontensor.formats")
local strided = require("spec.support.strided")
local support = require("spec.files.support")

local FIXTURES = "spec/files/fixtures/"

local function round_trip(t, format, options)
    if format == "npy" then
        return tn.decode(tn.encode(t, format), format)
    end
    return tn.decode(tn.encode({ t = t }, format, options or {}), format).t
end

describe("binary formats", function()
    local folder = support.folder_for_each_test()

    it("keep every bit of every dtype and layout", function()
        for _, dtype in ipairs(dtypes.all) do
            for _, shape in ipairs({ {}, { 0 }, { 2, 0, 3 }, { 3, 2, 2 } }) do
                local t = support.patterned(dtype, shape)
                for _, variant in ipairs(t.size > 0 and strided(t) or { { tensor = t } }) do
                    for _, format in ipairs(support.formats_for(dtype)) do
                        assert(round_trip(variant.tensor, format) == t, dtype .. " in " .. format)
                    end
                end
            end
        end
    end)

    it("write a strided tensor that takes several pieces #zlib", function()
        local t = tn.arange(2 * 300 * 1000):reshape(300, 1000, 2):permute_dims({ 3, 1, 2 })
        assert(round_trip(t, "npy") == t)
        local ones = tn.ones({ 1 }):broadcast_to({ 1, 600000 })
        assert(round_trip(ones, "npz", { compress = true }) == ones)
    end)

    it("save what encode gives, and take the format from an option", function()
        local x = { a = tn.eye(2), ['ü/"\n'] = tn.ones({ 3 }, "int8") }
        for _, format in ipairs({ "npz", "safetensors" }) do
            tn.save(folder("x." .. format:upper()), x)
            assert.equal(tn.encode(x, format), support.read(folder("x." .. format:upper())))
            tn.save(folder("x.dat"), x, { format = format })
            assert(tn.load(folder("x.dat"), { format = format })['ü/"\n'] == x['ü/"\n'])
            assert.same({}, tn.decode(tn.encode({}, format), format))
        end
        expect.refused("load", { folder("x.dat") }, "x.dat", "format")
    end)

    it("save exclusive and frozen tensors, and nested tables", function()
        local t = tn.eye(3)
        assert(round_trip(tn.exclusive(t), "npy") == t)
        assert(round_trip(tn.exclusive(t), "npz") == t)
        local large = tn.arange(300000)
        assert(round_trip(tn.exclusive(large), "safetensors") == large)
        assert(round_trip(t:frozen(), "safetensors").is_writable)
        assert(round_trip(t:totable(), "npy") == t)
    end)

    it("leave no memory behind but the result's #zlib", function()
        local bytes = tn.encode({ a = tn.zeros({ 100000 }) }, "npz", { compress = true })
        collectgarbage()
        local before = tn.memory().live
        tn.decode(bytes, "npz").a:free()
        assert.equal(before, tn.memory().live)
    end)

    it("refuse what a format cannot hold, and write nothing", function()
        local half, pair = tn.ones({ 1 }, "bfloat16"), tn.ones({ 1 }, "complex128")
        expect.refused("save", { folder("x.npy"), half }, "bfloat16", ".safetensors")
        expect.refused("save", { folder("x.npz"), { w = half } }, '"w"', "bfloat16")
        expect.refused("save", { folder("x.safetensors"), { z = pair } }, "complex128", ".npz")
        expect.refused("save", { folder("x.npy"), { a = pair } }, "must be a tensor")
        expect.refused("save", { folder("x.npz"), pair }, "table of tensors")
        expect.refused("save", { folder("x.npz"), { pair } }, "key")
        expect.refused("save", { folder("x.npz"), { ["\255"] = pair } }, "UTF-8")
        expect.refused("save", { folder("x.npy"), pair, { compress = true } }, "compress")
        expect.refused("encode", { {}, "safetensors", { metadata = { a = 1 } } }, "string")
        expect.refused("encode", { { __metadata__ = half }, "safetensors" }, "reserved")
        expect.refused("encode", { half:broadcast_to({ 2 ^ 50 }), "csv" }, "too large")
        assert.equal("", folder.list())
    end)

    it("refuse to save what they would refuse to load", function()
        local vast = tn.zeros({ 0, 2 ^ 53 }, "uint8")
        expect.refused("encode", { vast, "npy" }, "too large")
        expect.refused("encode", { { a = vast }, "npz" }, "too large")
        expect.refused("encode", { { a = vast }, "safetensors" }, "too large")
        expect.refused("encode", { { { 1, 2 } }, "csv", { header = { "", "" } } }, "last name")
        expect.refused("encode", { { 1 }, "csv", { header = { "sep=;" } } }, "last name")
        -- 4,096 names of nearly 2^16 bytes, each with a header of 46, pass 256 MiB.
        local name, members = ("a"):rep(65535), {}
        for k = 1, 4096 do
            members[k] =
                { name = name, method = 0, crc = 0, size = 0, packed_size = 0, header_offset = 0 }
        end
        expect.raises(function()
            require("moontensor.formats.zip").write_directory(members, 0, function() end)
        end, "the zip directory has")
    end)

    it("have zip's checksum at every length, however the bytes are divided", function()
        local crc32 = require("moontensor.core").internal.crc32
        assert.equal(0xCBF43926, crc32("123456789", 0))
        local bytes, by_bytes = (tn.range(1, 700) ^ 3 % 251):astype("uint8"):tobytes(), 0
        for length = 1, #bytes do
            by_bytes = crc32(bytes:sub(length, length), by_bytes)
            assert.equal(by_bytes, crc32(bytes:sub(1, length), 0))
            assert.equal(by_bytes, crc32(bytes:sub(2, length), crc32(bytes:sub(1, 1), 0)))
        end
    end)

    it("refuse pickled, structured and textual arrays by name", function()
        for descr, name in pairs({
            ["'|O'"] = "pickled",
            ["[('a', '<i4')]"] = "structured",
            ["'<U3'"] = "strings",
            ["'<M8[s]'"] = "dates",
            ["'<f16'"] = "<f16",
        }) do
            expect.refused("decode", { support.npy(descr, "(0,)", ""), "npy" }, name)
        end
    end)

    it("read JSON's escapes and spacing", function()
        local header = [[{ "\u00e9\ud83d\ude00\/" : { "shape" : [ 1e0 ], "dtype" : "U8",
            "data_offsets" : [ 0, 1 ], "extra" : [null, true, -1.5, {}] },
            "__metadata__" : {"a\tb": "\"\\"} }]]
        local found, metadata = tn.decode(support.safetensors(header, "\7"), "safetensors")
        expect.tensor(found["é😀/"], "uint8", { 1 }, { 7 })
        assert.same({ ["a\tb"] = '"\\' }, metadata)
    end)

    it("need zlib for compressed members only", function()
        local output = child.output(
            [[local tn = require("moontensor")
            print(tn.load("spec/files/fixtures/stored.npz").flag:item())
            print(select(2, pcall(tn.load, "spec/files/fixtures/deflated.npz")))]],
            { MOONTENSOR_ZLIB = "none" }
        )
        assert.matches("^true\nload: [^\n]*needs zlib", output)
    end)

    it("need neither io nor os", function()
        local output = child.output([[
            io, os, debug, coroutine, load, loadstring, collectgarbage = nil
            local tn = require("moontensor")
            local x = tn.tensor({ { 0.5, 2 } })
            assert(tn.decode(tn.encode(x, "npy"), "npy") == x)
            assert(tn.decode(tn.encode(x, "csv"), "csv") == x)
            for _, format in pairs({ "npz", "safetensors" }) do
                assert(tn.decode(tn.encode({ x = x }, format), format).x == x)
            end]])
        assert.equal("", output)
    end)

    it("can be listed without their data #zlib", function()
        local grid = { name = "grid", shape = { 2, 3 }, dtype = "float32", nbytes = 24 }
        for _, name in ipairs({ "stored.npz", "deflated.npz", "named.safetensors" }) do
            assert.same(grid, formats.inspect(FIXTURES .. name)[2])
        end
        grid.name = nil
        assert.same({ grid }, formats.inspect(FIXTURES .. "grid.npy"))
    end)

    describe("in shards", function()
        local function index(map)
            return folder("inner/model.safetensors.index.json", '{"weight_map": {' .. map .. "}}")
        end
        before_each(function()
            assert(require("lfs").mkdir(folder("inner")))
            tn.save(folder("inner/1.safetensors"), { a = 1 }, { metadata = { format = "pt" } })
            tn.save(folder("inner/2.safetensors"), { b = 2 })
            tn.save(folder("outer.safetensors"), { a = 3 })
        end)

        it("load through their index", function()
            local path = index('"a": "1.safetensors", "b": "./2.safetensors"')
            local found, metadata = tn.load(path, { mmap = true })
            assert.same({ 1, 2, false }, { found.a:item(), found.b:item(), found.b.is_writable })
            assert.same({ format = "pt" }, metadata)
            assert.equal("b", formats.inspect(path)[2].name)
        end)

        it("must lie inside the index's folder", function()
            for _, file in ipairs({
                "../outer.safetensors",
                "./../outer.safetensors",
                "..\\\\outer.safetensors",
                folder("outer.safetensors"),
                "",
            }) do
                expect.refused("load", { index('"a": "' .. file .. '"') }, "index's folder")
            end
        end)

        it("name a shard or a tensor that is missing", function()
            expect.refused("load", { index('"a": "3.safetensors"') }, "3.safetensors", "no such")
            expect.refused("load", { index('"c": "2.safetensors"') }, "2.safetensors", 'lacks "c"')
        end)
    end)
end)
