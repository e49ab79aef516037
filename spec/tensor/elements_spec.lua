-- get, set, t[i] and the lengths. LuaJIT has a path of its own for them, which these also cover.
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local strided = require("spec.support.strided")
local tn = require("moontensor")

local unpack = runtime.unpack

describe("elements", function()
    it("are read and written in every dtype", function()
        for _, dtype in ipairs(dtypes.join(dtypes.real, dtypes.float8)) do
            local t = tn.zeros(3, dtype)
            t:set(1, 6)
            t[3] = 2
            assert.same({ 6, 0, 2 }, { t[1], t:get(2), t:get(3) })
            assert.is_true(t == tn.tensor({ 6, 0, 2 }, dtype))
        end
        local flags = tn.zeros(2, "bool")
        flags[2] = true
        assert.same({ false, true }, { flags[1], flags:get(2) })
        flags:set(2, false)
        assert.equal("\0\0", flags:tobytes())
    end)

    it("follow the strides", function()
        for _, variant in ipairs(strided(tn.arange(24):reshape(2, 3, 4))) do
            local t = variant.tensor
            assert.equal(12 + 2 * 4 + 1, t:get(2, 3, 2))
            assert.equal(12 + 4, t:get(-1, -2, -4))
            t:set(1, -1, 2, 99)
            assert.same({ 8, 99, 10, 11 }, t:totable()[1][3])
        end
    end)

    it("take any number of axes", function()
        local shape, last = {}, {}
        for ndim = 1, 7 do
            shape[ndim], last[ndim] = 2, 2
            local t = tn.arange(2 ^ ndim):reshape(shape)
            assert.equal(2 ^ ndim - 1, t:get(unpack(last)))
            last[ndim + 1] = -5
            t:set(unpack(last))
            assert.equal(-5, t:flatten()[-1])
            assert.equal(2, t:len(ndim))
        end
    end)

    it("reach past 2^31 along an axis", function()
        local t = tn.tensor({ { 1 }, { 2 } }):broadcast_to { 2, 2 ^ 40 }
        assert.same({ 2, 1, 2 ^ 40 }, { t:get(2, 2 ^ 40), t:get(1, -2 ^ 33), t:len(2) })
    end)

    it("refuse an index that is not a whole number in range", function()
        local t = tn.tensor { 1, 2, 3 }
        for _, index in ipairs { 0, 4, -4, 2.5, 0 / 0, math.huge, 2 ^ 32 + 1, -2 ^ 31, "1" } do
            expect.raises(function()
                return t:get(index)
            end, "get")
            expect.raises(function()
                t:set(index, 9)
            end, "set")
            expect.raises(function()
                return t[index]
            end)
            expect.raises(function()
                t[index] = 9
            end)
        end
        expect.values(t, { 1, 2, 3 })
    end)

    it("refuse too few indices, and too many", function()
        local t = tn.zeros { 2, 2 }
        for _, indices in ipairs { {}, { 1 }, { 1, 1, 1 }, { 1, 1, 1, 1, 1, 1, 1 } } do
            expect.raises(function()
                t:get(unpack(indices))
            end, "get")
            expect.raises(function()
                t:set(1, unpack(indices))
            end, "set")
        end
        expect.values(t, { { 0, 0 }, { 0, 0 } })
    end)

    it("refuse anything but a tensor", function()
        local t = tn.zeros(2)
        local impostors =
            { io.stdout, ("\255"):rep(200), {}, 5, runtime.on_collect(function() end) }
        if rawget(_G, "newproxy") then
            local proxy = _G.newproxy(true)
            getmetatable(proxy).__metatable = getmetatable(t)
            impostors[#impostors + 1] = proxy
        end
        for _, impostor in ipairs(impostors) do
            for _, name in ipairs { "get", "set", "len" } do
                expect.raises(function()
                    t[name](impostor, unpack({ 1, name == "set" and 1 or nil }))
                end, name)
            end
        end
    end)

    it("hold each integer dtype's whole range, and refuse what lies outside", function()
        for _, dtype in ipairs { "int8", "int16", "int32", "uint8", "uint16", "uint32" } do
            local span = 2 ^ (8 * dtypes.size[dtype])
            local lowest = dtype:find("^u") and 0 or -span / 2
            local highest = lowest + span - 1
            local t = tn.zeros(2, dtype)
            t[1], t[2] = lowest, highest
            for _, value in ipairs { lowest - 1, highest + 1, 0.5, 0 / 0, math.huge } do
                expect.raises(function()
                    t:set(1, value)
                end, "astype")
            end
            assert.same({ lowest, highest }, { t[1], t[2] })
            assert.same({ lowest, highest }, t:totable())
        end
        expect.raises(function()
            tn.zeros(1, "uint64")[1] = -1
        end, "astype")
    end)

    it("refuse a value that is no number", function()
        local t = tn.zeros(1)
        for _, value in ipairs { "1", print, io.stdout } do
            expect.raises(function()
                t:set(1, value)
            end, "set")
        end
        expect.raises(function()
            t[1] = nil
        end)
        expect.values(t, { 0 })
    end)

    it("keep infinities and signed zeros, and round to the dtype", function()
        for _, dtype in ipairs(dtypes.float) do
            local t = tn.zeros(1, dtype)
            for _, value in ipairs { math.huge, -math.huge, -1 / math.huge, 0 / 0 } do
                t[1] = value
                expect.values(t[1], value)
            end
        end
        local t = tn.zeros(2, "float32")
        t[1], t[2] = 2 ^ 24 + 1, 2 ^ 128 - 2 ^ 104 + 2 ^ 102
        assert.same({ 2 ^ 24, 2 ^ 128 - 2 ^ 104 }, { t[1], t[2] })
    end)

    it("read as numbers when a NaN has every bit set, or looks like a tagged value", function()
        for _, dtype in ipairs(dtypes.join(dtypes.float, dtypes.float8)) do
            local size = dtypes.size[dtype]
            for top = size == 8 and 0xF1 or 0xFF, 0xFF do
                local bytes = (("\255"):rep(6) .. string.char(top, 255)):sub(-size)
                local t = tn.frombytes(bytes, { dtype = dtype, shape = { 1 } })
                local read = { t:get(1), t[1], t:item(), t:totable()[1], t:get(1) + 1 }
                expect.values(read, { 0 / 0, 0 / 0, 0 / 0, 0 / 0, 0 / 0 })
                assert.matches("{nan}", tostring(t))
            end
        end
        local complex = tn.frombytes(("\255"):rep(16), { dtype = "complex128", shape = { 1 } })
        expect.values({ complex:item() }, { 0 / 0, 0 / 0 })
    end)

    it("read as the same floats in a hot loop", function()
        local values = { 1.5, -2 ^ 100, 2 ^ -149, math.huge, -math.huge, -1 / math.huge, 0 / 0 }
        for _, dtype in ipairs { "float32", "float64" } do
            local t = tn.tensor(values, dtype)
            local read, expected = {}, {}
            for i = 1, 2000 do
                read[i] = t:get(i % #values + 1)
                expected[i] = values[i % #values + 1]
            end
            expect.values(read, expected)
        end
    end)

    it("read any non-zero byte as true", function()
        local flags = tn.frombytes("\0\1\2\255", { dtype = "bool", shape = { 4 } })
        assert.same({ false, true, true, true }, { flags[1], flags[2], flags[3], flags[4] })
    end)

    it("are seen at once through a view of another dtype", function()
        local floats = tn.zeros(1, "float32")
        local bits = floats:view("int32")
        local total = 0
        for i = 1, 1000 do
            total = total - bits:get(1)
            floats:set(1, 2 ^ 23 + i)
            total = total + bits:get(1)
        end
        assert.equal(0x4B000000 + 1000, total)
    end)

    it("stop being reachable when the tensor is freed in the middle of a hot loop", function()
        for _, touch in ipairs { "local _ = t:get(1)", "t[1] = i", "local _ = #t" } do
            local loop = runtime.compile([[
                local t, progress = ...
                for i = 1, 1000 do
                    if i == 900 then t:free() end
                    ]] .. touch .. [[

                    progress.last = i
                end]])
            local progress = {}
            expect.raises(function()
                loop(tn.zeros(4), progress)
            end, "freed")
            assert.equal(899, progress.last)
        end
    end)

    it("allocate nothing in a million writes", function()
        local t = tn.zeros({ 100, 100, 100 }, "float32")
        local function fill()
            for i = 1, 100 do
                for j = 1, 100 do
                    for k = 1, 100 do
                        t:set(i, j, k, k)
                    end
                end
            end
        end
        fill()
        collectgarbage("stop")
        local before = collectgarbage("count")
        fill()
        local grown = collectgarbage("count") - before
        collectgarbage("restart")
        -- A late trace may take some kilobytes. One object for each write would take 16,000.
        assert.is_true(grown < 64, grown .. " KB")
        assert.equal(77, t:get(100, 1, 77))
    end)
end)

describe("lengths", function()
    it("come from # and len", function()
        local t = tn.zeros { 2, 0, 5 }
        assert.same(
            { 2, 2, 0, 5, 5, 2 },
            { #t, t:len(1), t:len(2), t:len(3), t:len(-1), t:len(-3) }
        )
    end)

    it("refuse an axis that the tensor lacks", function()
        for _, axis in ipairs { 0, 3, -3, 1.5, 0 / 0, "1" } do
            expect.raises(function()
                tn.zeros({ 2, 3 }):len(axis)
            end, "len")
        end
        expect.raises(function()
            return #tn.tensor(1)
        end)
    end)
end)

describe("elements that are not plain numbers", function()
    it("reach a table as pairs if they are complex", function()
        local z = tn.complex({ 1, 3 }, { 2, -4 })
        assert.same({ { 1, 2 }, { 3, -4 } }, z:totable())
        assert.same({ 3, -4 }, z:astype("complex64")[2]:totable())
    end)

    it("have a text that get_string gives", function()
        local flags = tn.tensor({ true, false })
        assert.same({ "true", "false" }, { flags:get_string(1), flags:get_string(2) })
    end)

    it("are refused as a text below the least int64", function()
        local t = tn.zeros(1, "int64")
        expect.refused("set", { t, 1, "-9223372036854775809" }, "-9223372036854775809")
        assert.equal(0, t[1])
    end)
end)
