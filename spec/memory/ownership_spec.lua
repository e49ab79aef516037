-- Handles: freeing them, and scopes.
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local refused = expect.refused

describe("free", function()
    it("drops one handle, and other views live on", function()
        local t = tn.arange(4)
        local view = t:flip()
        t:free()
        t:free()
        assert.is_false(t.is_valid)
        assert.is_true(tn.is_tensor(t))
        expect.values(view, { 3, 2, 1, 0 })
    end)

    it("makes every use raise", function()
        local t, other = tn.ones { 2, 2 }, tn.ones { 2, 2 }
        t:free()
        local uses = [[t.shape; t.dtype; t.size; t.T; #t; t[1]; t:len(1); t:get(1, 1); t:sum();
            t:set(1, 1, 0); t:totable(); t:tobytes(); t:buffer(); t:alias(); t:reshape(4); t + 1;
            other + t;
            other:copy_(t); tn.add(other, other, t); tn.zeros_like(t); tn.tensor(t); t:to_dlpack()]]
        for use in uses:gmatch("[^;]+") do
            expect.raises(function()
                runtime.compile("local tn, t, other = ... return " .. use)(tn, t, other)
            end, "freed")
        end
    end)

    it("never kills the source of a result", function()
        local t = tn.ones(3)
        local results = [[t:alias(); t:reshape(3); t:flatten(); t:contiguous(); t:readonly(); t[{}];
            tn.asarray(t); t:view("float64"); t:broadcast_to({ 3 }); t:permute_dims({ 1 })]]
        for result in results:gmatch("[^;]+") do
            runtime.compile("local tn, t = ... return " .. result)(tn, t):free()
            assert.is_true(t.is_valid, result)
        end
    end)

    if runtime.version >= 54 then
        it("is what <close> does, on an error too", function()
            local closing = runtime.compile("local t <close>, action = ... action()")
            for _, action in ipairs { os.clock, error } do
                local t = tn.ones(1)
                pcall(closing, t, action)
                assert.is_false(t.is_valid)
            end
        end)
    end
end)

