-- tn.fuse(fn) gives what fn gives, on every call.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local fusion = require("spec.support.fusion")
local runtime = require("spec.support.runtime")

fusion.record_everything(before_each, after_each)

local function three()
    return tn.tensor({ 1, 2, 3 })
end

describe("the arguments of a fused function", function()
    it("compare with numbers", function()
        local f = tn.fuse(function(x, k)
            if k == 0 then
                return x + 100
            end
            return x / k
        end)
        expect.values(f(three(), 2), { 0.5, 1, 1.5 })
        expect.values(f(three(), 0), { 101, 102, 103 })
    end)

    it("have their own types", function()
        local f = tn.fuse(function(k)
            return type(k)
        end)
        assert.same({ "number", "string", "table", "nil" }, { f(1), f("a"), f({ 1 }), f(nil) })
    end)

    it("are tensors, as is what is computed from them", function()
        local f = tn.fuse(function(x)
            return tn.is_tensor(x), tn.is_tensor(x * 2)
        end)
        assert.same({ true, true }, { f(three()) })
        assert.same({ false, false }, { f(3) })
    end)

    it("are keys of tables", function()
        local lookup = { 10, 20 }
        local f = tn.fuse(function(x, k)
            return x * (lookup[k] or 1)
        end)
        expect.values(f(three(), 2), { 20, 40, 60 })
        expect.values(f(three(), 1), { 10, 20, 30 })
        expect.values(f(three(), 3), { 1, 2, 3 })
    end)

    it("compare with strings", function()
        local f = tn.fuse(function(x, mode)
            return mode == "relu" and tn.nn.relu(x - 2) or x - 2
        end)
        expect.values(f(three(), "relu"), { 0, 0, 1 })
        expect.values(f(three(), "none"), { -1, 0, 1 })
    end)

    it("may be tables of tensors, functions and dtypes", function()
        local f = tn.fuse(function(world, finish, dtype)
            return finish(world.position + world.velocity):astype(dtype)
        end)
        local result = f({ position = three(), velocity = three() }, tn.negative, "int8")
        expect.tensor(result, "int8", { 3 }, { -2, -4, -6 })
    end)

    it("reach a variadic function in their number, nil included", function()
        local count = tn.fuse(function(...)
            return select("#", ...)
        end)
        assert.same({ 0, 1, 3 }, { count(), count(nil), count(three(), nil, nil) })
    end)
end)

describe("each call of a fused function", function()
    it("runs the function once", function()
        local runs = 0
        local f = tn.fuse(function(x)
            runs = runs + 1
            return x * runs
        end)
        f(three())
        f(three())
        expect.values(f(three()), { 3, 6, 9 })
    end)

    it("sees a changed upvalue, table or captured tensor", function()
        local number, list, tensor = 1, { 10, 20, 30 }, tn.full(3, 100)
        local f = tn.fuse(function(x)
            return x + number + list + tensor
        end)
        expect.values(f(three()), { 112, 123, 134 })
        number, list[1] = 2, 0
        tensor:fill_(500)
        expect.values(f(three()), { 503, 524, 535 })
    end)

    it("reads a table when the operation is called", function()
        local f = tn.fuse(function(x, list)
            local sum = x + list
            list[1] = 0
            return sum
        end)
        expect.values(f(three(), { 10, 20, 30 }), { 11, 22, 33 })
    end)

    it("draws new random numbers", function()
        local function jitter(x, rng)
            return x + rng:normal({ 3 }) * 2
        end
        local f, fused_rng, plain_rng = tn.fuse(jitter), tn.random.new(1), tn.random.new(1)
        local first, second = f(three(), fused_rng), f(three(), fused_rng)
        assert.is_false(first == second)
        expect.same(first, jitter(three(), plain_rng))
        expect.same(second, jitter(three(), plain_rng))
    end)

    it("writes to a captured tensor", function()
        local total = tn.zeros(3)
        local f = tn.fuse(function(x)
            total:add_(x * 2)
        end)
        f(three())
        f(three())
        expect.values(total, { 4, 8, 12 })
    end)

    it("branches on a reduction, even one that it returns", function()
        local f = tn.fuse(function(x)
            local m = x:gt(9):any()
            if m then
                return m, x * 0
            end
            return m, x + 1
        end)
        local any, result = f(three())
        expect.values({ any, result:totable() }, { false, { 2, 3, 4 } })
        any, result = f(three() * 10)
        expect.values({ any, result:totable() }, { true, { 0, 0, 0 } })
    end)

    it("follows the overlap of its own arguments", function()
        local f = tn.fuse(function(to, from)
            to:copy_(from * 10)
        end)
        for _, case in ipairs({
            { 1, 4, { 40, 50, 60, 4, 5, 6 } },
            { 2, 1, { 1, 10, 20, 30, 5, 6 } },
            { 1, 2, { 20, 30, 40, 4, 5, 6 } },
            { 2, 2, { 1, 20, 30, 40, 5, 6 } },
        }) do
            local x = tn.range(1, 6)
            f(x:slice(1, case[1], case[1] + 2), x:slice(1, case[2], case[2] + 2))
            expect.values(x, case[3])
        end
    end)
end)

