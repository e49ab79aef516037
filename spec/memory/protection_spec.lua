-- Read-only, frozen and exclusive tensors, and loans.
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local refused = expect.refused
local VALUES = { { 1, 2 }, { 3, 4 } }

-- Statements about `t`, which holds VALUES, as functions of it.
local function actions(source)
    local list = {}
    for line in source:gmatch("%S[^\n]*") do
        local run = runtime.compile("local tn, t = ... " .. line)
        list[line] = function(t)
            return run(tn, t)
        end
    end
    return list
end

local WRITES = actions([[
    t:set(1, 1, 0)
    t[1] = 0
    t[{ 1, 1 }] = 0
    t[{ {}, 2 }] = { 0, 0 }
    t[t:gt(1)] = 0
    t[tn.tensor({ 1 }, "int64")] = 0
    t:fill_(0)
    t:copy_(tn.zeros(2))
    t:add_(1)
    t:exp_()
    t:clip_(0, 1)
    t:mul_(2, { where = t:gt(1) })
    tn.add(1, tn.ones({ 2, 2 }), t)
    tn.sqrt(tn.ones({ 2, 2 }), { out = t })
    tn.ones({ 2, 2, 2 }):sum(1, { out = t })
    tn.matmul(tn.eye(2), tn.eye(2), t)]])

local WRITES_THROUGH_VIEWS = actions([[
    t[1][1] = 0
    t.T:set(1, 1, 0)
    t:reshape(4)[1] = 0
    t:alias():fill_(0)
    t:view("int64"):fill_(0)
    tn.asarray(t):fill_(0)
    t:buffer({ writable = true }):fill_(0)
    t:storage({ writable = true }):fill_(0)
    tn.receive(tn.send(t)):fill_(0)
    tn.from_dlpack(t:to_dlpack()):fill_(0)]])

local ALIASES = actions([[
    return t:alias()
    return t:readonly()
    return t[1]
    return t[{ {}, 1 }]
    return t:slice(1, 1, 1)
    return t.T
    return t.mT
    return t:reshape({ 4 }, { copy = false })
    return t:permute_dims({ 2, 1 })
    return t:moveaxis(1, 2)
    return t:expand_dims(1)
    return t:flip()
    return t:broadcast_to({ 2, 2 })
    return t:view("int64")
    return t:buffer()
    return t:storage()
    return tn.asarray(t, { copy = false })
    return t:to_dlpack({ copy = false })
    return t:to_dlpack()
    return tn.receive(tn.send(t))
    for _, row in t:rows() do return row end]])

local function assert_unwritable(t)
    assert.is_false(t.is_writable)
    for _, writes in ipairs { WRITES, WRITES_THROUGH_VIEWS } do
        for line, write in pairs(writes) do
            assert.is_false(pcall(write, t), line)
            expect.values(t, VALUES)
        end
    end
    assert.is_true(t:copy().is_writable)
end

describe("the writes that these specs try", function()
    it("all change an ordinary tensor", function()
        for _, writes in ipairs { WRITES, WRITES_THROUGH_VIEWS } do
            for line, write in pairs(writes) do
                local t = tn.tensor(VALUES)
                write(t)
                assert.is_true(t ~= tn.tensor(VALUES), line)
            end
        end
    end)
end)

describe("a read-only view", function()
    it("refuses every write", function()
        assert_unwritable(tn.tensor(VALUES):readonly())
        refused("set", { tn.ones(1):readonly(), 1, 0 }, "read-only")
    end)

    it("sees what others write", function()
        local t = tn.ones(1)
        local view = t:readonly()
        t[1] = 5
        assert.equal(5, view[1])
        assert.is_false(view.is_frozen)
    end)
end)

describe("a frozen tensor", function()
    it("refuses every write", function()
        assert_unwritable(tn.tensor(VALUES):frozen())
        refused("set", { tn.ones(1):frozen(), 1, 0 }, "frozen")
    end)

    it("is a copy, unless the source is frozen already", function()
        local source = tn.ones(2)
        local frozen, of_view = source:frozen(), source:readonly():frozen()
        source[1] = 5
        assert.same({ 1, 1 }, { frozen[1], of_view[1] })
        assert.equal(frozen:data_ptr(), frozen:frozen():data_ptr())
        frozen:frozen():free()
        assert.is_true(frozen.is_valid)
    end)

    it("has frozen views, and ordinary copies and results", function()
        local t = tn.tensor(VALUES):frozen()
        assert.same({ true, true, true }, { t.T.is_frozen, t[1].is_frozen, t:buffer().is_frozen })
        assert.same({ false, false }, { t:copy().is_frozen, (t + 1).is_frozen })
    end)
end)

