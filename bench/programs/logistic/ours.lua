-- A step of gradient descent for logistic regression with weight decay.

local tn = require "moontensor"

local RATE, DECAY = 0.5, 0.001

local function gradient(x, y, w)
    local predicted = 1 / (1 + (-x:matmul(w)):exp())
    return (predicted - y):matmul(x) / x:len(1) + DECAY * w
end

return {
    start = function(random)
        local x = random:normal({ 20000, 16 }, "float32")
        local score = x:matmul(random:normal({ 16 }, "float32")) + random:normal({ 20000 })
        return { x = x, y = score:gt(0):astype("float32"), w = tn.zeros({ 16 }, "float32") }
    end,
    step = function(s)
        s.w = s.w - RATE * gradient(s.x, s.y, s.w)
    end,
    in_place = function(s)
        s.w:sub_(RATE * gradient(s.x, s.y, s.w))
    end,
}
