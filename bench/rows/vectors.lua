local tn = require "moontensor"

return {
    add = function(a, b)
        return a + b
    end,
    add_into = tn.add,
    exp = tn.exp,
    log = tn.log,
    tanh = tn.tanh,
    sum = function(a)
        return a:sum()
    end,
    max = function(a)
        return a:max()
    end,
    argmax = function(a)
        return a:argmax() - 1
    end,
    to_float16 = function(a)
        return a:astype("float16")
    end,
    to_float32 = function(a)
        return a:astype("float32")
    end,
}