describe("an exclusive tensor", function()
    local function exclusive()
        return tn.exclusive(tn.tensor(VALUES))
    end

    it("is a deep copy of the same dtype", function()
        local source = tn.ones(2, "int8")
        local x = tn.exclusive(source, "int8")
        source[1] = 5
        expect.tensor(x, "int8", { 2 }, { 1, 1 })
        assert.same({ true, false }, { x.is_exclusive, source.is_exclusive })
        refused("exclusive", { source, "int16" }, "int8", "int16")
    end)

    it("comes from any creator", function()
        local option = { exclusive = true }
        for _, x in ipairs {
            tn.tensor({ 1 }, option),
            tn.zeros(1, option),
            tn.empty(1, option),
            tn.full(1, 2, option),
            tn.ones_like(tn.ones(1), option),
            tn.eye(1, option),
            tn.arange(1, option),
            tn.linspace(0, 1, 2, option),
        } do
            assert.is_true(x.is_exclusive)
        end
    end)

    it("can be read, written and printed", function()
        for line, write in pairs(WRITES) do
            local x, ordinary = exclusive(), tn.tensor(VALUES)
            write(x)
            write(ordinary)
            assert.is_true(x == ordinary, line)
        end
        assert.equal(tostring(tn.tensor(VALUES)), tostring(exclusive()))
        assert.is_false((exclusive() + 1).is_exclusive)
    end)

    it("refuses every lasting alias", function()
        for line, alias in pairs(ALIASES) do
            assert.is_not_nil(alias(tn.tensor(VALUES)), line)
            local ok, message = pcall(alias, exclusive())
            assert.is_false(ok, line)
            assert.matches("exclusive", message)
        end
    end)

    it("ends without a copy, and the old handle with it", function()
        for name, frozen in pairs { into_tensor = false, into_frozen = true } do
            local x = exclusive()
            local live = tn.memory().live
            local t = x[name](x)
            assert.is_true(tn.memory().live <= live)
            assert.same({ false, false }, { x.is_valid, t.is_exclusive })
            assert.same({ frozen, not frozen }, { t.is_frozen, t.is_writable })
            expect.values(t[2], { 3, 4 })
            refused(name, { tn.ones(1) }, "exclusive")
        end
        assert_unwritable(exclusive():into_frozen())
    end)

    it("lends a view for a call, and passes its results on", function()
        local x = exclusive()
        local results = {
            x:borrow(function(view)
                view[1]:fill_(7)
                return view:sum(), "more"
            end),
        }
        assert.same({ 21, "more" }, results)
        x:borrow(function(view)
            view[1] = { 1, 2 }
        end)
        x:borrow(assert_unwritable, { readonly = true })
    end)

    it("takes back the view and every view of it, on an error too", function()
        for _, ending in ipairs { os.clock, error } do
            local x, views = exclusive(), {}
            pcall(x.borrow, x, function(view)
                views = { view, view[1], view.T[1]:alias(), view:view("int64") }
                ending()
            end)
            assert.equal(4, #views)
            for _, view in ipairs(views) do
                assert.is_false(view.is_valid)
                refused("tobytes", { view }, "loan")
                refused("get", { view, 1 }, "loan")
                assert.matches("loan has ended", tostring(view))
            end
            expect.values(x:into_tensor(), VALUES)
        end
    end)

    it("takes back a view that a hot loop was using", function()
        local function bump(view)
            for _ = 1, 500 do
                view[1] = view[1] + 1
            end
            return view
        end
        local x = tn.zeros(1, { exclusive = true })
        local stale = x:borrow(bump)
        expect.raises(function()
            bump(stale)
        end, "loan")
        assert.equal(500, x[1])
    end)

    it("exports only copies of a loan", function()
        local x = exclusive()
        local escaped = x:borrow(function(view)
            refused("to_dlpack", { view, { copy = false } })
            return tn.from_dlpack(view:to_dlpack())
        end)
        x:fill_(0)
        expect.values(escaped, VALUES)
    end)

    it("cannot be freed or converted while it is lent", function()
        local x = exclusive()
        x:borrow(function(view)
            for _, name in ipairs { "free", "into_tensor", "into_frozen" } do
                refused(name, { x }, "borrow")
            end
            refused("into_frozen", { view })
            expect.values(view, VALUES)
        end)
        x:free()
        assert.is_false(x.is_valid)
    end)

    it("raises on a yield across borrow, and ends the loan", function()
        local x, lent = exclusive(), nil
        local ok = coroutine.resume(coroutine.create(function()
            x:borrow(function(view)
                lent = view
                coroutine.yield()
            end)
        end))
        assert.same({ false, false }, { ok, lent.is_valid })
        expect.values(x:into_tensor(), VALUES)
    end)
end)
