-- Pictures and sound against other readers and writers: see media.py.
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local formats = require("moontensor.formats")
local lfs = require("lfs")
local media = require("spec.files.media")
local support = require("spec.files.support")
local tn = require("moontensor")

local PNG_SUITE = "../shared/data/pngsuite"

local function run_peers(action, folder)
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with make test-models")
    support.shell(child.quote(python), "spec/models/media.py", action, folder.root)
end

local function assert_close(actual, wanted, tolerance, path)
    assert.same(
        { wanted.dtype, tostring(wanted.shape) },
        { actual.dtype, tostring(actual.shape) },
        path
    )
    local largest = (actual:astype("float64") - wanted):abs():max()
    assert(largest <= tolerance, ("%s differs by %g"):format(path, largest))
end

-- Holds each file with that ending, and what info says of it, to the peers. Gives how many.
local function compare(folder, ending, tolerance)
    local count = 0
    for name in folder.list():gmatch("%S+") do
        local path = folder(name)
        if name:match("%w+$") == ending then
            local x, rate = tn.load(path)
            local entries, metadata = formats.inspect(path)
            assert_close(x, tn.load(path .. ".npy"), tolerance or 0, name)
            assert.equal(x.nbytes, entries[1].nbytes, name)
            assert.equal(table.concat(x.shape, " "), table.concat(entries[1].shape, " "), name)
            if rate then
                assert.equal(tn.load(path .. ".rate.npy"):item(), rate, name)
                assert.equal(rate, metadata.rate, name)
            end
            if ending == "wav" then
                assert_close(x, tn.load(path .. ".scipy.npy"), 0, name)
            elseif ending == "jpg" then
                assert_close(tn.load(path, { channels = 1 }), tn.load(path .. ".grey.npy"), 0, name)
            end
            count = count + 1
        end
    end
    return count
end

describe("files that others wrote", function()
    local folder

    setup(function()
        folder = support.folder()
        run_peers("write", folder)
    end)

    teardown(function()
        folder.remove()
    end)

    it("agree with pypng and Pillow, in every sample", function()
        assert.equal(5, compare(folder, "png"))
        assert.equal(20, compare(folder, "jpg"))
    end)

    it("agree with soundfile, and WAV with SciPy too", function()
        assert.equal(9, compare(folder, "wav"))
        assert.equal(2, compare(folder, "flac"))
        assert.equal(2, compare(folder, "ogg", 1e-4))
        assert.equal(5, compare(folder, "mp3", 1e-5))
    end)

    it("are not clipped where a lossy format overshoots", function()
        for _, name in ipairs({ "VORBIS.ogg", "OPUS.ogg", "stereo.mp3" }) do
            assert(tn.load(folder(name)):max() > 1.01, name)
        end
    end)

    it("raise if an Ogg file lacks a page, or has a second stream", function()
        local bytes, starts = support.read(folder("VORBIS.ogg")), {}
        for at in bytes:gmatch("()OggS") do
            starts[#starts + 1] = at
        end
        local gapped = bytes:sub(1, starts[3] - 1) .. bytes:sub(starts[4])
        expect.refused("decode", { gapped, "ogg" }, "page 2 is missing")
        expect.refused("decode", { bytes:sub(1, starts[#starts] - 1), "ogg" }, "cut short")
        expect.refused("decode", { bytes .. bytes, "ogg" }, "several streams")
        assert.equal(40000, #tn.decode(bytes .. media.id3(9), "ogg"))
    end)

    it("raise when cut, never change their length when damaged, and print nothing", function()
        local source = [[
            local tn, media = require("moontensor"), require("spec.files.media")
            local has_checksums = { png = true, flac = true, ogg = true }
            local read, folder = require("spec.files.support").read, %q
            local names = "interlaced-8-3.png colour.jpg cmyk-progressive.jpg restarts.jpg "
                .. "PCM_16.wav rf64.wav PCM_16.flac VORBIS.ogg OPUS.ogg stereo.mp3 constant.mp3"
            for name in names:gmatch("%%S+") do
                local bytes, format = read(folder .. name), name:match("%%w+$")
                local whole = tn.decode(bytes, format)
                for at = 700, #bytes - 200, math.floor(#bytes / 60) do
                    assert(not pcall(tn.decode, bytes:sub(1, at), format), name .. " cut at " .. at)
                    local ok, x = pcall(tn.decode, media.overwrite(bytes, at, "UUUUUUUUU"), format)
                    local cannot_tell = ok and #x == #whole and not has_checksums[format]
                    assert(not ok or x == whole or cannot_tell, name .. " damaged at " .. at)
                end
            end]]
        assert.equal("", child.output(source:format(folder(""))))
    end)
end)

describe("the peers", function()
    local folder = support.folder_for_each_test()

    it("agree on every file of PngSuite", function()
        if not lfs.attributes(PNG_SUITE) then
            return pending(PNG_SUITE .. " is absent")
        end
        support.shell("cp " .. PNG_SUITE .. "/*.png", folder.root)
        local _, count = folder.list():gsub("\n", "")
        run_peers("read", folder)
        assert(count > 0 and compare(folder, "png") == count)
    end)

    it("read what we save", function()
        local saved = {}
        local function save(name, x, tolerance, options)
            tn.save(folder(name), x, options)
            saved[name] = { x, tolerance }
        end
        for channels = 1, 4 do
            save(channels .. "-8.png", support.patterned("uint8", { 9, 11, channels }), 0)
            save(channels .. "-16.png", support.patterned("uint16", { 9, 11, channels }), 0)
        end
        local ramps = tn.range(0, 59):reshape({ 60, 1, 1 }) * tn.tensor({ 1, 2, 4 })
        ramps = ramps:astype("uint8"):broadcast_to({ 60, 35, 3 })
        save("fine.jpg", ramps, 3)
        save("coarse.jpg", ramps, 8, { quality = 70 })
        save("grey.jpg", ramps:slice(3, 3, 3), 1, { quality = 100 })
        local sound = tn.range(1, 30000):sin():reshape({ -1, 3 }):astype("float32")
        save("loud.wav", sound * 2, 0, { rate = 48000 })
        save("x.flac", sound, 2 ^ -23, { rate = 48000 })

        run_peers("read", folder)
        for name, case in pairs(saved) do
            assert_close(tn.load(folder(name .. ".npy")), case[1], case[2], name)
        end
        assert.equal(2, compare(folder, "wav") + compare(folder, "flac"))
        assert.equal(48000, tn.load(folder("loud.wav.rate.npy")):item())
    end)
end)
