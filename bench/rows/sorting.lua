local tn = require("moontensor")

local FROM_ZERO = { base = 0 }

local function from_zero(name)
    return function(a, b)
        if b then
            return tn[name](a, b, FROM_ZERO)
        end
        return tn[name](a, FROM_ZERO)
    end
end

return {
    topk = function(a)
        return a:topk(10, FROM_ZERO)
    end,
    sort = tn.sort,
    argsort = from_zero("argsort"),
    searchsorted = from_zero("searchsorted"),
    bincount = from_zero("bincount"),
    unique_counts = tn.unique_counts,
    isin = tn.isin,
    median = tn.median,
    histogram = function(a)
        return tn.histogram(a, 64, { range = { -4, 4 } })
    end,
    cov = tn.cov,
    interp = tn.interp,
    convolve = tn.convolve,
}
