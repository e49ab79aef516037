-- What really fuses: each case gives the plain bits, in few passes and with little memory.
local tn = require("moontensor")
local fusion = require("spec.support.fusion")
local runtime = require("spec.support.runtime")

local function state()
    local rng = tn.random.new(1)
    return {
        a = rng:uniform({ 300, 250 }, "float32"),
        b = rng:uniform({ 300, 250 }, "float32"),
        row = rng:uniform({ 250 }, "float32"),
        points = rng:integers(0, 9, { 30000, 3 }):astype("float32"),
        bytes = rng:integers(0, 255, { 300, 250 }):astype("uint8"),
    }
end

local function compile(body)
    local head = "local a, b, row, points, bytes = s.a, s.b, s.row, s.points, s.bytes"
    return runtime.compile(("local tn = ... return function(s) %s %s end"):format(head, body))(tn)
end

-- The passes and the bytes of intermediate results, once the results are found to be right.
local function cost_of(body)
    local fn, plain, fused, got = compile(body), state(), state(), nil
    local passes, bytes = fusion.cost(function()
        got = tn.fuse(fn)(fused)
    end)
    assert(got == fn(plain), "the result differs")
    for name, tensor in pairs(plain) do
        assert(fused[name] == tensor, name .. " differs")
    end
    return passes, bytes
end

describe("one pass with no intermediate result does", function()
    for name, body in pairs({
        arithmetic = "a:copy_(a * b + b * 2 - tn.exp(a) / 3)",
        broadcasts = "a:copy_((b - row) * row + b:slice(2, 1, 1))",
        casts = "a:copy_((bytes:astype('float32') / 255 + b):astype('float64') * 2)",
        choices = "a:copy_(tn.where(b:gt(0.5), -a, a * 2))",
        ["methods that write"] = "b:add_(a * 0.1):mul_(0.9) a:add_(b * 0.1)",
        ["a masked write"] = "a:mul_(b + 1, { where = b:gt(0.5) })",
        slices = "a[{ { 2, -2 } }] = (b:slice(1, 1, -3) + b:slice(1, 3)) * 0.5",
        transposes = "a.T:copy_(b.T * 2 + 1)",
        ["a short last axis"] = "points:add_(points * { 1, 2, 3 } - 1)",
        ["a nested call"] = "a:copy_(tn.fuse(tn.add)(a * 2, b) * 3)",
    }) do
        it(name, function()
            assert.same({ 1, 0 }, { cost_of(body) })
        end)
    end
end)

describe("no intermediate result as large as an operand is made for", function()
    for name, body in pairs({
        roll = "a:copy_(b:roll(1, 1) + b:roll(-1, 2) - b * 2)",
        pad = "local p = b:pad(1) a:copy_(p[{ { 1, -3 }, { 2, -2 } }] + p[{ { 2, -2 }, { 3 } }])",
        ["a whole reduction"] = "return (a * b):gt(0.25):sum()",
        ["a reduction down columns"] = "row:copy_((a - b):abs():max(1))",
        ["a reduction midway"] = "a:sub_((a * b):max(1) * 2)",
        ["a reduction of a short last axis"] = "return (points * points):sum(2):max()",
        ["a result that is never used"] = "local _ = tn.exp(a) * b",
    }) do
        it(name, function()
            local _, bytes = cost_of(body)
            assert.is_true(bytes < 300 * 250, bytes)
        end)
    end
end)

describe("the counts", function()
    it("show an intermediate result that sort needs", function()
        local _, bytes = cost_of("a:copy_((a * b + 1):sort())")
        assert.is_true(bytes >= 300 * 250 * 4, bytes)
    end)

    it("show no pass for tiny tensors, which run at once", function()
        assert.equal(0, (cost_of("row:add_(row * 2 + 1)")))
    end)
end)
