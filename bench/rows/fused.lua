local tn = require "moontensor"

local normalise = tn.fuse(function(pixels, scale, shift)
    return pixels:astype("float32") * scale + shift
end)

return {
    products = tn.fuse(function(a, b, c, d, e)
        return a * b + c * d - e
    end),
    normalise = function(frame, scale, shift)
        return normalise(frame:permute_dims { 3, 1, 2 }, scale, shift)
    end,
    distances = tn.fuse(function(a, b)
        return (a - b):square():sum(-1)
    end),
}
