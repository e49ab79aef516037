local tn = require("moontensor")
local expect = require("spec.support.expect")
local random = require("spec.support.random")
local runtime = require("spec.support.runtime")

local function add(a, b)
    return a + b
end

describe("a fused function", function()
    local x = tn.tensor({ 1, 2, 3 }, "float32")

    it("computes its expression, with operators, functions and methods", function()
        local exp = tn.exp
        local f = tn.fuse(function(a, b, k)
            return tn.where(a:gt(1), exp(a - a) * b + k, -a):clip(nil, 30)
        end)
        expect.tensor(
            f(x, { { 10 }, { 40 } }, 5),
            "float32",
            { 2, 3 },
            { { -1, 15, 15 }, { -1, 30, 30 } }
        )
    end)

    if runtime.has_integers then
        it("leaves // and the bit operators between Lua numbers to Lua", function()
            local zero = tn.zeros(1, "int64")
            for term in ("a//b a>>b a<<b a&b a|b a~b ~a"):gmatch("%S+") do
                local plain =
                    runtime.compile("return function(t, a, b) return t + (" .. term .. ") end")()
                local fused = tn.fuse(plain)
                for _, pair in ipairs({ { -8, 1 }, { 8, -1 }, { math.maxinteger - 2, 2 } }) do
                    local a, b = pair[1], pair[2]
                    assert.equal(plain(0, a, b), fused(zero, a, b):item(), term)
                    assert.equal(plain(0, a, b), tn.fuse(plain)(zero, a, b):item(), term)
                end
            end
        end)

        it("lets integers wrap on their way to a tensor, as Lua does", function()
            local low_bits = runtime.compile("return function(t, k) return t & -1 >> 64 - k end")()
            expect.values(tn.fuse(low_bits)(tn.tensor({ 255 }, "uint8"), 4), { 15 })
            local doubled = tn.fuse(function(t, k)
                return t + k * 2
            end)
            expect.values(doubled(tn.zeros(1, "int64"), math.maxinteger), { -2 })
        end)
    end

    it("is traced once for each combination of dtypes", function()
        local seen = {}
        local f = tn.fuse(function(a, k)
            seen[#seen + 1] = (a * k).dtype
            return a * k
        end)
        expect.values(f(x, 2), { 2, 4, 6 })
        expect.values(f(tn.ones({ 1, 2 }, "float32"), 0.5), { { 0.5, 0.5 } })
        expect.tensor(f(x:astype("int8"), 3), "int8", { 3 }, { 3, 6, 9 })
        assert.same({ "float32", "int8" }, seen)
    end)

    it("holds what it captured at the first call, even past a scope", function()
        local number, list, tensor = 1, { 10, 20, 30 }, tn.full(3, 100, "float32")
        local f = tn.fuse(function(a)
            return a + number + list + tensor + tn.full(3, 1000, "float32")
        end)
        tn.scope(function()
            f(x)
        end)
        number, list[1] = 0, 0
        tensor:fill_(0):free()
        expect.values(f(x), { 1112, 1123, 1134 })
    end)

    it("applies the rules for Lua numbers to each call's values", function()
        local bytes = tn.tensor({ 1, 200 }, "uint8")
        local less, plus = tn.fuse(tn.lt), tn.fuse(add)
        expect.values(less(bytes, 2), { true, false })
        expect.values(less(bytes, 200.5), { true, true })
        expect.values(plus(bytes, 1), { 2, 201 })
        expect.raises(function()
            return plus(bytes, 0.5)
        end, "astype")
        local scale = tn.fuse(function(a, k)
            return a * (k / 2 + tn.sqrt(k))
        end)
        expect.tensor(scale(bytes:astype("int16"), 4), "int16", { 2 }, { 4, 800 })
        assert.equal(12, scale(3, 4))
    end)

    it("sees booleans and nil as they are", function()
        local f = tn.fuse(function(a, negate, high)
            return (negate and -a or a):clip(nil, high)
        end)
        expect.values(f(x, true), { -1, -2, -3 })
        expect.values(f(x, false, 2), { 1, 2, 2 })
    end)

    it("casts, with saturation if asked", function()
        local f = tn.fuse(function(a)
            local wide = tn.astype(a * 100, "int32")
            return wide:astype("uint8"), wide:astype("uint8", { saturate = true })
        end)
        local wrapped, clamped = f(x)
        expect.tensor(wrapped, "uint8", { 3 }, { 100, 200, 44 })
        expect.tensor(clamped, "uint8", { 3 }, { 100, 200, 255 })
    end)

    it("gives each result its own shape and storage", function()
        local results = {
            tn.fuse(function(a, b)
                local sum = a + b
                return a, sum, sum, b * 2, sum:max(), 7
            end)(x, tn.tensor({ { 10 } })),
        }
        results[1]:fill_(0)
        results[2]:fill_(0)
        expect.values(x, { 1, 2, 3 })
        expect.tensor(results[3], "float64", { 1, 3 }, { { 11, 12, 13 } })
        expect.tensor(results[4], "float64", { 1, 1 }, { { 20 } })
        assert.same({ 13, 7 }, { results[5], results[6] })
    end)

    it("includes the activations of tn.nn", function()
        local function layer(a, k)
            return tn.nn.gelu(a - 2, { approximate = "tanh" }) * tn.nn.silu(k) + tn.nn.gelu(a)
        end
        assert.is_true(tn.fuse(layer)(x, 0.5) == layer(x, 0.5))
        expect.tensor(tn.fuse(tn.nn.relu)(tn.tensor({ -1, 2 }, "int8")), "int8", { 2 }, { 0, 2 })
    end)

    it("may call another", function()
        local inner = tn.fuse(add)
        local outer = tn.fuse(function(a)
            return inner(a, 1) * 2
        end)
        expect.values(outer(x), { 4, 6, 8 })
    end)

    it("names shapes that do not broadcast, and operands that are freed", function()
        local f, freed = tn.fuse(add), x:copy()
        expect.raises(function()
            return f(x, tn.ones(2))
        end, "fuse:", "(3", "(2")
        freed:free()
        expect.raises(function()
            return f(x, freed)
        end, "freed")
    end)

    it("refuses an expression that is too large for it", function()
        expect.raises(function()
            return tn.fuse(function(a)
                for _ = 1, 600 do
                    a = a:abs()
                end
                return a
            end)(x)
        end, "split it")
        expect.raises(function()
            return tn.fuse(function(a)
                for k = 1, 14 do
                    a = a + tn.full(3, k)
                end
                return a
            end)(x)
        end, "split the expression")
    end)

    it("shortens its blocks to hold many values at once", function()
        local function polynomial(a)
            local terms = {}
            for k = 1, 60 do
                terms[k] = a * (k + 0.5)
            end
            for k = 1, 60 do
                a = a + terms[k]
            end
            return a
        end
        local long = tn.linspace(0, 1, 1001)
        assert.is_true(tn.fuse(polynomial)(long) == polynomial(long))
    end)
end)

describe("the output of a fused function", function()
    it("trails the arguments or is named, and joins in the last promotion", function()
        local f, bytes = tn.fuse(add), tn.tensor({ 200, 1 }, "uint8")
        local out = tn.zeros(2, "int32")
        assert.is_true(rawequal(out, f(bytes, bytes, out)))
        expect.values(out, { 400, 2 })
        expect.values(f(bytes, 0, { out = out, where = { false, true } }), { 400, 1 })
        expect.values(tn.fuse(tn.sub)(bytes, 201, { out = out }), { -1, -200 })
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
            { "must be a tensor", out, 1, 2 },
            { "surplus", out, 1, out, out },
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

    it("spares a call all allocation", function()
        local frame, out = tn.ones({ 40, 50, 3 }, "uint8"), tn.zeros({ 40, 50, 3 }, "float32")
        local f = tn.fuse(function(pixels, k)
            return (pixels:astype("float32") / (k + 1) - { 0.25, 0.5, 0 }) * 2
        end)
        f(frame, 0, out)
        collectgarbage()
        collectgarbage("stop")
        tn.configure({ memory_limit = tn.memory().live })
        local before = collectgarbage("count")
        local ok, problem = pcall(function()
            for _ = 1, 2000 do
                f(frame, 1, out)
            end
        end)
        local growth = collectgarbage("count") - before
        tn.configure({ memory_limit = math.huge })
        collectgarbage("restart")
        assert(ok, problem)
        assert.is_true(growth < 32, growth) -- kilobytes; LuaJIT's traces take a few
        expect.values(out[{ 40, 50 }], { 0.5, 0, 1 })
    end)
end)

describe("tracing", function()
    local refusals = {
        ["if x:gt(0) then return x end return -x"] = "branching",
        ["if x:any() then return x end"] = "branching",
        ["if x > 0 then return x end"] = "branching",
        ["if k < 1 then return x end"] = "branching",
        ["return x < x"] = "branching",
        ["return x:astype('int8', {device = 'opencl:0'})"] = "device",
        ["return x:sort()"] = "sort",
        ["return tn.reshape(x, {-1})"] = "reshape",
        ["return x[1]"] = "indexing",
        ["x[1] = 0"] = "assigning",
        ["return x * x.size"] = "size",
        ["return x * #x"] = "#",
        ["return x:add_(1)"] = "add_",
        ["return tn.exp(x, x)"] = "writes",
        ["return x - x:mean()"] = "must come last",
        ["return x + {k, k}"] = "table",
        ["return x * math.sqrt(k)"] = "Lua value",
        ["return"] = "returns nothing",
        ["return 'x'"] = "result #1",
    }
    for body, fragment in pairs(refusals) do
        it("refuses `" .. body .. "`", function()
            local fn =
                runtime.compile("local tn = ... return function(x, k) " .. body .. " end")(tn)
            expect.raises(function()
                return tn.fuse(fn)(tn.ones(2), 4)
            end, "fuse: cannot trace", fragment)
        end)
    end

    it("passes on the function's own errors, and those of its operations", function()
        local problem = {}
        local failing = tn.fuse(function()
            error(problem)
        end)
        assert.equal(problem, select(2, pcall(failing)))
        expect.raises(function()
            return tn.fuse(tn.bitwise_and)(tn.ones(2), 1)
        end, "bitwise_and:", "float64")
        expect.raises(function()
            return tn.fuse(1)
        end, "fuse:", "function")
    end)

    it("refuses a tracer that outlived its trace", function()
        local escaped
        tn.fuse(function(a)
            escaped = a
            return a
        end)(tn.ones(2))
        assert.has_error(function()
            return escaped + 1
        end)
        expect.raises(function()
            return tn.fuse(function(a)
                return a + escaped
            end)(tn.ones(2))
        end, "another trace")
    end)
end)

describe("the decoder of traces", function()
    it("raises or answers, whatever code it is given", function()
        local run_fused, rng = require("moontensor.core").internal.run_fused, random(1)
        -- (x + 2):sum(1), which is then damaged.
        local code = { 1, 0, 4, 0, 1, 1, 0, 0, 1, 2, 0, 0, 0, 5, 1, 3, 0, 0, 0, 1 }
        local values = { tn.ones({ 3, 2 }), 2, 1, "int8" }
        expect.values(run_fused(code, values), { 9, 9 })
        local refused = 0
        for _ = 1, 3000 do
            local damaged = { runtime.unpack(code) }
            for _ = 1, rng:integer(1, 3) do
                local word = rng:choice({ rng:integer(0, 5), rng:integer(-1, 90), 254, 255, 1e10 })
                damaged[rng:integer(1, #code)] = word
            end
            refused = refused + (pcall(run_fused, damaged, values) and 0 or 1)
        end
        assert.is_true(refused > 0 and refused < 3000)
        expect.same(values[1], tn.ones({ 3, 2 }))
    end)
end)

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

describe("a fused function over long rows", function()
    local scale = tn.fuse(function(x, factor, shift)
        return x:astype("float32") * factor + shift
    end)

    it("takes a constant for each row, whatever the layout", function()
        for _, shape in ipairs({ { 3, 1100 }, { 4, 5003 }, { 7, 2050 }, { 2, 70001 } }) do
            local rows, columns = shape[1], shape[2]
            local factor = tn.range(1, rows):astype("float32"):reshape(rows, 1)
            local shift = (factor * 10):astype("int16")
            local pixels = (tn.arange(rows * columns) % 251):astype("uint8")
            for _, x in ipairs({ pixels:reshape(shape), pixels:reshape(columns, rows).T }) do
                local expected = x:astype("float32") * factor + shift
                expect.same(scale(x, factor, shift), expected)
                local out, mask = tn.zeros(shape), x:gt(100)
                scale(x, factor, shift, { out = out, where = mask })
                expect.same(out, tn.where(mask, expected, 0):astype("float64"))
            end
        end
    end)
end)
