-- Files of several members: those that are no tensors, and loading only some.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local formats = require("moontensor.formats")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")

local NUMBERS = support.npy("'<i2'", "(2,)", "\1\0\2\0")
local STRINGS = support.npy("'|S3'", "()", "csr")
local ARCHIVE = support.zip(
    "a.npy",
    NUMBERS,
    "format.npy",
    STRINGS,
    "objects.npy",
    support.npy("'|O'", "(1,)", "\128\4N."),
    "meta.json",
    "{}",
    "bare",
    NUMBERS
)
local SCALED = support.safetensors(
    '{"a":{"dtype":"I16","shape":[2],"data_offsets":[0,4]},'
        .. '"scale":{"dtype":"F8_E8M0","shape":[3],"data_offsets":[4,7]},'
        .. '"packed":{"dtype":"F4","shape":[2],"data_offsets":[7,8]}}',
    "\1\0\2\0abcd"
)

local function keys_of(found)
    local keys = {}
    for key in pairs(found) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return table.concat(keys, " ")
end

describe("a file of several members", function()
    local folder = support.folder_for_each_test()

    local function index()
        folder("1.safetensors", SCALED)
        local map = '"a": "1.safetensors", "scale": "1.safetensors", "b": "2.safetensors"'
        return folder("m.index.json", '{"weight_map": {' .. map .. "}}")
    end

    it("loads its tensors, whatever else it holds", function()
        tn.save(folder("2.safetensors"), { b = 1 })
        for path, others in pairs({
            [folder("m.npz", ARCHIVE)] = { format = "|S3", objects = "|O", ["meta.json"] = "file" },
            [folder("m.safetensors", SCALED)] = { scale = "F8_E8M0", packed = "F4" },
            [index()] = { scale = "F8_E8M0" },
        }) do
            for _, mmap in ipairs({ false, true }) do
                local found, listed = tn.load(path, { mmap = mmap }), {}
                expect.tensor(found.a, "int16", { 2 }, { 1, 2 })
                for _, entry in ipairs(formats.inspect(path)) do
                    listed[entry.name] = entry.dtype
                    assert.equal(others[entry.name] == nil, tn.is_tensor(found[entry.name]))
                end
                assert.equal(keys_of(found), keys_of(listed))
                for name, kind in pairs(others) do
                    assert.matches(kind, listed[name], 1, true)
                    expect.refused("sum", { found[name] }, '"' .. name .. '"', kind)
                end
            end
        end
    end)

    it("has for each other member an entry that names its type when it is used", function()
        local found = tn.decode(SCALED, "safetensors")
        assert.equal('the entry "scale" of type "F8_E8M0"', tostring(found.scale))
        local uses = [[return x.shape; return x:sum(); return x[1]; x[1] = 0; return #x; return -x
            return x * 2; return 2 * x; return t * x; return x + t; return x .. ""; return x()
            return x < x; return t[x]; t[1] = x; t:copy_(x); return t:matmul(x); return t:sum(x)
            return tn.tensor(x); return tn.tensor({ x }); return tn.concat({ t, x })
            return tn.median(x); return tn.from_dlpack(x); return tn.einsum("i", x)
            return tn.plot.line(x); return tn.describe(x); return tn.linalg.inv(x)
            return tn.fuse(function(y) return y + 1 end)(x); return tn.encode(x, "npy")
            return tn.encode(x, "csv"); return tn.encode(x, "npz")]]
        for source in uses:gmatch("[^;\n]+") do
            local chunk = runtime.compile("local tn, t, x = ... " .. source)
            local ok, message = pcall(chunk, tn, tn.ones(3), found.scale)
            assert(not ok and message:find("F8_E8M0", 1, true), source .. ": " .. tostring(message))
        end
    end)

    it("is not saved again without them", function()
        local found = tn.load(folder("m.safetensors", SCALED))
        found.packed = nil
        expect.refused("save", { folder("m.safetensors"), found }, '"scale"', "F8_E8M0")
        expect.refused("save", { folder("m.npz"), found }, '"scale"', "F8_E8M0")
        assert.equal(SCALED, support.read(folder("m.safetensors")))
        assert.equal("m.safetensors\n", folder.list())
    end)

    it("gives only the members that are named, and reads no others", function()
        local damaged = ARCHIVE:gsub("csr", "csc")
        expect.refused("decode", { damaged, "npz" }, "checksum")
        assert.equal("a bare", keys_of(tn.decode(damaged, "npz", { names = { "bare", "a" } })))
        local paths = { folder("m.npz", damaged), folder("m.safetensors", SCALED), index() }
        for _, path in ipairs(paths) do
            local found = tn.load(path, { names = { "a" } })
            assert.equal("a", keys_of(found))
            expect.values(found.a, { 1, 2 })
            assert.same({}, tn.load(path, { names = {} }))
            expect.refused("load", { path, { names = { "a", "c" } } }, 'nothing named "c"')
            expect.refused("load", { path, { names = "a" } }, "names must be a sequence")
            expect.refused("load", { path, { names = { 1 } } }, "names must be a string")
        end
        expect.refused("load", { folder("a.csv", "1\n"), { names = { "a" } } }, "does not apply")
    end)
end)

describe("an .npy file", function()
    local folder = support.folder_for_each_test()

    it("gives a result for each of its arrays", function()
        local path = folder("x.npy", NUMBERS .. STRINGS .. tn.encode(tn.eye(2), "npy"))
        for _, mmap in ipairs({ false, true }) do
            local results = { tn.load(path, { mmap = mmap }) }
            assert.equal(3, #results)
            expect.tensor(results[1], "int16", { 2 }, { 1, 2 })
            expect.refused("sum", { results[2] }, '"2"', "strings")
            expect.same(results[3], tn.eye(2))
        end
        local third, first = tn.load(path, { names = { "3", "1" } })
        assert.same({ "float64", "int16" }, { third.dtype, first.dtype })
        assert.same(
            { name = "3", shape = { 2, 2 }, dtype = "float64", nbytes = 32 },
            formats.inspect(path)[3]
        )
    end)

    it("is refused if a later array is damaged", function()
        expect.refused("decode", { NUMBERS .. NUMBERS:sub(1, -2), "npy" }, "array 2", "cut short")
        expect.refused("decode", { NUMBERS .. NUMBERS .. "\0", "npy" }, "array 2", "left over")
    end)

    it("may hold more arrays than Lua can return, to be chosen by name", function()
        assert.equal(7900, select("#", tn.load(folder("x.npy", NUMBERS:rep(7900)))))
        local more = NUMBERS:rep(7900) .. tn.encode(7, "npy")
        expect.refused("decode", { more, "npy" }, "7901 arrays", "names")
        assert.equal(7, tn.decode(more, "npy", { names = { "7901" } }):item())
    end)

    it("may spell its dtype by a letter or a name", function()
        for descr, case in pairs({
            ["'<f'"] = { "float32", "\0\0\192\63", 1.5 },
            ["'>f'"] = { "float32", "\63\192\0\0", 1.5 },
            ["'float32'"] = { "float32", "\0\0\192\63", 1.5 },
            ["u'=e'"] = { "float16", "\0\62", 1.5 },
            ["'|?'"] = { "bool", "\1", true },
            ["'b'"] = { "int8", "\255", -1 },
            ["'b1'"] = { "bool", "\1", true },
            ["'>H'"] = { "uint16", "\1\2", 258 },
        }) do
            local found = tn.decode(support.npy(descr, "(1,)", case[2]), "npy")
            expect.tensor(found, case[1], { 1 }, { case[3] })
        end
    end)
end)