describe("a fused function", function()
    it("keeps a result from before a write to its operand", function()
        local x = three()
        local before, after = tn.fuse(function()
            local before = x * 2
            x:fill_(5)
            return before, x * 2
        end)()
        expect.values({ before:totable(), after:totable() }, { { 2, 4, 6 }, { 10, 10, 10 } })
    end)

    it("may use what it cannot fuse, between what it can", function()
        local function mixed(x)
            local y = (x * 2):matmul(x.T + 1)
            y[1] = -y[2]:sort()
            return (y - y:mean()):take({ 2, 1 }, 1) + y:get(1, 1), tostring(y * 2)
        end
        local x = tn.range(1, 6):reshape(2, 3)
        local got, wanted = { tn.fuse(mixed)(x) }, { mixed(x) }
        expect.same(got[1], wanted[1])
        assert.equal(wanted[2], got[2])
    end)

    it("returns any values, and the very tensors that fn does", function()
        local x = three()
        local results = {
            tn.fuse(function()
                local double = x * 2
                return x, double, double, { nested = { x + 1 } }, "text"
            end)(),
        }
        assert.is_true(rawequal(x, results[1]) and rawequal(results[2], results[3]))
        expect.values(results[4].nested[1], { 2, 3, 4 })
        assert.equal("text", results[5])
        assert.equal(0, select("#", tn.fuse(function() end)()))
    end)

    it("returns views that share their memory", function()
        local whole, part = tn.fuse(function(x)
            local double = x * 2
            return double, double:slice(1, 2)
        end)(three())
        part:fill_(0)
        expect.values(whole, { 2, 0, 0 })
    end)

    it("must be a function", function()
        expect.refused("fuse", { 1 }, "function")
    end)

    it("cannot yield, and works afterwards", function()
        local f = tn.fuse(function(x, pause)
            x:add_(1)
            pause()
        end)
        local x = three()
        local ok, message = coroutine.resume(coroutine.create(function()
            f(x, coroutine.yield)
        end))
        assert.is_false(ok)
        assert.matches("yield", message)
        f(x, os.clock)
        expect.values(x, { 3, 4, 5 })
    end)

    it("shows its writes to a coroutine and to a finaliser", function()
        local x, seen = three(), {}
        local function look()
            seen[#seen + 1] = x:get(1)
        end
        tn.fuse(function()
            x:add_(10)
            coroutine.wrap(look)()
            x:add_(10)
            runtime.on_collect(look)
            runtime.collect()
        end)()
        assert.same({ 11, 21 }, seen)
    end)

    it("shows its writes to a loop that was compiled before it", function()
        local function total(x)
            local sum = 0
            for i = 1, 1000 do
                sum = sum + x:get(i)
            end
            return sum
        end
        local x = tn.ones(1000)
        assert.equal(1000, total(x))
        assert.same({ 3000, 6000 }, {
            tn.fuse(function()
                return total(x:mul_(3)), total(x * 2)
            end)(),
        })
    end)
end)

describe("an error in a fused function", function()
    it("arrives as it was raised, after the writes before it", function()
        local x, problem = three(), {}
        local _, caught = pcall(tn.fuse(function()
            x:add_(1)
            error(problem)
        end))
        assert.equal(problem, caught)
        expect.values(x, { 2, 3, 4 })
    end)

    it("is raised at the operation, in the same words", function()
        local reached = false
        for _, fault in ipairs({ tn.ones(2), tn.tensor({ 1, 1, 1 }, "complex64"), "text" }) do
            local function fails()
                local _ = (three() * 2):floor_divide(fault)
                reached = true
            end
            assert.equal(select(2, pcall(fails)), select(2, pcall(tn.fuse(fails))))
        end
        assert.is_false(reached)
    end)

    it("is raised at once for a small integer that does not fit, used or not", function()
        local bytes = tn.tensor({ 1, 100 }, "uint8")
        local ok, message = tn.fuse(function()
            return pcall(tn.mul, bytes + bytes, 2)
        end)()
        assert.is_false(ok)
        assert.matches("does not fit uint8", message)
    end)
end)

describe("the tensors and views that a fused function made", function()
    it("are freed, unless it returns or keeps them", function()
        local made = {}
        local returned = tn.fuse(function(x)
            made.result, made.view, made.kept = x * 2, x:flip(), tn.keep(x * 3)
            return made.result + 1
        end)(three())
        assert.same({ false, false }, { made.result.is_valid, made.view.is_valid })
        expect.values(made.kept, { 3, 6, 9 })
        expect.values(returned, { 3, 5, 7 })
    end)

    it("say what freed them, and name keep and copy_", function()
        for _, length in ipairs({ 3, 5000 }) do
            local world = { v = tn.zeros(length) }
            local step = tn.fuse(function(a)
                world.v = world.v + a
            end)
            step(1)
            for _, use in ipairs({ step, tn.sum, tn.totable }) do
                expect.raises(function()
                    use(world.v)
                end, "freed", "fuse", "keep", "copy_")
            end
        end
    end)

    it("are freed after an error too, except those kept", function()
        local lost, kept
        assert.is_false((pcall(tn.fuse(function()
            lost, kept = three() * 2, tn.keep(three() * 3)
            error("midway")
        end))))
        assert.is_false(lost.is_valid)
        expect.values(kept, { 3, 6, 9 })
    end)

    it("pass to the scope around it if returned", function()
        local inner = tn.fuse(tn.negative)
        for _, outer in ipairs({
            tn.scope,
            tn.fuse(function(fn)
                return fn()
            end),
        }) do
            local passed
            local total = outer(function()
                passed = inner(three())
                return passed:sum()
            end)
            assert.same({ -6, false }, { total, passed.is_valid })
        end
    end)

    it("may be freed before what was computed from them is used", function()
        local x = three()
        local result = tn.fuse(function()
            local double = x * 2
            local sum = double + x
            double:free()
            x:free()
            return sum
        end)()
        expect.values(result, { 3, 6, 9 })
    end)

    it("leave no memory in use", function()
        local x = tn.ones(5000)
        local f = tn.fuse(function()
            return ((x * 2):sort() + x:roll(1)):sum()
        end)
        f()
        runtime.collect()
        local live = tn.memory().live
        f()
        assert.equal(live, tn.memory().live)
    end)
end)
