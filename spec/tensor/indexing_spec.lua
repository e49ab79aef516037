local tn = require("moontensor")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local strided = require("spec.support.strided")

-- Each element spells its own place: t[{2, 1, 3}] is 213.
local function places()
    return tn.tensor({ { { 100 } }, { { 200 } } }) + { { 10 }, { 20 }, { 30 } } + { 1, 2, 3, 4 }
end

local function ints(values)
    return tn.tensor(values, "int64")
end

local function refuses_key(t, key, ...)
    local before = t:copy()
    expect.raises(function()
        return t[key]
    end, ...)
    expect.raises(function()
        t[key] = 0
    end, "assignment", ...)
    assert.is_true(t == before)
end

describe("numbers and ranges", function()
    it("drop an axis for each number, and give a Lua value for the last", function()
        for _, variant in ipairs(strided(places())) do
            local t = variant.tensor
            expect.tensor(t[2][-1], "float64", { 4 }, { 231, 232, 233, 234 })
            assert.equal(213, t[{ 2, 1, 3 }])
            assert.equal(134, t[1.0][3][-1])
        end
        assert.is_false(tn.tensor({ true, false })[2])
        expect.tensor(tn.ones({ 2 }, "complex64")[1], "complex64", {}, { 1, 0 })
    end)

    it("include both ends, clamp, and leave a missing end open", function()
        local t = tn.range(1, 5)
        for _, case in ipairs({
            { { 2, 4 }, { 2, 3, 4 } },
            { { 3 }, { 3, 4, 5 } },
            { { nil, 2 }, { 1, 2 } },
            { { -2 }, { 4, 5 } },
            { { -99, 99 }, { 1, 2, 3, 4, 5 } },
            { { 4, math.huge }, { 4, 5 } },
            { { 1, 0 }, {} },
            { { 6 }, {} },
            { { 1, -9 }, {} },
            { { step = 2 }, { 1, 3, 5 } },
            { { step = -1 }, { 5, 4, 3, 2, 1 } },
            { { 99, 0, step = -2 }, { 5, 3, 1 } },
            { { 2, 4, step = -1 }, {} },
            { { step = -2 ^ 63 }, { 5 } },
        }) do
            local range = case[1]
            expect.values(t[{ range }], case[2])
            expect.values(t:slice(1, range[1], range[2], range.step), case[2])
        end
    end)

    it("add axes with newaxis and skip them with ellipsis", function()
        local t = places()
        expect.tensor(t[tn.newaxis], "float64", { 1, 2, 3, 4 })
        expect.tensor(
            t[{ tn.ellipsis, 2, tn.newaxis, -1 }],
            "float64",
            { 2, 1 },
            { { 124 }, { 224 } }
        )
        expect.same(t[{}], t)
        assert.equal("tn.ellipsis", tostring(tn.ellipsis))
    end)

    it("give views, as writable as their source", function()
        local t = tn.zeros({ 2, 3 })
        t[2][{ { 2 } }]:fill_(7)
        t:slice(-1, 1, 1):fill_(1)
        expect.values(t, { { 1, 0, 0 }, { 1, 7, 7 } })
        assert.is_false(t:readonly()[1].is_writable)
    end)

    it("refuse what is no index, and change nothing", function()
        local t = places()
        refuses_key(t, 0, "starts at 1")
        refuses_key(t, 3, "3", "length 2")
        refuses_key(t, 1.5, "1.5")
        refuses_key(t, 0 / 0, "nan")
        refuses_key(t, { 1, -4 }, "-4", "axis 2")
        refuses_key(t, { 1, 1, 1, 1 }, "too many", "(2, 3, 4)", "take")
        refuses_key(t, { 1, nil, 1 }, "nil")
        refuses_key(t, { { 0, 2 } }, "starts at 1")
        refuses_key(t, { { 1, 2, 3 } }, "take")
        refuses_key(t, { { 1, 2.5 } }, "last", "2.5")
        refuses_key(t, { { step = 0 } }, "step")
        refuses_key(t, { { stop = 2 } }, "stop")
        refuses_key(t, { 1, 2, step = 2 }, "own braces")
        refuses_key(t, t ~= 0, "eq", "ne")
        refuses_key(t, { "1" }, 'the string "1"')
        refuses_key(t, { tn.ellipsis, tn.ellipsis }, "once")
        refuses_key(t, io.stdout, "userdata")
        refuses_key(tn.tensor(1), 1, "too many")
        refuses_key(t, tn.ones({ 100 }):totable(), "take")
        local new_axes = {}
        for k = 1, 30 do
            new_axes[k] = tn.newaxis
        end
        refuses_key(t, new_axes, "33 axes")
    end)

    it("work on a device without reading it", function()
        local support = require("spec.exchange.support")
        local t = support.import({ shape = { 4, 6 }, address = support.UNMAPPED, device_type = 2 })
        expect.tensor(t[{ { 2, 3 }, tn.newaxis, -1 }], "uint8", { 2, 1 })
        assert.equal("cuda:0", t[2]:slice(1, 2).device)
        for _, key in ipairs({ { 1, 1 }, ints({ 1 }) }) do
            expect.raises(function()
                return t[key]
            end, "cuda:0")
        end
        expect.raises(function()
            return t[1][1]
        end, "cuda:0")
    end)
end)

