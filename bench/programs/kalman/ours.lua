-- A Kalman filter of 6 states takes in 32 readings of 3 values, in float64. Every tensor is tiny.

local tn = require "moontensor"

local function filter(s)
    local x, p, f, h = s.x, s.p, s.f, s.h
    for i = 1, s.readings:len(1) do
        x = f:matmul(x)
        p = f:matmul(p):matmul(f.T) + s.q
        local gain = p:matmul(h.T):matmul(tn.linalg.inv(h:matmul(p):matmul(h.T) + s.r))
        x = x + gain:matmul(s.readings[i] - h:matmul(x))
        p = p - gain:matmul(h):matmul(p)
    end
    return x, p
end

return {
    start = function(random)
        return {
            x = tn.zeros({ 6 }),
            p = tn.eye(6),
            f = 0.8 * tn.eye(6) + 0.05 * random:normal({ 6, 6 }),
            h = random:normal({ 3, 6 }),
            q = 0.01 * tn.eye(6),
            r = 0.1 * tn.eye(3),
            readings = random:normal({ 32, 3 }),
        }
    end,
    step = function(s)
        s.x, s.p = filter(s)
    end,
    in_place = function(s)
        local x, p = filter(s)
        s.x:copy_(x)
        s.p:copy_(p)
    end,
}
