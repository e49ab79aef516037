return {
    add = function(a)
        return a + 1
    end,
    subtract = function(a)
        return a - 5
    end,
    multiply = function(a)
        return a * 3
    end,
    square = function(a)
        return a ^ 2
    end,
    add_and_subtract = function(a)
        return a:add_(1):sub_(1)
    end,
    negate_twice = function(a)
        return a:mul_(-1):mul_(-1)
    end,
    shift = function(a)
        return a - { 1, 2, 3 }
    end,
}
