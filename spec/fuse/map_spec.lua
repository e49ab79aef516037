local tn = require("moontensor")
local expect = require("spec.support.expect")

describe("map", function()
    it("does not take false for an absent dtype", function()
        expect.refused("map", { { 1 }, math.abs, { dtype = false } }, "dtype must be", "got false")
    end)

    it("calls a function on each element in order, keeping the shape", function()
        local seen = {}
        local result = tn.tensor({ { 1, 2 }, { 3, 4 } }, "int16").T:map(function(value)
            seen[#seen + 1] = value
            return value * value
        end)
        expect.tensor(result, "int16", { 2, 2 }, { { 1, 9 }, { 4, 16 } })
        assert.same({ 1, 3, 2, 4 }, seen)
        assert.equal(3, tn.map(9, math.sqrt))
        expect.tensor(tn.zeros({ 0, 2 }):map(error), "float64", { 0, 2 })
    end)

    it("stores results by the rules for Lua numbers, in the dtype asked for", function()
        local x = tn.tensor({ 2 }, "int8")
        expect.tensor(x:map(math.sqrt, "float64"), "float64", { 1 }, { math.sqrt(2) })
        expect.raises(function()
            return x:map(math.sqrt)
        end, "map:", "astype")
        expect.raises(function()
            return x:map(function() end)
        end, "map:", "element 1")
    end)
end)
