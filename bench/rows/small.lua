local tn = require "moontensor"

return {
    cross = function(a, b)
        return tn.linalg.cross(a, b)
    end,
    norm = function(a)
        return tn.linalg.vector_norm(a)
    end,
    norms = function(a)
        return tn.linalg.vector_norm(a, -1)
    end,
    dot = function(a, b)
        return a:dot(b)
    end,
    gram = function(a)
        return a:matmul(a.T)
    end,
    symmetric = function(a)
        return a + a.T
    end,
    centre = function(a)
        return a - a[1]
    end,
    column = function(a)
        return a[{ { 2, 4 }, 2 }] * 2
    end,
}
