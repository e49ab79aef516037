local expect = require("spec.support.expect")
local strided = require("spec.support.strided")
local tn = require("moontensor")

local BY_SIZE = { "uint8", "int16", "float32", "float64", "complex128" }

local function nested(rows, columns, element)
    local matrix = {}
    for i = 1, rows do
        matrix[i] = {}
        for j = 1, columns do
            matrix[i][j] = element(i, j)
        end
    end
    return matrix
end

local function pattern(i, j)
    return (i * 37 + j * 11) % 251
end

local function mirrored(i, j)
    return pattern(j, i)
end

local function assert_bytes(actual, wanted)
    assert.is_true(actual:tobytes() == wanted:tobytes())
end

describe("copies", function()
    it("transpose at every item size, across the edges of blocks", function()
        for _, sides in ipairs({
            { 2, 70 },
            { 3, 70 },
            { 4, 70 },
            { 5, 7 },
            { 17, 67 },
            { 270, 259 },
        }) do
            local tall = tn.tensor(nested(sides[1], sides[2], pattern))
            local wide = tn.tensor(nested(sides[2], sides[1], mirrored))
            for _, dtype in ipairs(BY_SIZE) do
                assert_bytes(tall:astype(dtype).T:copy(), wide:astype(dtype))
                assert_bytes(wide:astype(dtype).T:copy(), tall:astype(dtype))
                assert_bytes(wide:astype(dtype).T:astype("int32"), tall:astype("int32"))
            end
        end
    end)

    it("follow steps in both directions", function()
        local values = nested(1, 301, pattern)[1]
        for _, step in ipairs({ -3, -1, 2, 3, 4, 5 }) do
            local wanted = {}
            for i = step > 0 and 1 or 301, step > 0 and 301 or 1, step do
                wanted[#wanted + 1] = values[i]
            end
            for _, dtype in ipairs(BY_SIZE) do
                local view = tn.tensor(values, dtype)[{ { step = step } }]
                assert_bytes(view:copy(), tn.tensor(wanted, dtype))
            end
        end
    end)

    it("repeat rows and columns of any width", function()
        for _, width in ipairs({ 2, 3, 4, 5, 9, 20, 100 }) do
            local rows = nested(90, width, function(_, j)
                return j
            end)
            local columns = nested(90, width, function(i)
                return i
            end)
            for _, dtype in ipairs(BY_SIZE) do
                local target = tn.zeros({ 90, width }, dtype)
                assert_bytes(target:copy_(tn.tensor(rows[1], dtype)), tn.tensor(rows, dtype))
                target:copy_(tn.range(1, 90):astype(dtype):reshape(90, 1))
                assert_bytes(target, tn.tensor(columns, dtype))
            end
        end
    end)

    it("are the same on any number of threads", function()
        local threads = tn.info().threads
        finally(function()
            tn.configure({ threads = threads })
        end)
        local source = tn.arange(3 * 301 * 700):reshape(301, 700, 3):permute_dims({ 3, 2, 1 })
        local results = {}
        for k, count in ipairs({ 1, 3 }) do
            tn.configure({ threads = count })
            results[k] = source:astype("int32")
            assert.is_true(source:copy() == source)
        end
        assert_bytes(results[1], results[2])
        assert.equal((300 * 700 + 698) * 3 + 1, results[2]:get(2, 699, 301))
    end)

    it("reach every element of a target too large for the cache, at any alignment", function()
        local count = 3 * 2 ^ 20 + 5
        local steps, padded = tn.arange(count), tn.zeros(count + 2)
        local inner = padded:slice(1, 2, -2)
        assert.is_true(inner:copy_(steps) == steps)
        assert.is_true(inner:copy_(steps:flip()):flip() == steps)
        assert.is_true(inner:copy_(steps:astype("int32")) == steps)
        assert.same({ 0, 0 }, { padded[1], padded[-1] })
        local wide = steps:slice(1, 1, 901 * 1003):reshape(901, 1003).T
        assert.is_true(wide:copy() == wide)
        assert.is_true(wide:astype("int64"):astype("float64") == wide)
    end)

    it("are writable and separate, while contiguous shares when it can", function()
        local t = tn.zeros({ 2, 2 })
        t:readonly():copy():fill_(1)
        t.T:contiguous():fill_(2)
        expect.values(t, { { 0, 0 }, { 0, 0 } })
        t:contiguous():fill_(3)
        t:contiguous():free()
        expect.values(t, { { 3, 3 }, { 3, 3 } })
    end)
end)

describe("copy_ and fill_", function()
    it("write only where the mask is true, whatever the layouts and dtypes", function()
        for _, width in ipairs({ 3, 70 }) do
            local source = tn.tensor(nested(40, width, pattern), "int16")
            local mask = tn.tensor(nested(40, width, function(i, j)
                return (i + j) % 3 == 0
            end))
            local wanted = nested(40, width, function(i, j)
                return (i + j) % 3 == 0 and pattern(i, j) or 1
            end)
            for _, dtype in ipairs(BY_SIZE) do
                for _, target in ipairs(strided(tn.ones({ 40, width }, dtype))) do
                    target.tensor:copy_(source, { where = mask })
                    assert_bytes(target.tensor, tn.tensor(wanted, dtype))
                end
            end
        end
    end)

    it("behave as if an overlapping source or mask had been copied first", function()
        local t = tn.arange(5000)
        t[{ { 2 } }]:copy_(t[{ { 1, -2 } }])
        assert_bytes(t[{ { 2 } }], tn.arange(4999))
        t = tn.arange(5000)
        assert_bytes(t:copy_(t:flip()), tn.arange(4999, -1, -1))
        assert_bytes(t:copy_(t[{ { 2, 2 } }]), tn.full(5000, 4998))

        local square = tn.tensor(nested(70, 70, pattern))
        assert_bytes(square:copy_(square.T), tn.tensor(nested(70, 70, mirrored)))
        local counts = tn.arange(5000):astype("int32")
        assert_bytes(counts:view("float32"):copy_(counts), tn.arange(5000):astype("float32"))
        local flags = tn.ones(5000, "bool")
        assert_bytes(flags:fill_(false, { where = flags:flip() }), tn.zeros(5000, "bool"))
    end)

    it("return their tensor, and accept nothing to do", function()
        local t = tn.zeros({ 0, 3 })
        assert.is_true(rawequal(t, t:copy_({ 1, 2, 3 })))
        assert.is_true(rawequal(t, t:fill_(1)))
    end)

    it("refuse what does not fit, and change nothing", function()
        local t = tn.zeros({ 2, 3 }, "uint8")
        for _, case in ipairs({
            { "copy_", tn.ones({ 3, 2 }), says = "(3, 2)" },
            { "copy_", { 1, 2, 300 }, says = "300" },
            { "fill_", 0.5, says = "astype" },
            { "fill_", { 1, 2, 3 }, says = "copy_" },
            { "fill_", 1, { where = tn.ones(2, "bool") }, says = "(2, 3)" },
            { "fill_", 1, { where = true }, says = "eq" },
        }) do
            expect.raises(function()
                t[case[1]](t, case[2], case[3])
            end, case[1], case.says)
        end
        expect.raises(function()
            t:readonly():fill_(1)
        end, "fill_", "read-only")
        assert_bytes(t, tn.zeros(6, "uint8"))
    end)
end)

describe("==", function()
    it("compares dtype, shape and bytes, in any layout", function()
        local t = tn.tensor(nested(50, 60, pattern))
        for _, variant in ipairs(strided(t)) do
            assert.is_true(t == variant.tensor)
            variant.tensor:set(50, 60, -1)
            assert.is_false(t == variant.tensor)
        end
        assert.is_false(t == t:astype("float32"))
        assert.is_false(t == t:reshape(60, 50))
        assert.is_false(t == tn.random.new(1))
        assert.is_true(tn.zeros({ 0, 2 }) == tn.ones({ 0, 2 }))
    end)

    it("tells the zeros apart, matches identical NaNs, and takes bool by truth", function()
        assert.is_false(tn.tensor({ 0 }) == tn.tensor({ -1 / math.huge }))
        local nan = tn.tensor({ 0 / 0 })
        assert.is_true(nan == nan:copy())
        local odd = tn.frombytes("\0\2", { dtype = "bool", shape = { 2 } })
        assert.is_true(odd == tn.tensor({ false, true }))
    end)
end)
