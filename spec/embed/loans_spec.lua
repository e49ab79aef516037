local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local lender = require("lender")

describe("a C module that links nothing", function()
    it("has the whole interface through mt_lua_api", function()
        local failed, made = lender.check_interface()
        assert.equal(0, failed)
        assert.is_true(made > 150)
    end)

    it("stays loaded for a tensor that outlives its state #posix", function()
        local sender = [[report(require("moontensor").send(require("lender").wrapped()))]]
        local source = [[
            local tn = require("moontensor")
            local ticket = require("processes").in_states(%q):match("%%S+")
            tn.receive(ticket):free()]]
        assert.equal("released\n", child.output(source:format(sender)))
    end)
end)

describe("a host's loan", function()
    it("shows one field of an array of structs, and writes only that", function()
        local lent, take_back = lender.lend(3)
        expect.tensor(lent, "float32", { 3, 2 }, { { 1, 10 }, { 2, 20 }, { 3, 30 } })
        lent:fill_(1):mul_(2):copy_(lent:exp():gt(0))
        lent:set(3, 2, 100)
        assert.equal(105, take_back())
    end)

    it("hides the bytes between its elements", function()
        local lent, take_back = lender.lend(4)
        for _, view in ipairs({ lent, lent.T, lent[2], lent:view("uint8"), lent:readonly() }) do
            assert.is_false((pcall(view.storage, view)))
            assert.is_false((pcall(view.buffer, view)))
        end
        local bytes = lent[1]:view("uint8")
        assert.is_false((pcall(tn.frombuffer, bytes, { dtype = "int32", shape = 3 })))
        expect.values(lent:flatten(), { 1, 10, 2, 20, 3, 30, 4, 40 })
        take_back()
    end)

    it("can be read-only", function()
        local lent, take_back = lender.lend(2, true)
        for _, write in ipairs({
            function()
                lent:set(1, 1, 0)
            end,
            function()
                lent.T[1] = 0
            end,
            function()
                lent:view("int32"):fill_(0)
            end,
            function()
                tn.add(lent, 1, lent)
            end,
        }) do
            expect.raises(write, "read-only")
        end
        assert.equal(33, take_back())
    end)

    it("ends for every view that was kept", function()
        local lent, take_back = lender.lend(4)
        local views = { lent, lent.T, lent[1], lent:alias(), lent:view("int32"), lent:unstack() }
        local next_row, rows, first = lent:rows()
        take_back()
        for _, view in ipairs(views) do
            assert.is_false(view.is_valid)
            for _, use in ipairs({ tn.sum, tn.totable, tn.tobytes, tn.to_dlpack, tn.send }) do
                expect.raises(function()
                    use(view)
                end, "loan has ended")
            end
        end
        assert.is_false((pcall(next_row, rows, first)))
    end)

    it("is copied by whatever could outlast it", function()
        local lent, take_back = lender.lend(1)
        local capsule, ticket, frozen = lent:to_dlpack(), tn.send(lent), lent:frozen()
        expect.refused("to_dlpack", { lent, { copy = false } }, "loan")
        take_back()
        for _, copy in ipairs({ tn.from_dlpack(capsule), tn.receive(ticket), frozen }) do
            expect.values(copy, { { 1, 10 } })
        end
    end)

    it("ends for a fused function that captured it", function()
        local lent, take_back = lender.lend(1)
        local fused = tn.fuse(function(x)
            return x + lent
        end)
        local zeros = tn.zeros({ 1, 2 }, "float32")
        expect.values(fused(zeros), { { 1, 10 } })
        take_back()
        expect.raises(function()
            fused(zeros)
        end, "loan has ended")
    end)

    it("ends in the middle of a callback", function()
        local lent, take_back = lender.lend(5000)
        expect.raises(function()
            lent.T[1]:map(function()
                return take_back()
            end)
        end, "loan has ended")
    end)

    for name, access in pairs({
        get = function(t, i)
            return t:get(i)
        end,
        set = function(t, i)
            t:set(i, 0)
        end,
        indexing = function(t, i)
            return t[i]
        end,
    }) do
        it("ends in the middle of a hot loop of " .. name, function()
            local lent, take_back = lender.lend(2000)
            local column, reached = lent.T[1], 0
            expect.raises(function()
                for pass = 1, 20 do
                    for i = 1, 2000 do
                        access(column, i)
                        reached = reached + 1
                        if pass == 10 and i == 1000 then
                            take_back()
                        end
                    end
                end
            end, "loan has ended")
            assert.equal(19000, reached)
        end)
    end
end)
