-- Functions that are too large for one pass or one record, and so run in several.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local fusion = require("spec.support.fusion")

fusion.record_everything(before_each, after_each)

local function check(fn, x)
    x = x or tn.range(1, 1000)
    expect.same(tn.fuse(fn)(x), fn(x))
end

local function repeated(times, step)
    return function(x)
        for k = 1, times do
            x = step(x, k)
        end
        return x
    end
end

describe("a fused function", function()
    it("keeps hundreds of values alive at once", function()
        for _, count in ipairs({ 250, 257, 1100 }) do
            check(function(x)
                local terms = { -x }
                for k = 2, count do
                    terms[k] = terms[k - 1] + k
                end
                for k = count, 2, -1 do
                    x = terms[k] - x
                end
                return x
            end)
        end
    end)

    it("has any number of operations and casts", function()
        check(repeated(3000, function(x, k)
            return k - x
        end))
        check(repeated(400, function(x)
            return x:astype("int8"):sin() + x
        end))
    end)

    it("uses a value twice at each of many levels", function()
        check(repeated(200, function(x)
            return (x + x:roll(1)) * 0.5
        end))
    end)

    it("reads any number of tensors", function()
        local rows = { tn.range(1, 100000):reshape(100, 1000):unstack() }
        check(repeated(100, function(x, k)
            return x + rows[k]
        end))
    end)

    it("has any number of writes that each wait for the one before", function()
        local tensors = {}
        for k = 1, 20000 do
            tensors[k] = tn.full(4096, k % 100, "int8")
        end
        local last = tn.fuse(function()
            for k = 1, #tensors - 1 do
                tensors[k]:copy_(tensors[k + 1])
            end
            return tensors[#tensors - 1]:get(1)
        end)()
        assert.same({ 0, 2 }, { last, tensors[1]:get(4096) })
    end)

    it("has any number of results", function()
        local results = tn.fuse(function(x)
            local list = {}
            for k = 1, 100 do
                list[k] = x * k
            end
            return list
        end)(tn.ones(2))
        for k = 1, 100 do
            expect.values(results[k], { k, k })
        end
    end)

    it("takes more axes than a pass has", function()
        check(function(x)
            return (x + x.T) * x:flip(3):roll(1, 5)
        end, tn.range(1, 512):reshape(2, 2, 2, 2, 2, 2, 2, 2, 2))
    end)

    it("raises when it is nested too deeply, after the writes so far", function()
        local x, depth, descend = tn.zeros(2), 0, nil
        descend = tn.fuse(function()
            x:add_(1)
            depth = depth + 1
            descend()
        end)
        assert.has_error(descend)
        assert.is_true(depth > 50)
        expect.values(x, { depth, depth })
    end)
end)
