-- The commonest views and small zeros take short cuts. Each is compared with a longer spelling.
local tn = require("moontensor")

local POSITIONS = { 1, 2, 3, 4, 5, 0, -1, -3, -4, -5, 1.5, 2 ^ 60, 0 / 0, "2" }

local function outcome(fn, ...)
    local ok, t = pcall(fn, ...)
    if not (ok and tn.is_tensor(t)) then
        return ok and t or (t:gsub("^.-:%d+: ", ""))
    end
    return { t.dtype, t.shape, t.strides, t.byte_offset, t.layout, t.is_writable, t:tobytes() }
end

local function index(t, key)
    return t[key]
end

local function sources()
    local matrix = tn.arange(12, "int16"):reshape(3, 4)
    return ipairs {
        matrix,
        matrix:flip():readonly(),
        matrix:flatten(),
        matrix:slice(2, 1, -1, 2),
        tn.zeros { 3, 0 },
        tn.arange(24):reshape(2, 3, 2, 2):with_layout("NCHW"),
        tn.arange(12):reshape(3, 2, 1, 1, 2),
        tn.exclusive(matrix),
    }
end

describe("a short cut gives what the full call gives", function()
    it("for slice", function()
        for _, t in sources() do
            for _, axis in ipairs { 1, 2, -1, 0, 5 } do
                for _, first in ipairs(POSITIONS) do
                    for _, last in ipairs(POSITIONS) do
                        local wanted = outcome(tn.slice, t, axis, first, last, 1)
                        assert.same(wanted, outcome(tn.slice, t, axis, first, last))
                    end
                end
            end
        end
    end)

    it("for subscripts", function()
        local entries = { 1, -1, 4, 0, {}, { 2 }, { 2, 3 }, { -2, -1 }, { 3, 2 }, { 1, 9 } }
        for _, odd in ipairs { { nil, 2 }, { 1, 2, 3 }, { 1, 3, step = 2 }, { ["1"] = 2 } } do
            entries[#entries + 1] = odd
        end
        for _, t in sources() do
            assert.same(outcome(index, t, { tn.ellipsis }), outcome(index, t, {}))
            for _, i in ipairs(entries) do
                local wanted = outcome(index, t, { i, tn.ellipsis })
                assert.same(wanted, outcome(index, t, { i }))
                if type(i) == "number" and i ~= 4 then
                    assert.same(wanted, outcome(index, t, i))
                end
                for _, j in ipairs(entries) do
                    wanted = outcome(index, t, { i, j, tn.ellipsis })
                    assert.same(wanted, outcome(index, t, { i, j }))
                end
            end
        end
    end)

    local SHAPES = { { 12 }, { 4, 3 }, { -1, 2 }, { 2, -1, 1, 3 }, { 1, 1, 2, 2, 3 }, { 5, -1 } }
    for _, odd in ipairs { { -1, -1 }, { -4, -3 }, { 0, 3 }, { 2 ^ 40, 2 ^ 40 }, { 1.5, 8 } } do
        SHAPES[#SHAPES + 1] = odd
    end

    it("for reshape", function()
        for _, t in sources() do
            for _, shape in ipairs(SHAPES) do
                assert.same(outcome(tn.reshape, t, shape, {}), outcome(tn.reshape, t, shape))
            end
            assert.same(outcome(tn.reshape, t, { 2, -1 }, {}), outcome(tn.reshape, t, 2, -1))
        end
    end)

    it("for transposes", function()
        for _, t in sources() do
            if t.ndim == 2 and not t.is_exclusive then
                assert.same(outcome(tn.matrix_transpose, t), outcome(index, t, "T"))
                assert.same(outcome(tn.matrix_transpose, t), outcome(index, t, "mT"))
            end
        end
    end)

    it("for zeros, in memory that held something else", function()
        for _, shape in ipairs(SHAPES) do
            for _, dtype in ipairs { "bool", "float32", "complex128", "float" } do
                local ok, used = pcall(tn.ones, shape, dtype)
                if ok then
                    used:free()
                end
                local got = outcome(tn.zeros, shape, dtype)
                assert.same(outcome(tn.zeros, shape, dtype, {}), got)
            end
            assert.same(outcome(tn.zeros, shape, {}), outcome(tn.zeros, shape))
        end
    end)
end)

describe("a plain view", function()
    it("outlives its source, and belongs to its own scope", function()
        local t, inner = tn.arange(6):reshape(2, 3), nil
        local views = { t[2], t[{ 2, {} }], t:slice(1, 2, 2):reshape(3), t.T[{ {}, 2 }] }
        tn.scope(function()
            inner = t[1]
        end)
        assert.same({ true, false }, { t.is_valid, inner.is_valid })
        t:free()
        collectgarbage()
        tn.full(6, -1)
        for _, view in ipairs(views) do
            assert.same({ 3, 4, 5 }, view:totable())
        end
    end)
end)
