-- The Mandelbrot set's escape times, with a mask for the points still inside.

local tn = require "moontensor"

local function escape_times(x, y, shape)
    local re, im = tn.zeros(shape, "float32"), tn.zeros(shape, "float32")
    local count = tn.zeros(shape, "int32")
    for _ = 1, 30 do
        local re2, im2 = re * re, im * im
        local inside = (re2 + im2):le(4)
        count = count + inside
        im = tn.where(inside, 2 * re * im + y, im)
        re = tn.where(inside, re2 - im2 + x, re)
    end
    return count
end

return {
    start = function()
        return {
            x = tn.linspace(-2, 1, 320, "float32"),
            y = tn.linspace(-1, 1, 200, "float32"):reshape(-1, 1),
            count = tn.zeros({ 200, 320 }, "int32"),
        }
    end,
    step = function(s)
        s.count = escape_times(s.x, s.y, s.count.shape)
    end,
    in_place = function(s)
        s.count:copy_(escape_times(s.x, s.y, s.count.shape))
    end,
}
