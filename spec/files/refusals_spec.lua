-- What the functions on files will not do, and what they say instead.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local support = require("spec.files.support")

describe("files", function()
    local folder = support.folder_for_each_test()
    local named = { x = tn.ones(2) }

    it("of text are not mapped, and an index of shards is not saved", function()
        expect.refused("load", { folder("a.csv", "1,2\n"), { mmap = true } }, "mmap")
        expect.refused("save", { folder("m.safetensors.index.json"), named }, "not saved")
        expect.refused("load", { folder("b.index.json", '{"metadata": {}}') }, "weight_map")
        assert.equal("a.csv\nb.index.json\n", folder.list())
    end)

    it("name the entry whose table is no tensor", function()
        expect.refused("encode", { { { 1 }, { 1, 2 } }, "npy" }, "x[2] has length 2")
        expect.refused("encode", { { ["5%"] = { 1, "a" } }, "npz" }, '"5%"[2] must be a number')
    end)

    it("are not made from what has no bytes, or from metadata that is not a table", function()
        expect.refused("save", { folder("a.npy"), tn.unsized({ -1, 2 }) }, "unsized")
        expect.refused("save", { folder("a.safetensors"), named, { metadata = "pt" } }, "metadata")
        assert.equal("", folder.list())
    end)

    it("do not hold two members of one name", function()
        local both = tn.encode({ first = tn.ones(1), other = tn.ones(1) }, "npz")
        expect.refused("decode", { both:gsub("other%.npy", "first.npy"), "npz" }, "same name")
    end)

    it("do not have a half-written escape in their header", function()
        local header = '{"a\\u12":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}}'
        expect.refused("decode", { support.safetensors(header), "safetensors" }, "escaped")
    end)

    it("are not reached through too long a name, or a circle of links #posix", function()
        local long = folder(("n"):rep(300) .. ".npy")
        expect.refused("load", { long }, "too long")
        expect.refused("save", { long, named.x }, "too long")
        support.shell("ln -s", "a.npy", folder("b.npy"))
        support.shell("ln -s", "b.npy", folder("a.npy"))
        expect.refused("load", { folder("a.npy") }, "a.npy")
        expect.refused("save", { folder("a.npy"), named.x }, "a.npy")
        assert.equal("a.npy\nb.npy\n", folder.list())
    end)
end)
