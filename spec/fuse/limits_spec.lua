-- Fused functions at the sizes that docs/fusion.md allows, and just past them.
local tn = require("moontensor")
local expect = require("spec.support.expect")

local function refuses(fn, ...)
    expect.raises(function()
        tn.fuse(fn)(tn.ones(2))
    end, "fuse: ", ...)
end

describe("a fused function", function()
    it("keeps 250 values alive at once", function()
        local function spread(x)
            local terms = { -x }
            for k = 2, 250 do
                terms[k] = -terms[k - 1]
            end
            for k = 250, 2, -1 do
                x = terms[k] - x
            end
            return x
        end
        local x = tn.range(1, 1000)
        expect.same(tn.fuse(spread)(x), spread(x))
    end)

    it("is refused with too many operations, casts, tensors or results", function()
        local function repeated(times, step)
            return function(x)
                for k = 1, times do
                    x = step(x, k)
                end
                return x
            end
        end
        refuses(
            repeated(600, function(x)
                return -x
            end),
            "too many operations"
        )
        refuses(
            repeated(200, function(x)
                return x:astype("int8"):sin() + x
            end),
            "split"
        )
        refuses(
            repeated(15, function(x)
                return x + tn.ones(2)
            end),
            "14 tensors"
        )
        refuses(function(x)
            return x, x, x, x, x, x, x, x, x
        end, "too many results")
    end)

    it("gives separate tensors for a value that it returns twice", function()
        local first, second = tn.fuse(function(x)
            local double = x * 2
            return double, double
        end)(tn.ones(1))
        first:fill_(0)
        expect.values(second, { 2 })
    end)

    it("takes integers in relu, as the unfused one does, and in no other activation", function()
        local x = tn.tensor({ -1, 2 }, "int8")
        local function fused(activation)
            return tn.fuse(function(y)
                return activation(y)
            end)(x)
        end
        expect.tensor(fused(tn.nn.relu), "int8", { 2 }, { 0, 2 })
        expect.raises(function()
            fused(tn.nn.gelu)
        end, "gelu", "int8")
    end)
end)
