-- The dtypes and bounds that arange, range and linspace take.
local tn = require("moontensor")
local expect = require("spec.support.expect")

describe("a range", function()
    it("is empty if its step leads away, however far its end is", function()
        expect.tensor(tn.arange(0, -1e300, 1), "float64", { 0 })
        expect.tensor(tn.arange(0, 1e300, -0.5), "float64", { 0 })
    end)

    it("is not made of bool", function()
        expect.refused("arange", { 2, "bool" }, "bool")
        expect.refused("linspace", { 0, 1, 2, "bool" }, "bool")
    end)

    it("runs between complex numbers", function()
        local line = tn.linspace(tn.complex(0, 4), tn.complex(2, 0), 3)
        expect.tensor(line, "complex128", { 3 }, { { 0, 4 }, { 1, 2 }, { 2, 0 } })
        expect.values(tn.linspace(1, tn.complex(0, 1), 2), { { 1, 0 }, { 0, 1 } })
    end)
end)
