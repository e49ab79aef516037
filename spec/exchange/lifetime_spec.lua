-- A foreign deleter runs exactly once on every path, and ours is safe anywhere.
local expect = require("spec.support.expect")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local support = require("spec.exchange.support")
local tn = require("moontensor")

local elsewhere, literal = support.elsewhere, support.literal

for _, legacy in ipairs({ false, true }) do
    local name = legacy and "dltensor" or "dltensor_versioned"

    local function make()
        return (peer.make({ shape = { 2, 3 }, bytes = support.counting(6), legacy = legacy }))
    end

    local function deletions(struct)
        runtime.collect()
        return peer.deletions(struct)
    end

    describe("the deleter of a " .. name .. " runs once", function()
        it("after the last view is freed", function()
            local struct = make()
            local t = tn.from_dlpack(tn.capsule(struct, name))
            local row = t[2]
            t:free()
            assert.equal(0, deletions(struct))
            expect.values(row, { 4, 5, 6 })
            row:free()
            assert.equal(1, peer.deletions(struct))
            assert.equal(1, deletions(struct))
        end)

        it("after the last view is collected", function()
            local struct = make()
            local views = (function()
                return { tn.from_dlpack(tn.capsule(struct, name)).T }
            end)()
            assert.equal(0, deletions(struct))
            views[1] = nil
            assert.equal(1, deletions(struct))
        end)

        it("at once with copy = true", function()
            local struct = make()
            local t = tn.from_dlpack(tn.capsule(struct, name), { copy = true })
            assert.equal(1, peer.deletions(struct))
            expect.values(t, { { 1, 2, 3 }, { 4, 5, 6 } })
            t:free()
            assert.equal(1, deletions(struct))
        end)

        it("for a capsule that is never consumed", function()
            local struct = make()
            tn.capsule(struct, name)
            assert.equal(1, deletions(struct))
        end)

        if runtime.version >= 54 then
            it("when a capsule is closed", function()
                local struct = make()
                runtime.compile("local capsule <close> = ...")(tn.capsule(struct, name))
                assert.equal(1, peer.deletions(struct))
                assert.equal(1, deletions(struct))
            end)
        end

        it("but not after a refused import, which can be tried again", function()
            local fields =
                { shape = { 2 }, bits = 16, skip = 1, bytes = "\0\1\0\2\0", legacy = legacy }
            local capsule, struct = support.foreign(fields)
            assert.is_false(pcall(tn.from_dlpack, capsule, { copy = false }))
            assert.is_false(pcall(tn.from_dlpack, capsule, { cpy = true }))
            assert.equal(0, deletions(struct))
            expect.values(tn.from_dlpack(capsule), { 1, 2 })
            assert.equal(1, deletions(struct))
        end)

        for what, source in pairs({
            tensor = "KEPT = tn.from_dlpack(tn.capsule(%s, %q))[1]",
            capsule = "KEPT = tn.capsule(%s, %q)",
            ["capsule of an export"] = "KEPT = tn.from_dlpack(tn.capsule(%s, %q)):to_dlpack()",
            ["tensor that a finaliser makes then"] = [[
                KEPT = runtime.on_collect(function()
                    KEPT = tn.from_dlpack(tn.capsule(%s, %q))
                end)]],
            ["capsule that a finaliser makes then"] = [[
                KEPT = runtime.on_collect(function() KEPT = tn.capsule(%s, %q) end)]],
        }) do
            it("in lua_close, for a " .. what, function()
                local struct = make()
                elsewhere(source, literal(struct), name)
                assert.equal(1, peer.deletions(struct))
            end)
        end

        it("when another thread releases an export after lua_close", function()
            local struct = make()
            local source = [[
                local t = tn.from_dlpack(tn.capsule(%s, %q))
                return ("%%.0f"):format(peer.address(t:to_dlpack({ legacy = %s }):release()))]]
            local export =
                peer.pointer(tonumber(elsewhere(source, literal(struct), name, tostring(legacy))))
            assert.equal(0, peer.deletions(struct))
            assert.equal(support.counting(6), peer.read(peer.inspect(export, legacy).address, 6))
            peer.delete(export, legacy)
            assert.equal(1, peer.deletions(struct))
        end)
    end)
end

describe("an import", function()
    it("outlives the module that produced it", function()
        local source = [[
            local capsule = tn.capsule(require("dlpack_transient").make(), "dltensor_versioned")
            return tn.send(tn.from_dlpack(capsule))]]
        local t = tn.receive(elsewhere(source))
        assert.equal(42, t:item())
        t:free()
    end)
end)

