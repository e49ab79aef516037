local tn = require "moontensor"

return {
    sum_columns = function(a)
        return a:sum(1)
    end,
    sum_rows = function(a)
        return a:sum(2)
    end,
    add_into = tn.add,
    transpose = function(a)
        return a.T:contiguous()
    end,
    take = function(a, indices)
        return a:take(indices, { base = 0 })
    end,
}
