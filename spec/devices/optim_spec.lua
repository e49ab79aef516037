local tn = require("moontensor")
local expect = require("spec.support.expect")

local DEVICE = os.getenv("MOONTENSOR_TEST_DEVICE") or "opencl:0"

describe("an optimiser", function()
    it("refuses a tensor on " .. DEVICE .. " before it writes to any", function()
        local here, there = tn.ones(2), tn.ones(2):to(DEVICE)
        expect.raises(function()
            tn.optim.sgd({ here, there })
        end, "params[2] is on " .. DEVICE)
        expect.raises(function()
            tn.optim.sgd({ here, tn.ones(2) }):step({ here, there })
        end, "gradients[2] is on " .. DEVICE)
        expect.values(here, { 1, 1 })
    end)
end)
