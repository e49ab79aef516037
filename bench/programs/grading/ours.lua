-- Colour grading of a frame of RGB bytes: white balance, saturation, contrast and gamma.

local tn = require "moontensor"

local function grade(s)
    local colour = s.frame:astype("float32") / 255 * s.balance
    local luma = (colour * s.weights):sum(3, { keepdims = true })
    colour = luma + (colour - luma) * 1.2
    colour = ((colour - 0.5) * 1.1 + 0.5):clip(0.001, 1)
    return (colour ^ 0.8 * 255 + 0.5):astype("uint8")
end

return {
    start = function(random)
        return {
            frame = (256 * random:uniform({ 360, 640, 3 })):astype("uint8"),
            balance = tn.tensor({ 1.05, 1, 0.92 }, "float32"),
            weights = tn.tensor({ 0.2126, 0.7152, 0.0722 }, "float32"),
            graded = tn.zeros({ 360, 640, 3 }, "uint8"),
        }
    end,
    step = function(s)
        s.graded = grade(s)
    end,
    in_place = function(s)
        s.graded:copy_(grade(s))
    end,
}