describe("tensors as indices", function()
    it("may be of any integer or float dtype", function()
        for _, dtype in ipairs({ "int8", "uint16", "int64", "uint64", "float16", "float64" }) do
            expect.values(
                tn.range(10, 40, 10)[tn.tensor({ { 4, 1 }, { 2, 2 } }, dtype)],
                { { 40, 10 }, { 20, 20 } }
            )
        end
    end)

    it("keep their place when together, and go first when apart", function()
        for _, variant in ipairs(strided(places())) do
            local t, i = variant.tensor, ints({ 2, 1 })
            expect.values(t[{ {}, i, ints({ -1, 3 }) }], { { 124, 113 }, { 224, 213 } })
            expect.values(t[{ i, { 1, 2 }, ints({ 4, 3 }) }], { { 214, 224 }, { 113, 123 } })
            expect.values(t[{ 1, {}, i }], { { 112, 122, 132 }, { 111, 121, 131 } })
            expect.tensor(
                t[{ {}, i, tn.ellipsis, i }],
                "float64",
                { 2, 2 },
                { { 122, 222 }, { 111, 211 } }
            )
        end
    end)

    it("select by masks over some axes or all", function()
        for _, variant in ipairs(strided(places())) do
            local t = variant.tensor
            expect.values(t[t:gt(231)], { 232, 233, 234 })
            expect.values(t[{ t[{ {}, {}, 1 }]:gt(215), { 3 } }], { { 223, 224 }, { 233, 234 } })
            expect.values(t[{ 2, tn.tensor({ true, false, true }), 1 }], { 211, 231 })
            expect.tensor(t[t:lt(0)], "float64", { 0 })
        end
    end)

    it("read any byte but zero as true, across whole words and past them", function()
        local bytes, wanted = {}, {}
        for i = 1, 333 do
            local byte = (i > 64 and i <= 200 or i % 3 == 0) and 2 ^ (i % 8) or 0
            bytes[i], wanted[#wanted + 1] = string.char(byte), byte > 0 and i or nil
        end
        local mask = tn.frombytes(table.concat(bytes), { dtype = "bool", shape = { 333 } })
        expect.values(tn.range(1, 333)[mask], wanted)
        expect.values(mask:nonzero(), wanted)
    end)

    it("give copies", function()
        local t = tn.zeros({ 3 })
        t[ints({ 1, 2, 3 })]:fill_(1)
        t[t:eq(0)]:fill_(1)
        expect.values(t, { 0, 0, 0 })
    end)

    it("are all checked before anything is written", function()
        local t = places()
        refuses_key(t, ints({ 1, 2, 3 }), "index 3", "axis 1 of length 2")
        refuses_key(t, { 1, tn.newaxis, {}, ints({ 1, -5 }) }, "index -5", "axis 3")
        refuses_key(t, ints({ 1, 0 }), "starts at 1")
        refuses_key(t, tn.tensor({ 1, 1.5 }), "whole", "1.5")
        refuses_key(t, tn.tensor({ 0 / 0 }), "whole")
        refuses_key(t, tn.tensor({ "18446744073709551615" }, "uint64"), "18446744073709551615")
        refuses_key(t, ints({ "-9223372036854775808" }), "-9223372036854775808")
        refuses_key(t, tn.ones({ 1 }, "complex64"), "complex64")
        refuses_key(t, { ints({ 1, 2 }), ints({ 1, 2, 3 }) }, "(2)", "(3)")
        refuses_key(t, tn.ones({ 2, 4 }, "bool"), "(2, 4)", "(2, 3)")
        refuses_key(t, tn.ones({ 2, 4, 3 }, "bool"), "(2, 4, 3)", "(2, 3, 4)")
        refuses_key(tn.zeros({ 2, 0 }), ints({ 3 }), "index 3")
        refuses_key(tn.zeros({ 0 }), ints({ 1 }), "length 0")
    end)
end)

describe("assignment", function()
    it("broadcasts numbers, tables and tensors into every form", function()
        for _, variant in ipairs(strided(tn.zeros({ 3, 3 }, "int32"))) do
            local t = variant.tensor
            t[1] = { 1, 2, 3 }
            t[{ { 2 }, 1 }] = tn.tensor({ { 4.9, 7.9 } })
            t[2][2] = 5
            t[{ ints({ 2, 3 }), -1 }] = { 6, 9 }
            t[t:eq(0)] = 8
            expect.values(t, { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } })
            t[t:gt(6)] = { 70, 80, 90 }
            t[tn.tensor({ true, false, false })] = { 0, -1, -2 }
            expect.values(t, { { 0, -1, -2 }, { 4, 5, 6 }, { 70, 80, 90 } })
        end
    end)

    it("keeps the last of two values for an element", function()
        local t = tn.zeros({ 2 })
        t[ints({ 1, 2, 1 })] = { 5, 6, 7 }
        expect.values(t, { 7, 6 })
    end)

    it("acts as if overlapping values and indices were copied first", function()
        local t = ints({ 2, 3, 4, 1 })
        t[t] = t:flip()
        expect.values(t, { 2, 1, 4, 3 })
        t[{ { 2 } }] = t[{ { 1, 3 } }]
        expect.values(t, { 2, 2, 1, 4 })
        t[t:gt(0)] = t:flip()
        expect.values(t, { 4, 1, 2, 2 })
        local mask = tn.tensor({ true, false, true, true })
        mask[mask:flip()] = false
        expect.values(mask, { false, false, true, false })
    end)

    it("refuses a bad value, a read-only tensor and a name", function()
        local t = tn.zeros({ 3 }, "uint8")
        local keys = { 1, { { 1, 2 } }, ints({ 1, 2 }), tn.tensor({ true, true, false }) }
        local bad = {
            [0.5] = "astype",
            [256] = "256",
            [{ 1, 2, 3 }] = "(3)",
            x = '"x"',
        }
        for _, key in ipairs(keys) do
            for value, fragment in pairs(bad) do
                expect.raises(function()
                    t[key] = value
                end, fragment)
            end
            expect.raises(function()
                t[key] = nil
            end, "nil")
            expect.raises(function()
                t:readonly()[key] = 1
            end, "read-only")
        end
        expect.raises(function()
            t.shape = { 1, 3 }
        end, "shape")
        expect.values(t, { 0, 0, 0 })
    end)
end)

