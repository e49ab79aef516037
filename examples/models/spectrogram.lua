-- Draws the log-mel spectrogram of a recording. Time runs to the right, and pitch upwards.
package.path = arg[0]:gsub("[^/\\]*$", "?.lua;", 1) .. package.path
local mel = require("mel")
local tn = require("moontensor")

local RANGE, ZOOM = 80, 3 -- decibels below the loudest that show; pixels to a band or frame

if #arg ~= 2 then
    io.stderr:write("Usage: spectrogram.lua SOUND.wav PICTURE.png\n")
    os.exit(2)
end

-- From 0 to 1: black, purple, red, yellow and white.
local function colours(levels)
    local stops = { 0, 0.25, 0.5, 0.75, 1 }
    local red = tn.interp(levels, stops, { 0, 70, 190, 250, 255 })
    local green = tn.interp(levels, stops, { 0, 15, 50, 160, 255 })
    local blue = tn.interp(levels, stops, { 0, 110, 90, 20, 220 })
    return tn.stack({ red, green, blue }, 3):round():astype("uint8")
end

local samples, rate = tn.load(arg[1])
assert(type(rate) == "number", arg[1] .. " is not a recording")
local decibels = mel.spectrogram(samples:mean(2), rate)
local darkest = math.max(decibels:max() - RANGE, decibels:min())
local picture = colours((decibels:flip(1) - darkest) / RANGE)
tn.save(arg[2], tn.repeat_interleave(tn.repeat_interleave(picture, ZOOM, 1), ZOOM, 2))
print(("%s: %d bands by %d frames"):format(arg[2], decibels.shape[1], decibels.shape[2]))
