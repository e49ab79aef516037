-- Finds the outline of a disc in a speckled picture: blur, Sobel gradients, threshold.
local tn = require "moontensor"

local x, y = tn.meshgrid(tn.range(-24, 24), tn.range(-24, 24))
local radius = tn.hypot(x, y)
local image = radius:le(16):astype("float32")
local speckles = { { step = 7 }, { step = 5 } }
image[speckles] = 1 - image[speckles]

-- conv2d takes (channels, height, width), and filters as (filters, channels, height, width).
local function filter(picture, filters)
    local reach = (filters:len(-1) - 1) / 2
    local padded = picture:pad(reach, "edge")
    return tn.nn.conv2d(padded[tn.newaxis], filters[{ {}, tn.newaxis }])
end

local bell = tn.tensor({ 1, 4, 6, 4, 1 }, "float32") / 16
local blurred = filter(image, bell:reshape(1, 5, 1) * bell)[1]

local sobel = tn.tensor({ { -1, 0, 1 }, { -2, 0, 2 }, { -1, 0, 1 } }, "float32") / 8
local edges = tn.hypot(filter(blurred, tn.stack { sobel, sobel.T }):unstack()):gt(0.22)

-- Characters are twice as tall as they are wide, so every other row is enough.
for _, row in edges[{ { 5, -5, step = 2 } }]:rows() do
    print(tn.where(row, ("#"):byte(), ("."):byte()):astype("uint8"):tobytes())
end

local found = radius[edges]
print(("%d edge pixels, at radius %.1f to %.1f"):format(#found, found:min(), found:max()))
assert(#found > 2 * math.pi * 16 and (found - 16):abs():max() < 2)
