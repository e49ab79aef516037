local child = require("spec.support.child")
local expect = require("spec.support.expect")
local info = require("moontensor.repl.info")
local media = require("spec.files.media")
local support = require("spec.files.support")
local tn = require("moontensor")

local RATE = { rate = 8000 }
local PCM, SAMPLES = "\0\128\0\64\255\255", { { -1 }, { 0.5 }, { -2 ^ -15 } }
local FRAME = media.mp3_frame()

local function refused(bytes, ...)
    expect.refused("decode", { bytes, "wav" }, ...)
end

local function length_of(bytes)
    return #tn.decode(bytes, "mp3")
end

describe("sound #codecs", function()
    local folder = support.folder_for_each_test()

    it("keeps every float through WAV, unclipped, from any strides", function()
        local x = tn.tensor({ { 0.1, -3, 1e-30 }, { 2, math.huge, 0 / 0 } }, "float32").T
        tn.save(folder("x.wav"), x, { rate = 44100 })
        local samples, rate = tn.load(folder("x.wav"))
        expect.same(samples, x)
        assert.equal("44100", tostring(rate))
        expect.tensor(
            tn.decode(tn.encode({ 0.5 }, "wav", RATE), "wav"),
            "float32",
            { 1, 1 },
            { { 0.5 } }
        )
        expect.tensor(tn.decode(tn.zeros({ 0, 2 }):encode("wav", RATE), "wav"), "float32", { 0, 2 })
    end)

    it(
        "keeps 24 bits through FLAC, which raises beyond full scale and leaves the old file",
        function()
            local step = 2 ^ -23
            tn.save(folder("x.flac"), { -1, 1, 1 - 2 * step, 1.4 * step, -1.6 * step }, RATE)
            for _, value in ipairs({ 1.001, -2, 0 / 0 }) do
                expect.refused("save", { folder("x.flac"), { 0, value }, RATE }, "from -1 to 1")
            end
            local wanted = { -1, 1 - step, 1 - 2 * step, step, -2 * step }
            expect.values(tn.load(folder("x.flac")):squeeze(2), wanted, 0)
            assert.equal("x.flac\n", folder.list())
            assert.truthy(info(folder("x.flac")):find("%(5, 1%) +float32.*rate = 8000"))
        end
    )

    it("is all the rest of a WAV whose recorder never wrote the length", function()
        for length, whole_length in pairs({
            [0] = 36,
            [0x7FFFF000] = 0x7FFFF024,
            [0x7FFFFFFF] = 0,
            [0x80000000] = 0x80000024,
            [0xFFFFFFFF] = 0xFFFFFFFF,
        }) do
            expect.values(tn.decode(media.wav(PCM .. "\1", length, whole_length), "wav"), SAMPLES)
        end
        expect.values(tn.decode(media.wav(PCM, 0), "wav"), SAMPLES)
    end)

    it("ends where a finished WAV says", function()
        expect.values(tn.decode(media.wav(PCM) .. media.id3(20), "wav"), SAMPLES)
        expect.values(tn.decode(media.id3(20) .. media.wav(PCM), "flac"), SAMPLES)
        assert.equal(0, length_of(media.wav("LIST\0\0\0\0", 0)))
    end)

    it("gains no block from an odd length of GSM, which has 320 frames in 65 bytes", function()
        local function gsm(blocks)
            local pack = require("moontensor.formats.binary").pack
            local format = pack(4, 20, 2, 0x31, 2, 1, 4, 8000, 4, 1625, 2, 65, 2, 0, 2, 2, 2, 320)
            local data = pack(4, 65 * blocks) .. ("U"):rep(65 * blocks) .. ("\0"):rep(blocks % 2)
            local body = "WAVEfmt " .. format .. "data" .. data
            return tn.decode("RIFF" .. pack(4, #body) .. body, "wav")
        end
        expect.same(gsm(3), gsm(4):slice(1, 1, 960))
    end)

    it("is counted if a FLAC has no length, or an unlikely one", function()
        local silence = tn.zeros(1e5):encode("flac", RATE)
        assert.equal(1e5, length_of(silence))
        assert.equal(1e5, length_of(media.overwrite(silence, 23, "\0\0\0\0")))
        refused(media.overwrite(silence, 23, "\255\255\255\255"), "100000 of its 4294967295")
    end)

    it("raises when it is cut anywhere", function()
        local flac = tn.range(-20, 20):div(20):encode("flac", RATE)
        local mp3 = media.mp3_summary(2, 0, 0) .. FRAME:rep(2)
        for _, bytes in ipairs({ media.wav(PCM), flac, mp3 }) do
            for size = 0, #bytes - 1 do
                refused(bytes:sub(1, size))
            end
        end
        refused(FRAME:rep(9):sub(1, -2), "cut short")
    end)

    it("has an MP3's exact length, at a varying bit rate and among tags", function()
        local frames = media.mp3_frame(8) .. FRAME:rep(9)
        local tag = "TAG" .. (" "):rep(125)
        assert.equal(5760, length_of(frames))
        assert.equal(5760, length_of(media.id3(9) .. "\0\0\0" .. frames .. "APETAGEX" .. tag))
        assert.equal(11520, length_of(frames .. tag .. media.id3(9) .. frames))
        assert.equal(5760, length_of(media.wav(frames, nil, nil, 0x55)))
        assert.equal(5760 - 576 - 1000, length_of(media.mp3_summary(10, 576, 1000) .. frames))
        refused(frames .. "gap" .. frames, "damaged", "offset 1224")
        refused("\0\0" .. FRAME:rep(2) .. "gap" .. frames, "damaged", "offset 149")
        refused(media.mp3_summary(11, 576, 1000) .. "gap" .. frames, "damaged")
        assert.equal(5760, length_of("the end of a frame" .. frames))
        refused(frames .. media.overwrite(FRAME, 4, "\0"), "rate or channels")
    end)
end)

describe("sound, before any library sees it,", function()
    local folder = support.folder_for_each_test()

    it("has its shape and options checked", function()
        local x = tn.zeros({ 2, 2000 })
        expect.refused("encode", { x[1], "wav" }, "the option rate")
        expect.refused("encode", { x[1], "wav", { rate = 0 } }, "rate from 1")
        expect.refused("encode", { x[1], "flac", { rate = 1e6 } }, "655350")
        expect.refused("encode", { x[1], "flac", { rate = 96001 } }, "multiple of 10", "96001")
        expect.refused("encode", { x, "wav", RATE }, "(2, 2000)", "frames first")
        expect.refused("encode", { tn.zeros({ 99, 9 }), "flac", RATE }, "8 channels")
        expect.refused("encode", { tn.zeros(0), "flac", RATE }, "one frame")
        expect.refused("encode", { x[1]:astype("int16"), "wav", RATE }, "x / 32768")
        expect.refused("save", { folder("x.wav"), tn.zeros(1):broadcast_to(2 ^ 30), RATE }, "4 GiB")
        expect.refused("save", { folder("x.mp3"), x[1], RATE }, "not saved", ".flac")
        expect.refused("decode", { media.wav(PCM), "wav", { channels = 1 } }, "does not apply")
        refused("\0\0\0 ftypM4A ", "M4A")
        refused("plain text", "does not begin like")
    end)

    it("is described by info, if it is an MP3", function()
        assert.truthy(info(folder("x.mp3", FRAME:rep(5))):find("%(2880, 1%) +float32.*rate = 8000"))
    end)

    it("names the package that it needs #posix", function()
        local source = [[
            local tn = require("moontensor")
            print(pcall(tn.decode, tn.encode({ 1 }, "wav", { rate = 1 }), "wav"))
            print(pcall(tn.decode, require("spec.files.media").mp3_frame():rep(5), "mp3"))]]
        local output =
            child.output(source, { MOONTENSOR_SNDFILE = "none", MOONTENSOR_MPG123 = "none" })
        assert.truthy(output:find("install libsndfile1\n.*install libmpg123%-0\n"), output)
    end)
end)
