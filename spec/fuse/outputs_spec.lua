-- Tensors or options beyond a fused function's declared parameters.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local fusion = require("spec.support.fusion")
local strided = require("spec.support.strided")

fusion.record_everything(before_each, after_each)

local function add(a, b)
    return a + b
end

local row_squares = tn.fuse(function(x)
    return (x * x):sum(2)
end)

local double_and_total = tn.fuse(function(x)
    return x * 2, x:sum(1)
end)

local function grid()
    return tn.tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
end

describe("a fused reduction with an output", function()
    it("writes to any layout", function()
        local x = tn.stack({ grid(), -grid() * 2 })
        for _, out in ipairs(strided(tn.full({ 2, 3 }, 99))) do
            assert.is_true(rawequal(out.tensor, row_squares(x, out.tensor)))
            expect.values(out.tensor, { { 17, 29, 45 }, { 68, 116, 180 } })
        end
    end)

    it("keeps the reduced axes if asked to", function()
        local highest = tn.fuse(function(x)
            return (-x):max(1, { keepdims = true })
        end)
        for _, out in ipairs(strided(tn.zeros({ 1, 3 }))) do
            expect.values(highest(grid(), out.tensor), { { -1, -2, -3 } })
        end
    end)

    it("converts to the output's dtype, and never from floats to integers", function()
        expect.tensor(row_squares(grid(), tn.zeros(2, "float32")), "float32", { 2 }, { 14, 77 })
        local whole = tn.zeros(2, "int32")
        expect.raises(function()
            row_squares(grid(), whole)
        end, "float64", "int32")
        expect.values(whole, { 0, 0 })
    end)

    it("is broadcast to the output", function()
        expect.values(row_squares(grid(), tn.zeros({ 2, 2 })), { { 14, 77 }, { 14, 77 } })
    end)

    it("gives the identity for no elements, or raises before it has written anything", function()
        expect.values(row_squares(tn.zeros({ 2, 0 }), tn.ones(2)), { 0, 0 })
        local total_and_least = tn.fuse(function(x)
            return x:sum(2), x:min(2)
        end)
        local total = tn.ones(2)
        expect.raises(function()
            total_and_least(tn.zeros({ 2, 0 }), total, tn.ones(2))
        end, "min: ")
        expect.values(total, { 1, 1 })
    end)

    it("leaves alone what a mask excludes", function()
        local out = tn.full(2, 99)
        row_squares(grid(), { out = out, where = tn.tensor({ false, true }) })
        expect.values(out, { 99, 77 })
    end)

    it("reads the mask first, where the mask is an output", function()
        local tests = tn.fuse(function(x)
            return x:gt(5):any(2), x:gt(0):all(2)
        end)
        local first, second = tn.tensor({ true, true }), tn.tensor({ false, false })
        tests(grid(), { out = { first, second }, where = first })
        expect.values({ first:totable(), second:totable() }, { { false, true }, { true, true } })
    end)
end)

describe("a fused function of two results", function()
    it("fills both outputs", function()
        local double, total = tn.zeros({ 3, 2 }).T, tn.zeros(3):flip()
        double_and_total(grid(), double, total)
        expect.values(double, { { 2, 4, 6 }, { 8, 10, 12 } })
        expect.values(total, { 5, 7, 9 })
    end)

    it("broadcasts an elementwise result to its output", function()
        local double = tn.zeros({ 2, 2 })
        double_and_total(tn.tensor({ 1, 2 }), double, tn.zeros({}))
        expect.values(double, { { 2, 4 }, { 2, 4 } })
    end)

    it("takes an empty input", function()
        local double, total = double_and_total(tn.zeros({ 0, 2 }))
        expect.tensor(double, "float64", { 0, 2 })
        expect.values(total, { 0, 0 })
    end)
end)