describe("scope", function()
    it("passes arguments and results, nil included", function()
        local function echo(...)
            return select("#", ...), ...
        end
        assert.same({ 3, 1 }, { tn.scope(echo, 1, nil, nil) })
        assert.equal(4, select("#", tn.scope(echo, 1, nil, nil)))
        refused("scope", { 5 }, "function")
    end)

    it("frees what was made inside, and nothing older", function()
        local older, made, view = tn.ones(2), nil, nil
        tn.scope(function()
            made, view = older + 1, older:flip()
            older:add_(1)
        end)
        assert.same({ true, false, false }, { older.is_valid, made.is_valid, view.is_valid })
    end)

    it("frees on an error, and passes the error on untouched", function()
        local problem, made = {}, nil
        local ok, raised = pcall(tn.scope, function()
            made = tn.ones(1)
            error(problem)
        end)
        assert.same({ false, false }, { ok, made.is_valid })
        assert.equal(problem, raised)
        assert.is_true(tn.ones(1).is_valid)
    end)

    it("spares what is returned, in tables as well", function()
        local direct, holder = tn.scope(function()
            local holder = { list = { { tn.ones(1) } }, [tn.ones(2)] = "key" }
            holder.loop = holder
            return tn.arange(3):flip(), holder
        end)
        expect.values(direct, { 2, 1, 0 })
        assert.is_true(holder.list[1][1].is_valid)
        for key in pairs(holder) do
            assert.is_true(type(key) == "string" or key.is_valid)
        end
    end)

    it("searches a deeply nested result without overflowing", function()
        local innermost
        tn.scope(function()
            innermost = tn.ones(1)
            local chain = innermost
            for _ = 1, 20000 do
                chain = { chain }
            end
            return chain
        end)
        assert.is_true(innermost.is_valid)
    end)

    it("hands returned tensors to the enclosing scope, but not kept ones", function()
        local returned, kept
        tn.scope(function()
            returned = tn.scope(function()
                kept = tn.keep(tn.ones(1))
                return tn.ones(1)
            end)
            assert.is_true(returned.is_valid)
        end)
        assert.same({ false, true }, { returned.is_valid, kept.is_valid })
    end)

    it("does not adopt an older tensor that an inner scope returns", function()
        local older = tn.ones(1)
        tn.scope(function()
            tn.scope(function()
                return older
            end)
        end)
        assert.is_true(older.is_valid)
    end)

    it("leaves the tensors of other coroutines alone", function()
        local theirs, ours
        tn.scope(function()
            theirs = coroutine.wrap(function()
                return tn.ones(1)
            end)()
            ours = tn.ones(1)
        end)
        assert.same({ true, false }, { theirs.is_valid, ours.is_valid })
    end)

    it("raises on a yield, and still frees", function()
        local made
        local ok, message = coroutine.resume(coroutine.create(function()
            tn.scope(function()
                made = tn.ones(1)
                coroutine.yield()
            end)
        end))
        assert.same({ false, false }, { ok, made.is_valid })
        assert.matches("yield", message)
    end)

    it("lets the collector free garbage before it ends", function()
        runtime.collect()
        local before = tn.memory().live
        tn.scope(function()
            for _ = 1, 20 do
                tn.empty(2 ^ 20, "uint8")
            end
            runtime.collect()
            assert.is_true(tn.memory().live - before < 2 ^ 22)
        end)
    end)

    it("says that it freed a tensor, which is still one", function()
        local stored, by_hand
        tn.scope(function()
            stored, by_hand = tn.ones { 2, 2 }, tn.ones(1)
            by_hand:free()
        end)
        assert.is_true(tn.is_tensor(stored))
        assert.equal(tostring(by_hand), tostring(stored))
        local uses = [[t.shape; t.mT; #t; t[1]; t:get(1, 1); t:set(1, 1, 0); t:sum(); -t; t + 1;
            tn.ones({ 2, 2 }) + t; t:slice(1, 1, 1); t:reshape(4); tn.concat({ t })]]
        for use in uses:gmatch("[^;]+") do
            local _, message =
                pcall(runtime.compile("local tn, t = ... return " .. use), tn, stored)
            assert.matches("has been freed by the tn.scope.*tn.keep.*copy_", message)
        end
        stored:free()
        assert.matches("has been freed$", select(2, pcall(tn.sum, by_hand)))
    end)

    it("frees, spares and keeps among many tensors, large or small", function()
        for _, count in ipairs { 5, 300, 5000, 5 } do
            local made = {}
            tn.scope(function()
                tn.scope(function()
                    local returned = {}
                    for k = 1, count do
                        made[k] = tn.zeros(k % 2000 == 200 and 1e5 or 1)
                        returned[k] = k % 3 == 0 and made[k] or nil
                    end
                    for k = 1, count, 3 do
                        tn.keep(made[k])
                    end
                    return returned
                end)
                for k = 1, count do
                    assert.equal(k % 3 ~= 2, made[k].is_valid)
                end
            end)
            for k = 1, count do
                assert.equal(k % 3 == 1, made[k].is_valid)
            end
        end
    end)

    it("frees even what the collector has found and not yet finalised", function()
        local a = tn.ones(3)
        for count = 1000, 20000, 1000 do
            runtime.collect()
            local before = tn.memory().live
            tn.scope(function()
                for _ = 1, count do
                    local _ = a + a
                end
            end)
            assert.equal(before, tn.memory().live)
        end
    end)

    it("lets a result outlive the finaliser of an object that was made for it", function()
        local total
        tn.scope(function()
            local held = tn.ones(3)
            runtime.on_collect(function()
                total = held.is_valid and held:sum()
            end)
            return held
        end)
        runtime.collect()
        assert.equal(3, total)
    end)

    it("leaves to the collector what it does not free", function()
        local function make()
            tn.keep(tn.ones(2))
            return tn.ones(3), { tn.ones(4) }
        end
        runtime.collect()
        local before = tn.memory().live
        tn.scope(tn.scope, make)
        pcall(tn.scope, function()
            error(tn.ones(1))
        end)
        tn.scope(function()
            for _ = 1, 1000 do
                tn.ones(100)
            end
            runtime.collect()
            assert.is_true(tn.memory().live - before < 4e5)
        end)
        runtime.collect()
        assert.equal(before, tn.memory().live)
    end)

    it("gives up its small garbage when memory runs short", function()
        runtime.collect()
        tn.configure { memory_limit = tn.memory().live + 5e4 }
        finally(function()
            tn.configure { memory_limit = math.huge }
        end)
        local a = tn.ones(500)
        tn.scope(function()
            for _ = 1, 100 do
                assert.equal(1000, (a + a):sum())
            end
        end)
    end)

    it("frees the tensor that an older exclusive one became", function()
        local older, moved = tn.exclusive { 1 }, nil
        tn.scope(function()
            moved = older:into_tensor()
        end)
        assert.is_false(moved.is_valid)
    end)

    it("leaves no garbage of its own", function()
        local state = { position = tn.ones(3), list = {} }
        local function step()
            return tn.keep(state)
        end
        local function nested()
            return tn.scope(step)
        end
        tn.scope(nested)
        collectgarbage("stop")
        local before = collectgarbage("count")
        for _ = 1, 5000 do
            tn.scope(nested)
        end
        local growth = collectgarbage("count") - before
        collectgarbage("restart")
        assert.is_true(growth < 50, growth)
    end)

    it("raises when nested without end", function()
        local function descend()
            tn.scope(descend)
        end
        expect.raises(descend, "overflow")
    end)
end)
