-- Files that a release saved must always load. Never write them again; a release that saves a new
-- dtype or format adds files of its own.
local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local support = require("spec.files.support")

local FIXTURES = "spec/files/fixtures/"
local BY_DTYPE = FIXTURES .. "dtypes/"

-- What was saved for each dtype, built here from its bytes.
local function sample(dtype)
    return support.patterned(dtype, { 2, 3 })
end

local function is_saved(dtype, format)
    if format == "csv" then
        return not dtype:find("^complex")
    end
    return table.concat(support.formats_for(dtype), " "):find(format) ~= nil
end

local function check_every_dtype(format, load)
    for _, dtype in ipairs(dtypes.all) do
        local x = (format == "npy" or format == "csv") and sample(dtype) or { x = sample(dtype) }
        if is_saved(dtype, format) then
            assert(load(dtype) == sample(dtype), dtype .. " in " .. format)
        else
            assert(not pcall(tn.encode, x, format), dtype .. " needs a fixture in " .. format)
        end
    end
end

describe("what version 0.1 saved", function()
    for _, mmap in ipairs({ false, true }) do
        local manner = mmap and ", mapped" or ""
        it("loads every dtype from .npy" .. manner, function()
            check_every_dtype("npy", function(dtype)
                return tn.load(BY_DTYPE .. dtype .. ".npy", { mmap = mmap })
            end)
        end)

        for _, name in ipairs({ "stored.npz", "deflated.npz", "named.safetensors" }) do
            local tag = name == "deflated.npz" and " #zlib" or ""
            it("loads every dtype from " .. name .. manner .. tag, function()
                local found = tn.load(BY_DTYPE .. name, { mmap = mmap })
                check_every_dtype(name:match("%w+$"), function(dtype)
                    return found[dtype]
                end)
            end)
        end
    end

    it("loads every dtype from .csv", function()
        check_every_dtype("csv", function(dtype)
            return (tn.load_csv(BY_DTYPE .. dtype .. ".csv", dtype))
        end)
    end)

    it("loads text with other separators, and the extremes of float64", function()
        local rows = { { 0.1, -1 / 3, 2 ^ -1074 }, { math.huge, -math.huge, 0 / 0 } }
        for _, name in ipairs({ "tabs.tsv", "semicolons.csv" }) do
            local found, names = tn.load(FIXTURES .. name)
            expect.tensor(found, "float64", { 2, 3 }, rows)
            assert.same({ "a b", 'c;"d"', "-e" }, names)
        end
    end)

    it("keeps names, metadata, and tensors with no axes or no elements #zlib", function()
        local grid = tn.tensor({ { 1, -2.5, 3 }, { 0.125, 5, 6 } }, "float32")
        assert(tn.load(FIXTURES .. "grid.npy") == grid)
        assert(tn.load_csv(FIXTURES .. "grid.csv", "float32") == grid)
        assert.same({ "x", "=y", "größe" }, select(2, tn.load_csv(FIXTURES .. "grid.csv")))
        for _, name in ipairs({ "stored.npz", "deflated.npz", "named.safetensors" }) do
            local found = tn.load(FIXTURES .. name)
            assert(found.grid == grid and found.flag == tn.tensor(true), name)
            expect.tensor(found.none, "int16", { 0, 2 })
        end
        assert.same({ format = "pt" }, select(2, tn.load(FIXTURES .. "named.safetensors")))
    end)
end)
