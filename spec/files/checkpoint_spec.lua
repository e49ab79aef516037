-- Checkpoints that today's torch.save would not write. spec/peers/files has those that it does.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local formats = require("moontensor.formats")
local pickles = require("spec.files.pickles")
local support = require("spec.files.support")

local call, tensor, text = pickles.call, pickles.tensor, pickles.text

local WHOLE = tensor(0, { 4 }, { 1 })

local function decode(body, options)
    return tn.decode(pickles.zipped(body), "pt", options)
end

local function refused(body, ...)
    expect.refused("decode", { pickles.zipped(body), "pt" }, ...)
end

describe("a checkpoint", function()
    local folder = support.folder_for_each_test()

    it("loads from Python 2 and the first versions of PyTorch", function()
        local part = pickles.storage("torch.cuda.ShortStorage", 4, "(U\1vK\1K\3t")
        local old = call("torch._utils._rebuild_tensor", part .. "K\1K\2\133K\1\133")
        local items = "](](U\1w" .. old .. "e](T\1\0\0\0nI-4294967296\nee"
        local loaded = tn.decode(pickles.plain(call("collections.OrderedDict", items)), "pth")
        expect.tensor(loaded.w, "int16", { 2 }, { 3, 4 })
        assert.equal(-4294967296, loaded.n)
    end)

    it("gives a bare storage as a tensor, and views it in another dtype", function()
        expect.tensor(decode(pickles.storage()), "int16", { 4 }, { 1, 2, 3, 4 })
        local bytes = pickles.storage("torch.storage.UntypedStorage", 8)
        local body = tensor(1, { 1 }, { 1 }, bytes, 3, pickles.global("torch.uint32"))
        body = body .. bytes .. "\134"
        expect.tensor(decode(body)[1], "uint32", { 1 }, { 3 + 4 * 65536 })
        local big = pickles.zipped(body, "a/byteorder", "big")
        expect.refused("decode", { big, "pt" }, "big-endian", "several dtypes")
    end)

    it("loads only the paths in names, where they were", function()
        local body = "}(" .. text("a/b") .. "](N" .. WHOLE .. "e" .. text("c") .. "}K\0K\7su"
        assert.same({ c = { [0] = 7 } }, decode(body, { names = { "c", "c/0" } }))
        local some = decode(body, { names = { "a/b/2" } })
        expect.tensor(some["a/b"][2], "int16", { 4 }, { 1, 2, 3, 4 })
        assert.is_nil(some.c)
        for _, name in ipairs({ "a", "c/1", "c/0/0" }) do
            local arguments = { pickles.zipped(body), "pt", { names = { name } } }
            expect.refused("decode", arguments, 'nothing named "' .. name .. '"')
        end
    end)

    it("is listed, mapped and picked from without a look at other data", function()
        local body = "}(" .. text("w") .. WHOLE .. text("epoch") .. "K\3u"
        local path = folder("a.pt", (pickles.zipped(body):gsub("\3%z\4%z", "\3\0\5\0")))
        expect.refused("load", { path }, 'storage "0"', "checksum")
        assert.equal("w", formats.inspect(path)[1].name)
        assert.same({ epoch = 3 }, tn.load(path, { names = { "epoch" } }))
        assert.equal(5, tn.load(path, { mmap = true }).w:get(4))
        expect.refused("load", { path, { mmap = "r+" } }, "checksum")
    end)

    it("loads inside a fused function", function()
        local negated = tensor(1, { 2 }, { 2 }, nil, 2, "}" .. text("neg") .. "\136s")
        local fused = tn.fuse(function(x)
            return decode(negated) * x
        end)
        expect.tensor(fused(tn.tensor({ 1, 10 }, "int16")), "int16", { 2 }, { -2, -40 })
    end)

    it("refuses a tensor that reaches outside its storage", function()
        expect.tensor(decode(tensor(1, { 2, 1 }, { 2, 99 })), "int16", { 2, 1 }, { { 2 }, { 4 } })
        refused(tensor(2, { 2 }, { 2 }), "shape (2) with strides (2) and offset 2", "8 bytes")
        refused(tensor(4, {}, {}), "outside")
        refused(tensor(0, { 2 ^ 20, 2 ^ 20 }, { 2 ^ 52, 2 ^ 52 }), "outside")
        refused(tensor(3, { 2 }, { -1 }), "stride")
        refused(tensor(-1, { 1 }, { 1 }), "offset")
        refused(tensor(0, { 1, 1 }, { 1 }), "strides")
        refused(tensor(0, { 2 ^ 40, 2 ^ 40 }, { 0, 0 }), "too large")
        refused(tensor(0, { 1 }, { 1 }, pickles.storage(nil, 2 ^ 40)), "should have", "has 8")
        refused(pickles.storage() .. pickles.storage(nil, 5), "two sizes")
        refused(pickles.storage(nil, 4, "(NK\2K\3t"), "a part of a storage")
    end)

    it("takes no memory for a vast broadcast, even a negated one", function()
        local vast = decode(tensor(1, { 2 ^ 40 }, { 0 }, nil, 2, "}" .. text("neg") .. "\136s"))
        assert.equal(-2, vast:get(2 ^ 40))
    end)

    it("refuses keys that a table would lose", function()
        refused("}NK\1s", "None or NaN")
        refused("}G\127\248\0\0\0\0\0\0K\1s", "None or NaN")
        refused("}(" .. text("a") .. "NC\1aK\1u", "two keys", '"a"')
        refused("}}" .. text("w") .. WHOLE .. "sb", "among its attributes")
        assert.same({ { 1, 2 }, 3 }, { next(decode("}K\1K\2\134K\3s")) })
    end)

    it("bounds depth, repeats and circles", function()
        assert.is_table(decode(")" .. ("\133"):rep(63)))
        refused(")" .. ("\133"):rep(64), "more than 64 deep")
        refused(")" .. ("\133"):rep(40) .. "q\0h\0" .. ("\133"):rep(40) .. "\134", "64 deep")
        local pair = decode(")" .. ("q\0h\0\134"):rep(10))
        assert(rawequal(pair[1], pair[2]))
        refused(")" .. ("q\0h\0\134"):rep(60), "repeat more than 1048576")
        refused("]q\0h\0a", "holds itself")
        refused("}q\0h\0b", "holds itself")
        refused("\139\1\1\0\0" .. ("\1"):rep(257), "257 bytes", "256")
        local key = text(("k"):rep(2 ^ 20)) .. "q\1"
        local path = folder("a.pt", pickles.zipped("}" .. key .. "](" .. WHOLE:rep(100) .. "es"))
        expect.raises(function()
            formats.inspect(path)
        end, "paths of its tensors")
    end)

    it("is held to the memory limit, which counts its instructions", function()
        collectgarbage()
        local settings = tn.configure()
        finally(function()
            tn.configure(settings)
        end)
        local limit = tn.memory().live + 2 ^ 20
        tn.configure({ memory_limit = limit })
        assert.equal(8000, #decode("](" .. ("]"):rep(8000) .. "e"))
        local bytes = pickles.zipped("(" .. ("N0"):rep(math.ceil(limit / 256)) .. "t")
        expect.refused("decode", { bytes, "pt" }, "instructions that the memory limit allows")
    end)

    it("names any function or class, however the pickle comes by it", function()
        refused(call("builtins.print", text("x")), '"builtins.print"')
        refused(text("builtins") .. text("print") .. "\147" .. "0N", '"builtins.print"')
        refused(pickles.global("torch._utils._rebuild_tensor_v2"), "_rebuild_tensor_v2")
        refused(call("builtins.list", ""), '"builtins.list"')
        refused(call("_codecs.encode", text("x") .. text("rot13")), "_codecs.encode")
        refused("(ibuiltins\nprint\n", '"i" (105) is no instruction')
        refused("\130\1", "(130) is no instruction")
    end)

    it("says where a pickle is damaged", function()
        refused("K\1(\133", "byte 6", "lacks its operands")
        refused("t", "lacks its mark")
        refused("h\1", "has not made")
        refused(")K\1a", "do not fit")
        refused("}(K\1u", "do not fit")
        refused("\142" .. ("\255"):rep(8), "cut short")
        refused("cbuiltins", "cut short")
    end)

    it("raises wherever the file is cut", function()
        for _, bytes in ipairs({ pickles.zipped(WHOLE), pickles.plain(WHOLE) }) do
            expect.tensor(tn.decode(bytes, "bin"), "int16", { 4 }, { 1, 2, 3, 4 })
            for length = 24, #bytes - 1 do
                expect.refused("decode", { bytes:sub(1, length), "bin" }, "cut short")
            end
        end
    end)

    it("says what another kind of file is", function()
        local others = {
            ["version https://git-lfs.github.com/spec/v1\n"] = "git lfs pull",
            [tn.encode({ x = 1 }, "safetensors")] = 'format = "safetensors"',
            [tn.encode({ x = 1 }, "npz")] = "no data.pkl",
            [("\0"):rep(257) .. "ustar"] = "a tar file",
            [tn.range(1, 9):tobytes()] = "mmap and frombuffer",
            [""] = "not from torch.save",
            [support.zip("a/data.pkl", "\128\2" .. WHOLE .. ".")] = 'storage "0" is missing',
            [support.zip("a/data.pkl", "N.")] = "protocols 2 to 5",
            [pickles.zipped("N", "a/data.pkl", "")] = "two members",
            [pickles.zipped("N", "a/byteorder", "middle")] = '"middle"',
        }
        for bytes, words in pairs(others) do
            expect.refused("load", { folder("a.bin", bytes) }, "a.bin", words)
        end
    end)
end)
