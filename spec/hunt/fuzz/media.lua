-- The fuzzing targets for what we parse of pictures and sound: EXIF, and the headers and frames
-- that are walked before a library is called. Without the libraries they still cover all of that.
local formats = {
    picture = require("moontensor.formats.picture"),
    sound = require("moontensor.formats.sound"),
}
local guest = require("spec.hunt.guest")
local media = require("spec.files.media")
local oracles = require("spec.hunt.fuzz.oracles")
local sources = require("moontensor.formats.source")
local tn = require("moontensor")

-- What loads must have the shape that `moontensor info` gives.
local function try(part, input, traced, ...)
    local ok, x = oracles.judged("decode", traced(tn.decode, input, ...))
    local listed = ok and formats[part].inspect(sources.of_string(input))[1].shape
    if ok and (listed[1] ~= x:len(1) or listed[2] ~= x:len(2)) then
        guest.found(("info gave %d by %d for %s"):format(listed[1], listed[2], tostring(x.shape)))
    end
    return ok, x
end

local function with_exif(exif)
    return media.jpeg(3, 5, media.jpeg_segment(0xE1, "Exif\0\0" .. exif))
end

local exif = {
    name = "exif",
    seeds = { media.exif(6), media.exif(3, true), "Exif\0\0" .. media.exif(8) },
    words = { "II*\0", "MM\0*", "\18\1\3\0", "\1\18\0\4", "\1\0\0\0", "\0\0\0\8", "\5", "\9" },
}

-- No EXIF data may keep a picture from loading.
function exif.try(input, traced)
    local ok, entries = traced(formats.picture.inspect, sources.of_string(with_exif(input)))
    if not ok then
        guest.found(entries)
    end
    return ok and try("picture", with_exif(input), traced, "jpg")
end

local picture = {
    name = "picture",
    seeds = {
        with_exif(media.exif(7)),
        media.jpeg(9, 16, media.jpeg_segment(0xE0, "JFIF\0\1\1\0\0\1\0\1\0\0") .. "stray"),
        media.png(2, 1, 8, 0, { "a", "b" }, media.png_chunk("eXIf", media.exif(5))),
        media.png(1, 1, 16, 2, { "abcdef" }, media.png_chunk("tRNS", "abcdef")),
    },
    words = oracles.words("IHDR~IDAT~IEND~tRNS~eXIf~\255\192~\255\194~\255\201~\255\217~\255\218"),
}

function picture.try(input, traced)
    return (try("picture", input, traced, "png", { max_pixels = 2 ^ 14, channels = 4 }))
end

-- One page, with no packet that a library could decode.
local function ogg()
    local page = "OggS\0\6" .. ("\0"):rep(20) .. "\2\1\2abc"
    local checksum = require("moontensor.core").internal.ogg_checksum(page)
    return media.overwrite(page, 23, require("spec.files.support").little_endian(checksum, 4))
end

local sound = {
    name = "sound",
    seeds = {
        media.wav("abcdef"),
        media.wav("abcd", 0, 36):gsub("RIFF(....WAVE)", "RF64%1ds64\28\0\0\0" .. ("\0"):rep(28)),
        media.wav(media.mp3_frame():rep(2), nil, nil, 0x55),
        media.id3(4) .. media.mp3_summary(3, 576, 600) .. media.mp3_frame():rep(3),
        ogg(),
    },
    words = oracles.words(
        "RIFX~RF64~ds64~fmt ~data~fLaC~OggS~ID3\3~TAG~Info~\255\251\144~\255\255"
    ),
}

function sound.try(input, traced)
    return (try("sound", input, traced, "wav"))
end

return { exif, picture, sound }
