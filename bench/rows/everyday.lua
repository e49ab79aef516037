local tn = require("moontensor")

local FROM_ZERO = { base = 0 }

return {
    windows = function(a)
        return a:sliding_window(20)
    end,
    rolling = function(a)
        return a:sliding_window(20):mean(-1)
    end,
    hanning = function(a)
        return tn.hanning(#a)
    end,
    logspace = function(a)
        return tn.logspace(0, 3, #a)
    end,
    argwhere = function(a)
        return a:gt(1):argwhere(FROM_ZERO)
    end,
    unravel = function(a)
        return a:unravel_index({ 100, 100, 100 }, FROM_ZERO)
    end,
    lexsort = function(a, b)
        return tn.lexsort({ a, b }, FROM_ZERO)
    end,
    rows = function(a)
        return a:unique_values(1)
    end,
    nanargmin = function(a)
        return a:nanargmin(FROM_ZERO)
    end,
    nanargmax = function(a)
        return a:nanargmax(2, FROM_ZERO)
    end,
    nanmedian = tn.nanmedian,
    column_medians = function(a)
        return a:nanmedian(1)
    end,
    nanquantile = function(a)
        return a:nanquantile({ 0.1, 0.5, 0.9 })
    end,
    logsumexp = function(a)
        return a:logsumexp(2)
    end,
    polyfit = function(a, b)
        return tn.polyfit(a, b, 3)
    end,
    polyval = tn.polyval,
    gradient = tn.gradient,
    trapezoid = tn.trapezoid,
}
