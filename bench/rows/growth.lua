local tn = require "moontensor"

local ROUNDS = 7

---Gives the least CPU time of a few calls, and the most bytes that tensors held.
local function measured(work)
    return function(size)
        local rng = tn.random.new(1)
        local a, b = rng:normal(size, "float32"), rng:normal(size, "float32")
        -- Read between calls, so that neither size finds its input in the cache.
        local other = tn.ones({ 1e8 }, "uint8")
        local least = math.huge
        for _ = 1, ROUNDS do
            other:max()
            local start = os.clock()
            tn.scope(function()
                work(a, b)
            end)
            least = math.min(least, os.clock() - start)
        end
        return least, tn.memory().peak - other.nbytes
    end
end

local function method(name, argument)
    return measured(function(a)
        a[name](a, argument)
    end)
end

return {
    add = measured(tn.add),
    exp = method("exp"),
    fused = measured(tn.fuse(function(a, b)
        return a * b + a
    end)),
    cast = method("astype", "float16"),
    sum = method("sum"),
    cumulative_sum = method("cumulative_sum"),
    mask = measured(function(a, b)
        return a[b:gt(0)]
    end),
    transpose = measured(function(a)
        a:reshape(-1, 4000).T:contiguous()
    end),
    topk = method("topk", 10),
    median = method("median"),
    sort = method("sort"),
    rfft = measured(function(a)
        tn.fft.rfft(a)
    end),
}
