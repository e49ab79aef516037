local tn = require "moontensor"

return {
    add = function(a, b)
        return a + b
    end,
    zeros = function()
        return tn.zeros(4, "float32")
    end,
    slice = function(a)
        return a:slice(1, 3, 10)
    end,
    reshape = function(a)
        return a:reshape(8, 32)
    end,
    round_trip = function(a)
        return tn.from_dlpack(a:to_dlpack())
    end,
}
