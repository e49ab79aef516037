local tn = require "moontensor"

return {
    take = function(a, i)
        return a:take(i, 1, { base = 0 })
    end,
    take_along = function(a, i)
        return a:take_along_axis(i, { base = 0 })
    end,
    put = function(a, i, v)
        return a:put_(i, v, { base = 0 })
    end,
    index_add = function(i, v)
        return tn.zeros({ 1000 }, v.dtype):index_add_(i, v, { base = 0 })
    end,
    index = function(a, m)
        return a[m]
    end,
    clear = function(a, m)
        a[m] = 0
        return a
    end,
    nonzero = function(m)
        return m:nonzero({ base = 0 })
    end,
    concat_rows = function(a)
        return tn.concat({ a, a })
    end,
    concat_columns = function(a)
        return tn.concat({ a, a }, 2)
    end,
    stack_last = function(a)
        return tn.stack({ a, a, a }, -1)
    end,
    tile = function(a)
        return a:tile({ 2, 2 })
    end,
    repeat_evenly = function(a)
        return a:repeat_interleave(2, 2)
    end,
    repeat_counts = tn.repeat_interleave,
    roll = function(a)
        return a:roll(7, 2)
    end,
    tril = tn.tril,
    pad = function(a)
        return a:pad(3, "reflect")
    end,
    diff = tn.diff,
}
