-- Sobel's edge detector on a frame of grey bytes, with a threshold that follows the mean.

local tn = require "moontensor"

local BEFORE, INNER, AFTER = { 1, -3 }, { 2, -2 }, { 3, -1 }

local function detect(frame)
    local grey = tn.pad(frame:astype("float32"), 1, "edge")
    local down = grey[{ BEFORE }] + 2 * grey[{ INNER }] + grey[{ AFTER }]
    local across = grey[{ {}, BEFORE }] + 2 * grey[{ {}, INNER }] + grey[{ {}, AFTER }]
    local dx = down[{ {}, AFTER }] - down[{ {}, BEFORE }]
    local dy = across[{ AFTER }] - across[{ BEFORE }]
    local strength = (dx * dx + dy * dy):sqrt()
    return strength:gt(2 * strength:mean())
end

return {
    start = function(random)
        return {
            frame = (256 * random:uniform({ 360, 640 })):astype("uint8"),
            edges = tn.zeros({ 360, 640 }, "bool"),
        }
    end,
    step = function(s)
        s.edges = detect(s.frame)
    end,
    in_place = function(s)
        s.edges:copy_(detect(s.frame))
    end,
}
