local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local strided = require("spec.support.strided")
local support = require("spec.files.support")
local unpack = require("spec.support.runtime").unpack

local function peer(...)
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
    return support.shell("env PYTHONUTF8=1", python, "-BWignore", "spec/peers/files/peer.py", ...)
end

local function hex(character)
    return ("%02x"):format(character:byte())
end

-- As peer.py describes a file.
local function describe_contents(contents, metadata)
    local lines = {}
    for name, t in pairs(tn.is_tensor(contents) and { ["-"] = contents } or contents) do
        local data = t:tobytes():gsub(".", hex)
        lines[#lines + 1] = table.concat({ name, t.dtype, tostring(t.shape), data }, " ")
    end
    for key, value in pairs(metadata or {}) do
        lines[#lines + 1] = "metadata " .. key .. "=" .. value
    end
    table.sort(lines)
    return table.concat(lines, "\t")
end

local function read_by_peer(paths)
    local descriptions = {}
    for line in peer("read", unpack(paths)):gmatch("([^\n]*)\n") do
        descriptions[#descriptions + 1] = line
    end
    assert.equal(#paths, #descriptions)
    return descriptions
end

local function expect_same_reading(paths)
    for k, wanted in ipairs(read_by_peer(paths)) do
        for _, mmap in ipairs({ false, true }) do
            local ok, contents, metadata = pcall(tn.load, paths[k], { mmap = mmap })
            local found = ok and describe_contents(contents, metadata)
                or contents:match("pickled")
                or contents
            assert.equal(wanted, found, paths[k])
        end
    end
end

describe("beside NumPy and safetensors", function()
    local folder = support.folder_for_each_test()

    it("we read the sample files alike", function()
        local paths, reason = support.shared_files()
        if not paths then
            return pending(reason)
        end
        expect_same_reading(paths)
    end)

    it("we read every dtype, order and version that they write", function()
        peer("write", folder.root)
        local paths = {}
        for name in folder.list():gmatch("[^\n]+") do
            paths[#paths + 1] = folder(name)
        end
        assert.equal(14 * 2 * 4 + 4, #paths)
        assert(support.read(folder("zip64.npz")):find("PK\6\6", 1, true))
        expect_same_reading(paths)
    end)

    it("we read every spelling of a dtype that NumPy does", function()
        peer("write_spellings", folder.root)
        local paths = {}
        for name in folder.list():gmatch("[^\n]+") do
            paths[#paths + 1] = folder(name)
        end
        assert(#paths > 200, #paths)
        expect_same_reading(paths)
    end)

    it("we read the tensors that lie among other things", function()
        peer("write_mixed", folder.root)
        local in_archive = {
            text = '"<U3" (strings)',
            bytes = '"|S3" (strings)',
            dates = '"<M8[D]" (dates)',
            spans = '"<m8[ms]" (time spans)',
            long = '"<f16"',
            records = "structured",
            objects = '"|O" (pickled',
            ["meta.json"] = "file",
        }
        local in_sparse = { format = '"|S3" (strings)' }
        for name, others in pairs({
            ["csr.npz"] = in_sparse,
            ["csc.npz"] = in_sparse,
            ["coo.npz"] = in_sparse,
            ["bsr.npz"] = in_sparse,
            ["stored.npz"] = in_archive,
            ["deflated.npz"] = in_archive,
            ["scaled.safetensors"] = { scale = '"F8_E8M0"', packed = '"F4"' },
        }) do
            for _, mmap in ipairs({ false, true }) do
                local found = tn.load(folder(name), { mmap = mmap })
                expect.values(found.data:flatten(), { 1.5, 2.5, 3.5 })
                for key, member in pairs(found) do
                    assert.equal(others[key] == nil, tn.is_tensor(member), key)
                end
                for key, kind in pairs(others) do
                    expect.refused("sum", { found[key] }, key, "of type " .. kind)
                end
            end
        end
        local row = { tn.load(folder("row.npy")) }
        assert.equal(7, #row)
        expect.values(row[6], { 1.5, 2.5, 3.5 })
        expect.refused("sum", { row[7] }, "pickled")
    end)

    it("a save keeps a file's access list and attributes, and adds none", function()
        for _, listed in ipairs({ "file", "folder" }) do
            local path = folder(listed .. ".npy", "old")
            peer("grant_access", path, listed)
            local before = peer("show_access", path)
            assert.equal(listed == "file", before:find("posix_acl_access") ~= nil)
            tn.save(path, 1)
            assert.equal(before, peer("show_access", path))
        end
    end)

    it("they read what we write, bit for bit", function()
        local paths, wanted = {}, {}
        local function save(format, x, options)
            paths[#paths + 1] = folder(#paths .. "." .. format)
            tn.save(paths[#paths], x, options)
            wanted[#paths] = describe_contents(x, options.metadata)
        end
        for _, dtype in ipairs(dtypes.all) do
            local named =
                { ["0-d é"] = support.patterned(dtype, {}), empty = tn.zeros({ 0, 2 }, dtype) }
            named.broadcast = support.patterned(dtype, { 2 }):broadcast_to({ 3, 2 })
            named.odd = support.patterned("uint8", { 3 })
            for _, variant in ipairs(strided(support.patterned(dtype, { 2, 3, 2 }))) do
                named[variant.name] = variant.tensor
            end
            for _, format in ipairs(support.formats_for(dtype)) do
                if format == "npy" then
                    for _, t in pairs(named) do
                        save(format, t, {})
                    end
                else
                    save(format, named, {})
                    save(
                        format,
                        named,
                        format == "npz" and { compress = true } or { metadata = { k = '"é' } }
                    )
                end
            end
        end
        assert.same(wanted, read_by_peer(paths))
    end)

    it("an archive of more than 65,535 members is ZIP64", function()
        local members, one = {}, tn.ones({ 1 }, "int8")
        for k = 1, 65536 do
            members["m" .. k] = one
        end
        tn.save(folder("many.npz"), members)
        assert.equal("65536 None\n", peer("count_members", folder("many.npz")))
        assert(tn.load(folder("many.npz"), { mmap = true }).m65536 == one)
    end)

    it("decimals are rounded and printed as Python does", function()
        peer("write_numbers", folder.root)
        local wanted = tn.frombytes(support.read(folder("hard.bin")), "float64")
        local found = tn.load_csv(folder("hard.csv"), "float64"):flatten()
        assert.same({}, found:view("int64"):ne(wanted:view("int64")):nonzero():totable())
        for _, dtype in ipairs({ "float16", "float32", "float64" }) do
            local ours = tn.encode(tn.load(folder(dtype .. ".npy")), "csv"):gmatch("[^\n]+")
            for line in io.lines(folder(dtype .. ".csv")) do
                local printed = ours()
                assert(printed == line, dtype .. ": " .. printed .. " for " .. line)
            end
        end
    end)
end)
