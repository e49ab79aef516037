local tn = require("moontensor")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")

-- Linux lists a process's mappings.
local function mappings_of(path)
    return select(2, support.read("/proc/self/maps"):gsub(path:gsub("%p", "%%%0"), ""))
end

describe("a file", function()
    local folder = support.folder_for_each_test()

    describe("that is mapped", function()
        it("is read-only, private or shared as its mode says", function()
            local path = folder("bytes", "abc")
            expect.tensor(tn.mmap(path), "uint8", { 3 }, { 97, 98, 99 })
            expect.refused("set", { tn.mmap(path), 1, 0 }, "read-only")
            expect.raises(function()
                tn.mmap(path):storage({ writable = true })
            end, "read-only")
            local private = tn.mmap(path, { mode = "c" })
            private:set(1, 120)
            assert.equal("xbc", private:tobytes())
            assert.equal("abc", support.read(path))
            tn.mmap(path, { mode = "r+" }):set(2, 121)
            assert.equal("ayc", support.read(path))
            expect.tensor(tn.mmap(folder("empty", "")), "uint8", { 0 })
            expect.refused("mmap", { path, { mode = "w" } }, "mode")
        end)

        it("serves many views, and goes with the last #posix", function()
            for _, name in ipairs({ "x.safetensors", "x.npz" }) do
                tn.save(folder(name), { a = tn.eye(2), b = tn.ones({ 3 }, "int16") })
                local found = tn.load(folder(name), { mmap = true })
                assert.equal(#support.read(folder(name)), found.a:storage().size)
                found = tn.load(folder(name), { mmap = true })
                runtime.collect()
                found.a:free()
                assert.same({ 1, 3 }, { mappings_of(folder(name)), found.b:sum() })
                found.b:free()
                assert.equal(0, mappings_of(folder(name)))
            end
        end)

        it("does not pile up when a loop drops it #posix", function()
            local path = folder("bytes", "abc")
            for _ = 1, 3000 do
                tn.mmap(path)
            end
            assert(mappings_of(path) < 1500)
        end)

        it("loads by copying what is unaligned, swapped or compressed #zlib", function()
            tn.save(folder("packed.npz"), { a = tn.tensor({ 258 }, "uint16") }, { compress = true })
            for _, path in ipairs({
                folder("odd.npy", support.npy("'<u2'", "(1,)", "\2\1", 127)),
                folder("big.npy", support.npy("'>u2'", "(1,)", "\1\2")),
                folder("packed.npz"),
            }) do
                local found = tn.load(path, { mmap = true })
                found = tn.is_tensor(found) and found or found.a
                expect.tensor(found, "uint16", { 1 }, { 258 })
                assert.is_false(found.is_writable)
                expect.refused("load", { path, { mmap = "r+" } }, 'map it with "r" or "c"')
            end
        end)

        it("takes no write that would spoil its checksum", function()
            tn.save(folder("x.npz"), { a = tn.zeros(3) })
            expect.refused("load", { folder("x.npz"), { mmap = "r+" } }, "checksum")
            tn.load(folder("x.npz"), { mmap = "c" }).a:fill_(1)
            expect.values(tn.load(folder("x.npz")).a, { 0, 0, 0 })
        end)

        it("may be 5 GB, with a flat heap and no tensor memory", function()
            local path = folder("huge.npy", support.npy("'|u1'", "(5000000000,)", ""))
            local file = assert(io.open(path, "r+b"))
            assert(file:seek("set", 128 + 5e9 - 1) and file:write("\42") and file:close())
            tn.load(path, { mmap = true }):free()
            runtime.collect()
            local heap, live = collectgarbage("count"), tn.memory().live
            local huge = tn.load(path, { mmap = true })
            assert.same({ 0, 42 }, { huge:get(1), huge:get(5e9) })
            assert(collectgarbage("count") - heap < 200 and tn.memory().live - live < 10000)
            huge:free()
        end)

        it("stays valid when it is saved over, even with itself", function()
            local path = folder("x.npy")
            tn.save(path, tn.arange(10000))
            local old = tn.load(path, { mmap = true })
            tn.save(path, old:slice(1, 2, 3))
            assert.equal(9999, old:get(-1))
            expect.values(tn.load(path), { 1, 2 })
        end)
    end)

    it("that is missing, a folder or a pipe says so", function()
        local faults = {
            ["absent/x.npy"] = "no such file or folder",
            ["folder.npy"] = "it is a folder",
        }
        assert(require("lfs").mkdir(folder("folder.npy")))
        if not runtime.is_windows then
            support.shell("mkfifo", folder("pipe.npy"))
            faults["pipe.npy"] = "not a regular file"
        end
        for name, fault in pairs(faults) do
            for _, reader in ipairs({ "load", "load_csv", "mmap" }) do
                expect.refused(reader, { folder(name) }, name, fault)
            end
            expect.refused("save", { folder(name), 1 }, name, fault)
        end
        expect.refused("save", { folder("x.npy\0.npy"), 1 }, "zero byte")
        expect.refused("load", { 5 }, "path must be a string")
    end)
end)
