local child = require("spec.support.child")

local function compare(settings)
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
    local command = "%s PYTHONPATH=spec/peers %s -B -m differential"
    local report, status = child.shell(command:format(settings, child.quote(python)))
    assert(status == 0, report)
    assert.matches("%d+ cases passed, 0 failed", report)
end

describe("the differential test", function()
    it("agrees with NumPy and PyTorch on every case, and calls the whole standard", function()
        compare("")
    end)

    it("agrees without LAPACK on all of linear algebra but eig", function()
        local names = "solve inv det slogdet cholesky qr lstsq svd svdvals eigh eigvalsh pinv "
            .. "matrix_rank matrix_norm"
        compare("MOONTENSOR_BLAS=none ONLY=" .. names:gsub("%S+", "linalg.%0"):gsub(" ", ","))
    end)
end)
