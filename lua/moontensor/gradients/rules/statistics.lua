-- Counts, interpolation and convolution. The other statistics and curves are traced through.
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local FROM_ZERO = { base = 0 }

rules.add("bincount", {
    by = "weights",
    run = function(g, a)
        return g:take(a.x, { base = a.base })
    end,
})

rules.pass("convolve")
rules.add("internal.convolve_lines", {
    by = "signal taps",
    needs = { signal = "taps", taps = "signal" },
    run = function(g, a, wanted)
        local full = tn.zeros(a.shapes.signal[1] + a.shapes.taps[1] - 1, g.dtype)
        full:slice(1, a.first + 1, a.first + a.count):copy_(g)
        return wanted.signal and full:convolve(a.taps:flip(), "valid"),
            wanted.taps and full:convolve(a.signal:flip(), "valid")
    end,
})

---The segment that holds each of `x`. One that is outside them all gets the nearest point twice.
---@param x Tensor
---@param xs Tensor
---@return Tensor low positions from 0
---@return Tensor high
local function segments_of(x, xs)
    local after = xs:searchsorted(x, { side = "right", base = 0 })
    return (after - 1 - x:eq(xs:slice(1, -1, -1))):maximum_(0), after:minimum(#xs - 1)
end

rules.add("interp", {
    by = "x xp fp left right",
    needs = "x xp fp left right",
    run = function(g, a, wanted)
        local x, xs, ys =
            a.x:astype("float64"):flatten(), a.xp:astype("float64"), a.fp:astype("float64")
        local low, high = segments_of(x, xs)
        local function at_points(of_low, of_high)
            local options = { minlength = #xs, base = 0 }
            return low:bincount(of_low, options) + high:bincount(of_high, options)
        end
        local ends = xs:take(high, FROM_ZERO)
        local spans = ends - xs:take(low, FROM_ZERO)
        local is_inside = spans:gt(0)
        spans = tn.where(is_inside, spans, 1)
        local shares = tn.where(is_inside, ends - x, 0) / spans -- of the low end
        local slopes = tn.where(is_inside, ys:take(high, FROM_ZERO) - ys:take(low, FROM_ZERO), 0)
            / spans
        g = g:flatten()
        local of_x = g * slopes
        local of_left = a.left and tn.where(x:lt(xs:slice(1, 1, 1)), g, 0)
        local of_right = a.right and tn.where(x:gt(xs:slice(1, -1, -1)), g, 0)
        g = g - (of_left or 0) - (of_right or 0)
        return of_x:reshape(a.shapes.x),
            wanted.xp and at_points(-of_x * shares, of_x * (shares - 1)),
            wanted.fp and at_points(g * shares, g * (1 - shares)),
            of_left,
            of_right
    end,
})

rules.refuse("polyfit")
