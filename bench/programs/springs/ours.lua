-- 5,000 masses joined by 10,000 springs, which gather positions and scatter forces by index.

local tn = require "moontensor"

local DT, STIFFNESS, REST = 1 / 60, 10, 1
local FROM_ZERO = { base = 0 }

local function forces(p, first, second)
    local offset = p:take(second, 1, FROM_ZERO) - p:take(first, 1, FROM_ZERO)
    local length = (offset * offset):sum(2, { keepdims = true }):sqrt()
    local pull = offset * (STIFFNESS * (length - REST) / length)
    local total = tn.zeros_like(p)
    total:index_add_(first, pull, 1, FROM_ZERO)
    total:index_add_(second, -pull, 1, FROM_ZERO)
    return total
end

return {
    start = function(random)
        local first = tn.arange(10000, "int64") % 5000
        return {
            p = random:normal({ 5000, 3 }, "float32"),
            v = tn.zeros({ 5000, 3 }, "float32"),
            first = first,
            second = (first + 1 + (100 * random:uniform({ 10000 })):astype("int64")) % 5000,
        }
    end,
    step = function(s)
        s.v = s.v + forces(s.p, s.first, s.second) * DT
        s.p = s.p + s.v * DT
    end,
    in_place = function(s)
        s.v:add_(forces(s.p, s.first, s.second) * DT)
        s.p:add_(s.v * DT)
    end,
}
