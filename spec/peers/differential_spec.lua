local child = require("spec.support.child")

describe("the differential test", function()
    it("agrees with NumPy and PyTorch on every case, and calls the whole standard", function()
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
        local report, status =
            child.shell("PYTHONPATH=spec/peers " .. child.quote(python) .. " -B -m differential")
        assert(status == 0, report)
        assert.matches("%d+ cases passed, 0 failed", report)
    end)
end)
