local tn = require("moontensor")
local expect = require("spec.support.expect")

describe("a new elementwise result", function()
    local a = tn.arange(24):reshape(2, 3, 4)
    local moved = a:permute_dims({ 3, 1, 2 })

    local function strides(t)
        return table.concat(t.strides, " ")
    end

    it("keeps an order in memory that its inputs share", function()
        assert.equal("8 96 32", strides(moved + moved))
        assert.equal("1 12 4", strides(moved:gt(3)))
        expect.same(moved + moved, (a * 2):permute_dims({ 3, 1, 2 }))
    end)

    it("has no gaps and runs forwards", function()
        local view = a[{ 1, { step = -1 }, { step = 2 } }].T
        assert.equal("8 16", strides(view + 1))
        expect.values(view + 1, { { 9, 5, 1 }, { 11, 7, 3 } })
    end)

    it("gives a broadcast input no say", function()
        assert.equal("8 96 32", strides(moved + { 1, 2, 3 }))
        assert.equal("8 96 32", strides(tn.ones(3):broadcast_to({ 4, 2, 3 }) + moved))
        assert.is_true((moved[{ {}, {}, { 1, 1 } }] + { 1, 2, 3 }).is_contiguous)
    end)

    it("is row-major when the inputs disagree", function()
        assert.is_true((moved + moved:copy()).is_contiguous)
        assert.is_true((moved:copy() + moved).is_contiguous)
    end)

    it("is row-major from copy and astype", function()
        assert.is_true(moved:copy().is_contiguous)
        assert.is_true(moved:astype("float32").is_contiguous)
    end)

    it("is the same from a fused function", function()
        local large = moved:tile({ 200, 1, 1 }).T
        assert.same((-large).strides, tn.fuse(tn.negative)(large).strides)
    end)
end)
