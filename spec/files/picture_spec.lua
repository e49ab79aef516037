local child = require("spec.support.child")
local expect = require("spec.support.expect")
local info = require("moontensor.repl.info")
local media = require("spec.files.media")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")
local tn = require("moontensor")

local SIX = { "\1\2\3", "\4\5\6" }

local function grey_png(chunks)
    return media.png(2, 3, 8, 0, SIX, chunks)
end

local function refused(bytes, ...)
    expect.refused("decode", { bytes, "png" }, ...)
end

describe("pictures #codecs", function()
    local folder = support.folder_for_each_test()

    it("keep every sample through PNG, from any strides", function()
        for _, dtype in ipairs({ "uint8", "uint16" }) do
            for channels = 1, 4 do
                local x = support.patterned(dtype, { channels, 5, 7 }):permute_dims({ 2, 3, 1 })
                tn.save(folder("x.PNG"), x)
                expect.same(tn.load(folder("x.PNG")), x)
                assert.equal(support.read(folder("x.PNG")), x:encode("png"))
            end
        end
        local plane = support.patterned("uint8", { 3, 2 })
        expect.same(tn.decode(plane:encode("png"), "png"), plane:expand_dims(3))
        local exclusive = tn.ones({ 3, 2, 1 }, { dtype = "uint8", exclusive = true })
        assert.equal(6, tn.decode(exclusive:encode("png"), "png"):sum())
    end)

    it("expand a palette, transparency and few bits, and ignore gamma", function()
        local chunks = media.png_chunk("gAMA", "\0\0\39\16")
            .. media.png_chunk("PLTE", "\10\20\30\40\50\60")
            .. media.png_chunk("tRNS", "\7")
        local x = tn.decode(media.png(1, 2, 1, 3, { "\64" }, chunks), "png")
        expect.tensor(x, "uint8", { 1, 2, 4 }, { { { 10, 20, 30, 7 }, { 40, 50, 60, 255 } } })
        expect.values(
            tn.decode(media.png(1, 4, 2, 0, { "\27" }), "png"):flatten(),
            { 0, 85, 170, 255 }
        )
    end)

    it("convert to 1, 3 or 4 channels", function()
        local function converted(pixel, dtype, channels)
            local bytes = tn.tensor({ { pixel } }, dtype):encode("png")
            return tn.decode(bytes, "png", { channels = channels }):flatten()
        end
        expect.values(converted({ 9 }, "uint8", 3), { 9, 9, 9 })
        expect.values(converted({ 9, 5 }, "uint8", 1), { 9 })
        expect.values(converted({ 9, 5 }, "uint8", 4), { 9, 9, 9, 5 })
        expect.values(converted({ 1, 2, 3, 4 }, "uint8", 3), { 1, 2, 3 })
        expect.values(converted({ 1, 2, 3 }, "uint8", 4), { 1, 2, 3, 255 })
        expect.values(converted({ 1, 2, 300 }, "uint16", 4), { 1, 2, 300, 65535 })
        expect.values(converted({ 200, 100, 50 }, "uint8", 1), { 124 }) -- 59.8 + 58.7 + 5.7
        expect.values(converted({ 65535, 65535, 65535 }, "uint16", 1), { 65535 })
    end)

    it("are turned as EXIF says, in either byte order", function()
        local upright = {
            { { 1, 2, 3 }, { 4, 5, 6 } },
            { { 3, 2, 1 }, { 6, 5, 4 } },
            { { 6, 5, 4 }, { 3, 2, 1 } },
            { { 4, 5, 6 }, { 1, 2, 3 } },
            { { 1, 4 }, { 2, 5 }, { 3, 6 } },
            { { 4, 1 }, { 5, 2 }, { 6, 3 } },
            { { 6, 3 }, { 5, 2 }, { 4, 1 } },
            { { 3, 6 }, { 2, 5 }, { 1, 4 } },
        }
        for orientation = 0, 9 do
            local exif = media.exif(orientation, orientation % 2 == 0)
            local x = tn.decode(grey_png(media.png_chunk("eXIf", exif)), "png")
            expect.values(x:squeeze(3), upright[orientation] or upright[1])
            assert.is_true(x.is_contiguous)
        end
        local cut = media.png_chunk("eXIf", media.exif(6):sub(1, 30))
        expect.values(tn.decode(grey_png(cut), "png"):squeeze(3), upright[1])
    end)

    it("go by their first bytes, whatever their names", function()
        assert.equal(21, tn.load(folder("x.jpg", grey_png())):sum())
        expect.same(tn.load(folder("x.png", media.jpeg(9, 3))), tn.full({ 9, 3, 1 }, 128, "uint8"))
        refused("RIFF\0\0\0\0WEBPVP8 ", "PNG or JPEG, but like WebP")
        refused("II*\0", "but like TIFF")
        refused("MM\0*", "but like TIFF")
        refused("", "empty")
    end)

    it("lose less through JPEG at a higher quality", function()
        local x = support.patterned("uint8", { 16, 24, 3 })
        local function loss(quality)
            return (tn.decode(x:encode("jpg", { quality = quality }), "jpeg") / 1 - x):abs():mean()
        end
        assert(loss(100) < 1 and loss(100) < loss(nil) and loss(nil) < loss(30))
    end)

    it("load despite what cameras and editors add", function()
        local plain, segment = media.jpeg(9, 9), media.jpeg_segment
        for _, bytes in ipairs({
            plain .. "a video\255\216\255",
            plain:sub(1, -3) .. ("\0"):rep(40) .. "\255\217",
            media.jpeg(9, 9, segment(0xE1, media.jpeg(2, 2))),
            media.jpeg(9, 9, segment(0xFE, "a comment") .. "stray\255\0"),
            media.jpeg(9, 9, segment(0xE0, "JFIF\0\2\1\0\0\1\0\1\0\0")),
            media.overwrite(plain, #plain - 4, "\0"),
        }) do
            expect.same(tn.decode(bytes, "jpg"), tn.full({ 9, 9, 1 }, 128, "uint8"))
        end
        assert.equal(21, tn.decode(grey_png() .. "more", "png"):sum())
    end)

    it("raise when they are cut anywhere, or a PNG has any byte changed", function()
        local png = grey_png(media.png_chunk("tRNS", "\0\1"))
        local odd_jpeg = media.jpeg(9, 9, media.jpeg_segment(0xFE, "") .. "stray")
        for _, bytes in ipairs({ png, odd_jpeg }) do
            for size = 8, #bytes - 1 do
                refused(bytes:sub(1, size), "cut short")
            end
        end
        for at = 1, #png do
            refused(media.overwrite(png, at, string.char((png:byte(at) + 1) % 256)))
        end
        refused(media.png(3, 3, 8, 0, SIX), "damaged")
        refused(media.jpeg(17, 17), "damaged")
        refused(media.jpeg(9, 9):sub(1, -3) .. ("\1"):rep(40) .. "\255\217", "damaged")
    end)

    it("count against the memory limit, with a progressive JPEG's coefficients", function()
        local baseline = tn.zeros({ 1000, 1000 }, "uint8"):encode("jpg")
        collectgarbage()
        local before = tn.configure({ memory_limit = tn.memory().live + 2e6 })
        finally(function()
            tn.configure(before)
        end)
        refused((baseline:gsub("\255\192", "\255\194", 1)), "not enough memory")
        refused(media.png(1000, 1000, 8, 2, { ("\0"):rep(3000) }), "not enough memory")
        assert.equal(0, tn.decode(baseline, "jpg"):max())
    end)

    it("must be integers to be saved, by a conversion that the error shows", function()
        tn.save(folder("x.png"), tn.ones({ 2, 2 }, "uint8"))
        local ones = { float32 = 255, bool = 255, int64 = 1, int8 = 1, uint16 = 0 }
        for dtype, wanted in pairs(ones) do
            local x = tn.ones({ 2, 2 }, dtype)
            local _, message = pcall(tn.save, folder("x.png"), x, { format = "jpg" })
            local convert = runtime.compile("local x = ... return " .. message:match("with (.*)$"))
            assert.equal(wanted, tn.decode(convert(x):encode("jpg"), "jpg"):max())
        end
        assert.equal(4, tn.load(folder("x.png")):sum())
        assert.equal("x.png\n", folder.list())
    end)
end)

describe("a picture, before any library sees it,", function()
    local folder = support.folder_for_each_test()

    it("is refused past max_pixels, or if its bytes cannot hold it", function()
        local vast = media.png(2 ^ 14 + 1, 2 ^ 14, 8, 0, SIX)
        refused(vast, "16385 rows of 16384 pixels", "268435456", "max_pixels")
        refused(media.jpeg(65000, 65000), "max_pixels")
        expect.refused("decode", { vast, "png", { max_pixels = math.huge } }, "cut short")
        expect.refused("decode", { grey_png(), "png", { max_pixels = 5 } }, "max_pixels")
    end)

    it("has its shape and options checked", function()
        local x = tn.zeros({ 2, 2, 4 }, "uint8")
        expect.refused("decode", { grey_png(), "png", { channels = 2 } }, "1, 3 or 4")
        expect.refused("decode", { grey_png(), "png", { max_pixels = 0 / 0 } }, "at least 1")
        expect.refused("load", { folder("x.png", grey_png()), { mmap = true } }, "leave out mmap")
        expect.refused("encode", { x, "jpg" }, "no alpha", "x:slice(3, 1, 3)")
        expect.refused("encode", { x, "png", { quality = 50 } }, "quality does not apply")
        expect.refused("encode", { x[1], "jpg", { quality = 0 } }, "from 1 to 100")
        expect.refused("encode", { tn.zeros({ 3, 8, 8 }, "uint8"), "png" }, "channels last")
        expect.refused("encode", { tn.zeros({ 0, 8 }, "uint8"), "png" }, "(0, 8)")
        expect.refused("encode", { tn.zeros({ 1, 65501 }, "uint8"), "jpg" }, "65500")
    end)

    it("is described by info", function()
        local png = media.png(2, 3, 16, 2, {}, media.png_chunk("tRNS", ("\0"):rep(6)))
        assert.truthy(info(folder("x.png", png)):find("%(2, 3, 4%) +uint16"))
        local jpeg = media.jpeg(300, 400, media.jpeg_segment(0xE1, "Exif\0\0" .. media.exif(6)))
        assert.truthy(info(folder("x.jpg", jpeg)):find("%(400, 300, 1%) +uint8"))
    end)

    it("names the package that it needs #posix", function()
        local source = [[
            local tn, media = require("moontensor"), require("spec.files.media")
            print(pcall(tn.decode, media.png(1, 1, 8, 0, { "a" }), "png"))
            print(pcall(tn.encode, tn.ones({ 1, 1 }, "uint8"), "jpg"))]]
        local output =
            child.output(source, { MOONTENSOR_PNG = "none", MOONTENSOR_TURBOJPEG = "none" })
        assert.truthy(output:find("install libpng16%-16\n.*install libturbojpeg0\n"), output)
    end)
end)

describe("a file whose ending is none of ours", function()
    it("is told that its format is not supported, or which option loads it", function()
        for _, ending in ipairs({ "gif", "WEBP", "bmp", "tiff" }) do
            expect.refused("load", { "x." .. ending }, ending, "not supported; PNG and JPEG")
        end
        expect.refused("save", { "x.gif", tn.zeros({ 1, 1 }, "uint8") }, "not supported")
        expect.refused("decode", { "", "m4a" }, "not supported; WAV")
        expect.refused("load", { "x.opus" }, 'format = "ogg"')
        expect.refused("load", { "best.pth.tar" }, 'format = "pt"')
    end)
end)

describe("a model that is no set of tensors", function()
    it("is said to be what it is", function()
        expect.refused("load", { "model.onnx" }, "model.onnx", "moontensor.onnx")
        expect.refused("decode", { "", "onnx" }, "moontensor.onnx")
        expect.raises(function()
            info("model.GGUF")
        end, "llama.cpp")
    end)
end)
