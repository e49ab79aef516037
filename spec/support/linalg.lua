-- Checks of linear algebra that run in a process of their own, with or without LAPACK.
local tn = require("moontensor")

local linalg, checks = tn.linalg, {}

local function noise(rows, columns, dtype)
    local parts = dtype == "complex128" and 2 or 1
    local scrambled = tn.range(1, rows * columns * parts) ^ 2 * 7919 % 10007 / 10007 - 0.5
    return scrambled:view(dtype):reshape(rows, columns)
end

local function adjoint(x)
    return tn.conj(x).mT
end

local function assert_close(actual, wanted, what)
    local distance = tn.abs(actual - wanted):max()
    assert(
        distance < 1e-9,
        ("%s of %s is off by %g"):format(what, tostring(actual.shape), distance)
    )
end

local function check_square(n, dtype)
    local a, b = noise(n, n, dtype) + tn.eye(n):flip(1) * 2, noise(n, 3, dtype)
    assert_close(a:matmul(linalg.solve(a, b)), b, "solve")
    assert_close(a:matmul(linalg.inv(a)), tn.eye(n), "inv")
    local gram = a:matmul(adjoint(a))
    local lower = linalg.cholesky(gram)
    assert_close(lower:matmul(adjoint(lower)), gram, "cholesky")
    -- |det a|^2 is det gram, which is the squared product of the factor's diagonal.
    local _, logarithm = linalg.slogdet(a)
    assert(math.abs(logarithm - linalg.diagonal(lower):abs():log():sum()) < 1e-7, "slogdet")
end

local function check_oblong(rows, columns, dtype)
    local a, b = noise(rows, columns, dtype), noise(rows, 2, dtype):flip()
    local q, r = linalg.qr(a, { mode = rows % 2 == 0 and "complete" or "reduced" })
    assert_close(q:matmul(r), a, "qr")
    assert_close(adjoint(q):matmul(q), tn.eye(q:len(2)), "q")
    if rows < 200 then
        local u, s, vh = linalg.svd(a, { full_matrices = rows % 2 == 0 })
        assert_close((u:slice(2, 1, #s) * s):matmul(vh:slice(1, 1, #s)), a, "svd")
        assert_close(adjoint(u):matmul(u), tn.eye(u:len(2)), "u")
        assert_close(vh:matmul(adjoint(vh)), tn.eye(#vh), "vh")
        local values, vectors = linalg.eigh(a:matmul(adjoint(a)))
        assert_close(values:flip():slice(1, 1, #s), s * s, "eigh")
        assert_close((vectors * values):matmul(adjoint(vectors)), a:matmul(adjoint(a)), "vectors")
    end
    if rows < 100 then
        -- A repeated column must share its coefficient evenly in the shortest solution.
        a = tn.concat({ a, a:slice(2, 1, 1) }, 2)
        local x, _, rank = linalg.lstsq(a, b)
        assert_close(adjoint(a):matmul(a:matmul(x) - b), 0, "lstsq")
        assert_close(x[1], x[-1], "the shortest solution")
        assert(rank == math.min(rows, columns), "rank")
    end
end

function checks.check_factorisations(sizes)
    for _, n in ipairs(sizes) do
        for _, dtype in ipairs({ "float64", "complex128" }) do
            check_square(n, dtype)
            check_oblong(n + 7, n, dtype)
            check_oblong(n, n + 3, dtype)
        end
    end
end

local SPECTRAL = { "eig", "eigvals", "svd", "svdvals", "eigh", "eigvalsh", "pinv", "matrix_rank" }

function checks.list_refusals()
    for _, name in ipairs(SPECTRAL) do
        local ok, message = pcall(linalg[name], tn.eye(20))
        io.write(ok and "" or message .. "\n")
    end
end

-- Each call may succeed or raise. What counts is the process's output and status.
local function call_everything(a)
    for _, name in ipairs(SPECTRAL) do
        pcall(linalg[name], a)
    end
    for _, name in ipairs({ "inv", "det", "slogdet", "cholesky", "qr" }) do
        pcall(linalg[name], a)
    end
    pcall(linalg.lstsq, a, tn.eye(#a))
    pcall(linalg.lstsq, tn.eye(#a), a)
end

function checks.feed_special_values()
    for _, n in ipairs({ 2, 27 }) do
        for _, value in ipairs({ 0 / 0, math.huge, 1.7e308, 5e-324, 0 }) do
            for _, dtype in ipairs({ "float64", "complex128" }) do
                local a = noise(n, n, dtype)
                a:view("float64"):set(2, 1, value)
                call_everything(a)
                a:view("float64"):fill_(value)
                call_everything(a)
            end
        end
    end
end

return checks