describe("the output of a fused function", function()
    it("trails the declared parameters or is named, and is returned", function()
        local f, x, out = tn.fuse(add), tn.tensor({ 1, 2 }), tn.zeros(2)
        assert.is_true(rawequal(out, f(x, x, out)))
        expect.values(out, { 2, 4 })
        assert.is_true(rawequal(out, f(x, 10, { out = out })))
        expect.values(out, { 11, 12 })
    end)

    it("is written only where a mask is true", function()
        local f, x, out = tn.fuse(add), tn.tensor({ 1, 2 }), tn.zeros(2)
        expect.values(f(x, 1, { out = out, where = { false, true } }), { 0, 3 })
        expect.values(f(x, 5, out, { where = x:lt(2) }), { 6, 3 })
    end)

    it("receives the result as by copy_", function()
        local f, third = tn.fuse(tn.div), tn.ones(2, "float32") / 3
        local wide = f(tn.ones(2, "float32"), 3, { out = tn.zeros({ 2, 2 }) })
        expect.same(wide, tn.zeros({ 2, 2 }):copy_(third))
        expect.same(f(tn.ones(2), 3, { out = tn.zeros(2, "float32") }), third)
    end)

    it("must have the result's dtype if it is of integers, so that nothing wraps unseen", function()
        local f, bytes = tn.fuse(add), tn.tensor({ 200, 1 }, "uint8")
        for _, dtype in ipairs({ "int32", "int8", "uint16", "float32" }) do
            local out = tn.ones(2, dtype)
            expect.raises(function()
                f(bytes, bytes, out)
            end, "fuse: ", "uint8", dtype)
            expect.values(out, { 1, 1 })
        end
        expect.values(f(bytes, bytes, tn.ones(2, "uint8")), { 144, 2 })
    end)

    it("of integers takes a count, which the function gives as a Lua number", function()
        local count = tn.fuse(function(x)
            return x:gt(1):count_nonzero()
        end)
        expect.tensor(count(grid(), tn.zeros({}, "int64")), "int64", {}, 5)
    end)

    it("is named for a variadic function, whose other tables are arguments", function()
        local last = tn.fuse(function(...)
            local value = select(select("#", ...), ...)
            return (type(value) == "table" and value.field or value) * 2
        end)
        local x, out = tn.ones(2), tn.zeros(2)
        expect.values(last(out, x), { 2, 2 })
        expect.values(last({ field = x }), { 2, 2 })
        expect.values({ x:sum(), out:sum() }, { 2, 0 })
        last(x, { out = out })
        expect.values(out, { 2, 2 })
    end)

    it("is not named by a mask alone, which a variadic function gets", function()
        local fill = tn.fuse(function(...)
            return tn.ones(2):fill_(...)
        end)
        assert.same({ 5, 1 }, fill(5, { where = tn.tensor({ true, false }) }):totable())
    end)

    it("is not looked for in a declared parameter", function()
        local settings = { out = tn.zeros(2), where = "here" }
        local place = tn.fuse(function(options)
            return options.where
        end)
        assert.equal("here", place(settings))
    end)

    it("cannot be given twice", function()
        expect.raises(function()
            row_squares(grid(), tn.zeros(2), { out = tn.zeros(2) })
        end, "fuse: ", "twice")
    end)

    it("may be given inside another fused function", function()
        local out = tn.zeros(2)
        local doubled = tn.fuse(function(x, y)
            return row_squares(x, y) * 2
        end)
        expect.values(doubled(grid(), out), { 28, 154 })
        expect.values(out, { 14, 77 })
    end)

    it("is never an argument that the function ignores", function()
        local b = tn.ones(2)
        tn.fuse(function(a, _)
            return a * 2
        end)(tn.ones(2), b)
        expect.values(b, { 1, 1 })
    end)

    it("may be an input, for several results too", function()
        local a, b = tn.arange(3000), tn.ones(3000)
        tn.fuse(function(p, q)
            return q, p + q
        end)(a, b, a, b)
        assert.is_true(a == tn.ones(3000) and b == tn.range(1, 3000))
        local total = tn.zeros({})
        tn.fuse(function(p)
            return p * 0, p:sum()
        end)(a, { out = { a, total } })
        assert.same({ 0, 3000 }, { a:max(), total:item() })
        tn.fuse(add)(b, b:flip(), b)
        assert.is_true(b == tn.full(3000, 3001))
    end)

    it("is unchanged by a refused call", function()
        local f, out = tn.fuse(add), tn.ones(2, "int8")
        local refusals = {
            { "astype", tn.ones(2), 1, out },
            { "(3", tn.ones(3, "int8"), 1, out },
            { "read-only", out, 1, out:readonly() },
            { "2 outputs", out, 1, out, out },
            { "needs out", out, 1, { where = { true, true } } },
            { "unknown option", out, 1, { into = out } },
        }
        for _, refusal in ipairs(refusals) do
            expect.raises(function()
                return f(refusal[2], refusal[3], refusal[4], refusal[5])
            end, "fuse:", refusal[1])
        end
        expect.values(out, { 1, 1 })
    end)
end)