describe("rows", function()
    it("gives each row with its index, or each element of one axis", function()
        local seen = {}
        for i, row in tn.tensor({ { 1, 2 }, { 3, 4 } }):rows() do
            seen[i] = row:totable()
        end
        for i, value in tn.tensor({ false, true }):rows() do
            seen[i + 2] = value
        end
        assert.same({ { 1, 2 }, { 3, 4 }, false, true }, seen)
        expect.raises(function()
            tn.tensor(1):rows()
        end, "rows", "no axes")
    end)

    it("is what pairs and ipairs give, unless they raise", function()
        for name, iterate in pairs({ pairs = pairs, ipairs = ipairs }) do
            local seen = {}
            local ok, message = pcall(function()
                for i, value in iterate(tn.tensor({ 5, 6 })) do
                    seen[i] = value
                end
            end)
            if ok then
                assert.same({ 5, 6 }, seen)
            else
                assert.matches(
                    runtime.version == 51 and "table expected" or "t:rows%(%)",
                    message,
                    name
                )
            end
        end
    end)
end)

if runtime.detects_races then
    return
end

describe("indices and masks that another thread is changing", function()
    it("give an answer or an error, and never leave the tensor", function()
        local indices, mask = tn.ones({ 4000 }, "int64"), tn.ones({ 4000 }, "bool")
        local function source(body)
            return ([[
                local tn = require("moontensor")
                local indices, mask = tn.receive(%q), tn.receive(%q)
                local t, good = tn.ones({ 4000 }), true
                for round = 1, 1500 do %s end
                return tostring(good)]]):format(tn.send(indices), tn.send(mask), body)
        end
        local _, good = require("dlpack_peer").run(
            source("indices:fill_(round % 2 * 2 ^ 40 + 1) mask:fill_(round % 2 == 1)"),
            source([[
                local ok, taken = pcall(tn.take, t, indices)
                pcall(t.put_, t, indices, 1)
                good = good and (not ok or taken:eq(1):all()) and t[mask]:eq(1):all()]])
        )
        assert.equal("true", good)
    end)
end)
