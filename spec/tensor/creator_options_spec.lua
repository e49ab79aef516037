-- The options that random draws share with the other creators.
local expect = require("spec.support.expect")
local tn = require("moontensor")

-- stylua: ignore
local DRAWS = {
    uniform = function(rng, options) return rng:uniform({ 2, 3 }, options) end,
    normal = function(rng, options) return rng:normal(5, options) end,
    exponential = function(rng, options) return rng:exponential(5, options) end,
    poisson = function(rng, options) return rng:poisson(5, options) end,
    integers = function(rng, options) return rng:integers(1, 6, 5, options) end,
    permutation = function(rng, options) return rng:permutation(5, options) end,
    choice = function(rng, options) return rng:choice({ 10, 20, 30 }, 4, options) end,
}

describe("random draws", function()
    for name, draw in pairs(DRAWS) do
        it(name .. " can be exclusive, with the same numbers", function()
            local result = draw(tn.random.new(7), { exclusive = true, device = "cpu" })
            assert.is_true(result.is_exclusive)
            expect.same(result, draw(tn.random.new(7)))
        end)

        it(name .. " leaves the generator alone when an option is refused", function()
            local rng = tn.random.new(7)
            for fragment, options in pairs {
                ["true or false"] = { exclusive = 1 },
                ["must be on the cpu"] = { exclusive = true, device = "cuda:0" },
                ["device must be"] = { device = "gpu" },
                ["cuda:9999 is not available"] = { device = "cuda:9999" },
            } do
                expect.raises(function()
                    draw(rng, options)
                end, name .. ": ", fragment)
            end
            assert.equal(tostring(tn.random.new(7)), tostring(rng))
        end)
    end

    it("are tensors with no axes where a number could not be exclusive", function()
        local rng, exclusive = tn.random.new(7), { exclusive = true }
        expect.tensor(rng:integers(4, 4, exclusive), "int64", {}, 4)
        assert.is_true(rng:choice(1, exclusive).is_exclusive)
        assert.equal(4, rng:integers(4, 4, { exclusive = false, device = "cpu" }))
    end)
end)

describe("logspace and hanning", function()
    it("can be exclusive", function()
        local powers, window =
            tn.logspace(0, 2, 3, { exclusive = true }), tn.hanning(3, { exclusive = true })
        assert.is_true(powers.is_exclusive and window.is_exclusive)
        expect.values(tn.concat({ powers, window }), { 1, 10, 100, 0, 1, 0 })
    end)
end)