describe("an export", function()
    it("outlives the only Lua state that ever loaded the module", function()
        local output = require("spec.support.child").output([=[
            local peer = require("dlpack_peer")
            local export = peer.pointer(tonumber((peer.run([[
                local tn, peer = require("moontensor"), require("dlpack_peer")
                local t = tn.frombytes("still here", { dtype = "uint8", shape = { 10 } })
                return ("%.0f"):format(peer.address(t:to_dlpack():release()))]]))))
            io.write(peer.read(peer.inspect(export).address, 10))
            peer.delete(export)]=])
        assert.equal("still here", output)
    end)

    it(
        "is refused, not crashed on, by a finaliser that runs after the module has closed",
        function()
            local output = require("spec.support.child").output([[
            local tn, capsule
            KEPT = require("spec.support.runtime").on_collect(function()
                io.write(tostring(pcall(tn.from_dlpack, capsule)), " ")
                io.write(tostring(pcall(capsule.release, capsule)))
            end)
            tn = require("moontensor")
            capsule = tn.zeros({ 2 }):to_dlpack()]])
            assert.equal("false false", output)
        end
    )

    it("that has gone back and forth 100,000 times is released without deep recursion", function()
        local t = tn.range(1, 16)
        for _ = 1, 100000 do
            local struct = peer.relay(t:to_dlpack():release())
            t:free()
            t = tn.from_dlpack(tn.capsule(struct, "dltensor_versioned"))
        end
        local last = t:to_dlpack():release()
        t:free()
        assert.equal(100000, peer.relays())
        peer.delete(last)
        assert.equal(0, peer.relays())
    end)

    it("leaves memory flat over 100,000 round trips through C", function()
        local t = tn.range(1, 16)
        local function go_round(count)
            for _ = 1, count do
                local back = tn.from_dlpack(
                    tn.capsule(peer.relay(t:to_dlpack():release()), "dltensor_versioned")
                )
                assert(back:get(16) == 16)
            end
        end
        local function usage()
            runtime.collect()
            return tn.memory().live, collectgarbage("count")
        end
        -- In coroutines, so that no stale stack slot keeps the last tensor.
        coroutine.wrap(go_round)(1000)
        local bytes, kilobytes = usage()
        coroutine.wrap(go_round)(100000)
        local bytes_after, kilobytes_after = usage()
        assert.equal(0, peer.relays())
        assert.equal(bytes, bytes_after)
        assert.is_true(kilobytes_after < kilobytes + 512)
    end)
end)

describe("a ticket", function()
    it("is redeemed once, without a copy", function()
        local t = tn.range(1, 6):reshape(2, 3):flip(2)
        local ticket = tn.send(t)
        local received = tn.receive(ticket)
        expect.same(received, t)
        assert.equal(t:data_ptr(), received:data_ptr())
        for _, action in ipairs({ tn.receive, tn.discard }) do
            expect.raises(function()
                action(ticket)
            end, "received or discarded already")
        end
    end)

    it("gives a tensor that outlives the state that sent it", function()
        local t = tn.receive(elsewhere("return tn.send(tn.range(1, 1000):reshape(10, 100)[10])"))
        assert.equal(901, t:get(1))
        assert.equal(95150, t:add_(1):sum())
    end)

    it("shares writes with another state", function()
        local t = tn.zeros({ 3 })
        elsewhere("tn.receive(%q):fill_(4)", tn.send(t))
        expect.values(t, { 4, 4, 4 })
    end)

    it("holds its storage until it is discarded", function()
        local capsule, struct = support.foreign()
        local t = tn.from_dlpack(capsule)
        local ticket = t:send()
        t:free()
        assert.equal(0, peer.deletions(struct))
        elsewhere("tn.discard(%q)", ticket)
        assert.equal(1, peer.deletions(struct))
    end)

    it("keeps a tensor read-only, unless a copy is asked for", function()
        local t = tn.ones({ 2 }):readonly()
        assert.is_false(tn.receive(tn.send(t)).is_writable)
        local copy = tn.receive(tn.send(t, { copy = true }))
        copy:fill_(3)
        expect.values(t, { 1, 1 })
    end)

    it("copies wrapped memory, unless copy is false", function()
        local owner = tn.range(1, 4)
        local t = tn.wrap(owner:data_ptr(), { dtype = "float64", shape = { 4 }, owner = owner })
        assert.are_not.equal(t:data_ptr(), tn.receive(tn.send(t)):data_ptr())
        assert.equal(
            t:data_ptr(),
            tn.receive(tn.send(t, { copy = false })):reshape(2, 2):data_ptr()
        )
    end)

    it("is never reused, and stands for nothing once any character is changed", function()
        local t, seen = tn.zeros({}), {}
        for _ = 1, 1000 do
            local ticket = tn.send(t)
            local secret = ticket:sub(-32)
            assert(not seen[secret])
            seen[secret] = true
            tn.discard(ticket)
        end
        local ticket = tn.send(t)
        for i = 1, #ticket do
            local other = ticket:sub(i, i) == "0" and "1" or "0"
            assert(not pcall(tn.receive, ticket:sub(1, i - 1) .. other .. ticket:sub(i + 1)))
        end
        for _, wrong in ipairs({ "", ticket .. "\0", ticket:sub(1, -2), 5, {} }) do
            expect.raises(function()
                tn.receive(wrong)
            end, "receive: ", "ticket")
        end
        expect.same(tn.receive(ticket), t)
    end)

    it("goes to exactly one of four states that race for it", function()
        local tickets = {}
        for i = 1, 500 do
            tickets[i] = ("%q"):format(tn.send(tn.full({ 1 }, i)))
        end
        local source = support.PRELUDE
            .. ([[
            local total = 0
            for _, ticket in ipairs({ %s }) do
                local ok, t = pcall(tn.receive, ticket)
                total = total + (ok and t:get(1) or 0)
            end
            return total]]):format(table.concat(tickets, ","))
        local a, b, c, d = peer.run(source, source, source, source)
        assert.equal(500 * 501 / 2, a + b + c + d)
    end)
end)
