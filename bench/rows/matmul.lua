return {
    matmul = function(a, b)
        return a:matmul(b)
    end,
}
