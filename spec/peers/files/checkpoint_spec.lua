local tn = require("moontensor")
local expect = require("spec.support.expect")
local formats = require("moontensor.formats")
local support = require("spec.files.support")

local function tensor(dtype, shape, bytes)
    return tn.frombytes(bytes, { dtype = dtype, shape = shape })
end

local function double(bytes)
    return tensor("float64", { 1 }, bytes):get(1)
end

local function integer(digits, fits_float, fits_int64)
    return (fits_float or fits_int64 and rawget(math, "type")) and tonumber(digits) or digits
end

-- A value that `assert.same` compares to the last bit.
local function exact(value)
    if tn.is_tensor(value) then
        return { value.dtype, tostring(value.shape), value:tobytes() }
    elseif type(value) == "number" then
        return value ~= value and "nan" or { value, 1 / value, tostring(value) }
    elseif type(value) ~= "table" then
        return value
    end
    local copy = {}
    for key, item in pairs(value) do
        copy[key] = exact(item)
    end
    return copy
end

describe("of what torch.save wrote", function()
    local folder, expected

    setup(function()
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
        folder = support.folder()
        support.shell("env", python, "-BWignore", "spec/peers/files/checkpoints.py", folder.root)
        expected = assert(loadfile(folder("expected.lua")))(tensor, double, integer)
    end)

    teardown(function()
        folder.remove()
    end)

    it("we load, map and decode every value", function()
        local count = 0
        for name, make in pairs(expected) do
            local wanted = exact(make())
            for _, mmap in ipairs({ false, "r", "c" }) do
                assert.same(wanted, exact((tn.load(folder(name), { mmap = mmap }))), name)
            end
            if not name:find("json$") then
                assert.same(wanted, exact(tn.decode(support.read(folder(name)), "pt")), name)
            end
            count = count + 1
        end
        assert.equal(27, count)
        assert(support.read(folder("zip64.pt")):find("PK\6\6", 1, true))
        assert(support.read(folder("gpu.pt")):find("cuda:0", 1, true))
    end)

    it("views of one storage share memory, and keep their strides", function()
        for _, name in ipairs({ "views.pt", "views-old.pth", "deflated.pt" }) do
            for _, mmap in ipairs({ false, "c" }) do
                local views = tn.load(folder(name), { mmap = mmap })
                assert(rawequal(views.base, views.again))
                expect.values(views.turned.strides, { 4, 48, 16 })
                expect.values(views.expanded.strides, { 0, 4 })
                views.base:set(2, 3, 4, -1)
                assert.equal(-1, views.turned:get(4, 2, 3))
                assert.equal(-1, views.gapped:get(2, 2))
                assert.equal(-1, views.scalar:item())
                assert.equal(-1, views.parameters[1]:get(3, 4))
            end
        end
    end)

    it("a mapped file takes no memory for its elements, and is read-only", function()
        collectgarbage()
        collectgarbage()
        local before = tn.memory().live
        local loaded = tn.load(folder("training.pt"), { mmap = true })
        assert(tn.memory().live - before < loaded.rng[1].nbytes)
        for _, name in ipairs({ "views.pt", "views-old.pth", "deflated.pt" }) do
            local views = tn.load(folder(name), { mmap = true })
            expect.refused("fill_", { views.base, 0 }, "read-only")
            expect.refused("fill_", { views.lazy[2], 0 }, "read-only")
        end
    end)

    it("an optimizer's state is under the numbers that its groups list", function()
        local loaded = tn.load(folder("training.pt"))
        local first = loaded.optimizer.param_groups[1].params[1]
        assert.equal(0, first)
        assert.equal(loaded.model["0.weight"].size, loaded.optimizer.state[first].exp_avg.size)
    end)

    it("a state_dict has its _metadata, and saves as safetensors", function()
        local state = tn.load(folder("state.pt"))
        assert.equal(2, state._metadata["1"].version)
        tn.save(folder("state.safetensors"), tn.load(folder("state.pt")))
        assert.same(exact(state), exact(tn.load(folder("state.safetensors"))))
    end)

    it("we list the tensors by path, and load each alone", function()
        for _, name in ipairs({ "training.pt", "training-old.pth" }) do
            local entries, whole = formats.inspect(folder(name)), tn.load(folder(name))
            assert.equal(9 + 6 * 3 + 1, #entries)
            for _, entry in ipairs(entries) do
                local part, wanted = tn.load(folder(name), { names = { entry.name } }), whole
                for key in entry.name:gmatch("[^/]+") do
                    key = tonumber(key) or key
                    assert.is_nil(next(part, (next(part))))
                    part, wanted = part[key], wanted[key]
                end
                expect.same(part, wanted)
                expect.values(wanted.shape, entry.shape)
                assert.same({ wanted.dtype, wanted.nbytes }, { entry.dtype, entry.nbytes })
            end
        end
        assert.equal(9, #formats.inspect(folder("pytorch_model.bin.index.json")))
    end)

    it("a tensor of a dtype that we lack is a placeholder", function()
        local loaded = tn.load(folder("odd.pt"))
        expect.tensor(loaded.x, "float32", { 1 }, { 1 })
        assert.equal('the entry "odd" of type complex32', tostring(loaded.odd))
    end)

    it("any other object raises by name, and nothing runs", function()
        local refusals = {
            call = { '"posix.mkdir"' },
            ["function"] = { '"math.tanh"' },
            model = { "container.Sequential", "state_dict()" },
            scalar = { "multiarray.scalar", "item()" },
            array = { '"numpy.', "from_numpy" },
            sparse = { "_rebuild_sparse_tensor", "to_dense()" },
            quantized = { "_rebuild_qtensor", "dequantize()" },
            meta = { "device meta" },
            arguments = { "argparse.Namespace", "vars()" },
            circle = { "holds itself" },
        }
        for name, words in pairs(refusals) do
            for _, ending in ipairs({ ".pt", "-4.pt", "-old.pth" }) do
                expect.refused("load", { folder(name .. ending) }, words[1], words[2])
            end
        end
        assert.is_nil(os.rename(folder("ran"), folder("ran")))
        expect.refused("load", { folder("script.pt") }, "TorchScript", "state_dict()")
        expect.refused("load", { folder("pickle.bin") }, "a plain pickle")
    end)
end)
