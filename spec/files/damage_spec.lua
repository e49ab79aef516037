local tn = require("moontensor")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")

local MEMORY_CAP = 4 * 2 ^ 20
local FIXTURES = { "grid.npy", "stored.npz", "deflated.npz", "named.safetensors" }

local function fixture(name)
    return support.read("spec/files/fixtures/" .. name)
end

local function patched(bytes, offset, patch)
    return bytes:sub(1, offset) .. patch .. bytes:sub(offset + #patch + 1)
end

describe("a damaged file", function()
    local folder, limit
    setup(function()
        runtime.collect()
        folder, limit = support.folder(), tn.memory().limit
        tn.configure({ memory_limit = tn.memory().live + MEMORY_CAP })
    end)
    teardown(function()
        tn.configure({ memory_limit = limit or math.huge })
        folder.remove()
    end)

    -- The file grows a byte at a time, which is much quicker than writing it anew.
    local function check_every_length(name, bytes)
        local file = assert(io.open(folder(name), "wb"))
        local fault = name:find("json$") and "JSON is not valid" or "cut short"
        for length = 0, #bytes - (name:find("json$") and #bytes:match("%s*$") or 0) - 1 do
            local ok, message = pcall(tn.load, folder(name), { mmap = length % 2 == 1 })
            local is_named = not ok and message:find(name, 1, true)
            if not (is_named and (message:find(fault) or message:find("pickled"))) then
                error(("%s cut to %d bytes gave: %s"):format(name, length, tostring(message)))
            end
            assert(file:write(bytes:sub(length + 1, length + 1)) and file:flush())
        end
        file:close()
    end

    it("of ours is refused when cut short at any length", function()
        for _, name in ipairs(FIXTURES) do
            check_every_length(name, fixture(name))
        end
    end)

    -- Every length of every sample takes a while, so CI does it once, under the sanitizers.
    it("of other programs is refused when cut short at any length #posix", function()
        local paths, reason = support.shared_files()
        if not paths then
            return pending(reason)
        end
        local is_thorough = os.getenv("MOONTENSOR_TEST_EVERY_SAMPLE") and not runtime.is_luajit
        for _, path in ipairs(paths) do
            local bytes = support.read(path)
            if #bytes < 600 or is_thorough then
                check_every_length(path:match("[^/]*$"), bytes)
            end
        end
    end)

    it("with any one byte changed loads, or names the file and no lack of memory", function()
        for _, name in ipairs(FIXTURES) do
            local bytes = fixture(name)
            for offset = 0, #bytes - 1 do
                local patch = ({ "\255", "9", "\0" })[offset % 3 + 1]
                local ok, found =
                    pcall(tn.decode, patched(bytes, offset, patch), name:match("%a+$"))
                if not ok then
                    local is_ours = not (
                        found:find("memory")
                        or found:find("attempt to")
                        or found:find("bad argument")
                    )
                    assert(is_ours, found)
                elseif name:find("npz$") then
                    assert(found.grid == tn.load("spec/files/fixtures/grid.npy"), offset)
                end
            end
        end
    end)

    local function refused(name, bytes, ...)
        expect.refused("load", { folder(name, bytes) }, name, ...)
        expect.refused("load", { folder(name), { mmap = true } }, name, ...)
    end

    it("in .npy is refused when its header lies", function()
        local data = ("\0"):rep(16)
        refused(
            "x.npy",
            support.npy("'<f8'", "(1000000000000,)", data),
            "cut short",
            "8000000000000"
        )
        refused("x.npy", support.npy("'<f8'", "(1,)", data), "left over")
        refused("x.npy", support.npy("'<f8'", "(4294967296, 4294967296)", data), "too large")
        refused("x.npy", support.npy("'<f8'", "(0, 18446744073709551616)", ""), "too large")
        refused("x.npy", support.npy("'<f8'", "(-2,)", data), "shape")
        refused("x.npy", support.npy("'<f8'", "(" .. ("1,"):rep(33) .. ")", data, 256), "33 axes")
        refused("x.npy", "\147NUMPY\2\0\255\255\255\255{}", "header claims")
        refused("x.npy", "\147NUMPY\4\0\0\0\0\0", "version 4.0")
        refused("x.npy", fixture("stored.npz"), ".npz")
    end)

    it("in .safetensors is refused when its header lies", function()
        local function file(...)
            local fields = {}
            for k, record in ipairs({ ... }) do
                local text = '"t%d":{"dtype":"%s","shape":[%s],"data_offsets":[%s]}'
                fields[k] = text:format(k, runtime.unpack(record))
            end
            return support.safetensors("{" .. table.concat(fields, ",") .. "}", "12345678")
        end
        local name = "x.safetensors"
        refused(name, file({ "U8", "1e12", "0,1e12" }), '"t1"', "cut short")
        refused(name, file({ "U8", "1e12", "0,8" }), '"t1"', "needs 1000000000000 bytes")
        refused(name, file({ "U8", "8", "0,8" }, { "U8", "4", "4,8" }), '"t2"', "overlaps")
        refused(name, file({ "U8", "4", "4,8" }), "gap")
        refused(name, file({ "U8", "4", "0,4" }), "left over")
        refused(name, file({ "U8", "8", "-8,0" }), "data_offsets")
        refused(name, file({ "U8", "-8", "0,8" }), "length")
        refused(name, file({ "U8", "1e999", "0,8" }), "too large")
        refused(name, file({ "F4", "16", "8,0" }), "data_offsets")
        refused(name, file({ "F4", "32", "0,16" }), "cut short")
        refused(name, support.safetensors('{"a":{"shape":[],"data_offsets":[0,0]}}'), "no dtype")
        refused(name, ("\255"):rep(8) .. "{}", "header claims")
        refused(name, support.safetensors('{"a":' .. ("["):rep(100000)), "nested")
        refused(name, support.safetensors('{"a":1,"a":2}'), "twice")
        refused(name, support.safetensors('{"a":[1,]}'), "JSON")
        refused(name, "version https://example.org/spec/v1\n", "Git LFS")
    end)

    it("in .npz is refused when its directory lies #zlib", function()
        local zeros = { a = tn.zeros({ 10000 }) }
        local stored, deflated =
            tn.encode(zeros, "npz"), tn.encode(zeros, "npz", { compress = true })
        local function with_field(bytes, offset, value)
            local record = bytes:find("PK\1\2", 1, true) - 1
            return patched(bytes, record + offset, support.little_endian(value, 4))
        end
        refused("x.npz", with_field(deflated, 24, 4e9), "a.npy", "declares 4000000000 bytes")
        refused("x.npz", with_field(deflated, 24, 80000), "cut short")
        refused("x.npz", with_field(deflated, 20, 100), "cut short")
        refused("x.npz", with_field(deflated, 20, 1e6), "overlap")
        refused("x.npz", with_field(deflated, 16, 1), "checksum")
        refused("x.npz", with_field(stored, 42, 7), "not at offset 7")
        refused("x.npz", with_field(stored, 42, 4e9), "cut short")
        refused("x.npz", with_field(stored, 8, 1), "encrypted")
        refused("x.npz", with_field(stored, 10, 12), "method 12")
        refused("x.npz", patched(stored, #stored - 12, "\2"), "2 members")
        expect.refused("decode", { patched(stored, 1000, "\1"), "npz" }, "checksum")
        expect.refused("decode", { stored:gsub("<f8", "<M8"), "npz" }, "checksum")
    end)
end)
