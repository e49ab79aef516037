-- Calls matmul and every kind of function in tn.linalg, in a process whose memory is limited. Each
-- call must give its answer or raise for a lack of memory. Prints how many did which.
local tn = require("moontensor")
local linalg = tn.linalg

local function near(value, wanted)
    return math.abs(value / wanted - 1) < 1e-4
end

-- The identity plus ones has the eigenvalue n + 1 once, and 1 otherwise.
local function matrix(n, dtype, count)
    local a = tn.eye(n, dtype) + 1
    return count and a:broadcast_to({ count, n, n }) or a
end

local function total(x)
    return tn.sum(tn.abs(x))
end

local function list_calls(n, dtype, count)
    local times = count or 1
    local function spectrum(name, place)
        return function(a)
            return total((select(place, linalg[name](a)))), 2 * n * times
        end
    end
    local calls = {
        function(a)
            return total(a:matmul(a)), n * (n + 1) ^ 2 * times
        end,
        function(a)
            return total(linalg.inv(a):sum(-1)), n / (n + 1) * times
        end,
        function(a)
            return total(linalg.solve(a, a)), n * times
        end,
        function(a)
            return total(linalg.det(a)), (n + 1) * times
        end,
        function(a)
            return total(linalg.cholesky(a) ^ 2), 2 * n * times
        end,
        function(a)
            return total(select(2, linalg.qr(a)) ^ 2), n * (n + 3) * times
        end,
        spectrum("svd", 2),
        spectrum("eigh", 1),
        spectrum("eig", 1),
        function(a)
            return total(linalg.pinv(a):sum(-1)), n / (n + 1) * times
        end,
        function(a)
            return total((linalg.lstsq(a, tn.ones(n)))), n / (n + 1) * times
        end,
    }
    for index, call in ipairs(calls) do
        calls[index] = function()
            assert(near(call(matrix(n, dtype, count))), "a wrong answer")
        end
    end
    return calls
end

local GROUPS = {
    list_calls(150, "float64"),
    list_calls(12, "float32", 200),
    list_calls(40, "complex128"),
}

local function call_all()
    local answered, refused = 0, 0
    for _, calls in ipairs(GROUPS) do
        for _, call in ipairs(calls) do
            local ok, message = pcall(call)
            assert(ok or message:find("not enough memory"), message)
            answered, refused = answered + (ok and 1 or 0), refused + (ok and 0 or 1)
        end
    end
    io.write(answered, " ", refused, "\n")
end

-- Takes all the memory that there is, but for about `spared` bytes.
local function hoard(spared)
    local held, size = { (select(2, pcall(tn.zeros, spared, "uint8"))) }, 2 ^ 32
    while size >= 2 ^ 18 do
        local ok, block = pcall(tn.zeros, size, "uint8")
        held[#held + 1], size = ok and block or nil, ok and size or size / 2
    end
    held[1] = false
    collectgarbage()
    return held
end

return { call_all = call_all, hoard = hoard }
