-- Small elementwise calls take a short cut. The same call with a table of options does not.
local tn = require("moontensor")

local DTYPES = "bool int8 uint8 int32 int64 uint64 float16 float32 float64 complex64"
local FUNCTIONS = [[add subtract multiply divide floor_divide remainder pow maximum eq lt ge
    bitwise_and bitwise_left_shift logical_or atan2 copysign]]
local NUMBERS = { 0, 3, -2, 0.1, 300, 2 ^ 53, 1e300, 0 / 0, -1 / 0 }

local function dense_and_stepped(dtype, length)
    local dense = (tn.arange(length) % 7):astype(dtype)
    local stepped = tn.zeros(2 * length, dtype):slice(1, 1, -1, 2)
    return dense, stepped:copy_(dense)
end

local function outcome(fn, ...)
    local ok, result = pcall(fn, ...)
    if not (ok and tn.is_tensor(result)) then
        return result
    end
    return table.concat({ result.dtype, tostring(result.shape), result:tobytes() }, " ")
end

describe("a number beside a small tensor", function()
    for dtype in DTYPES:gmatch("%S+") do
        it("gives what the full call gives, for " .. dtype, function()
            for name in FUNCTIONS:gmatch("%S+") do
                for _, number in ipairs(NUMBERS) do
                    local fn, label = tn[name], name .. " " .. number
                    for _, x in ipairs { dense_and_stepped(dtype, 13) } do
                        local has_method, method = pcall(function()
                            return x[name .. "_"]
                        end)
                        assert.equal(outcome(fn, x, number, {}), outcome(fn, x, number), label)
                        assert.equal(outcome(fn, number, x, {}), outcome(fn, number, x), label)
                        if has_method then
                            local wanted = outcome(method, x:copy(), number, {})
                            assert.equal(wanted, outcome(method, x, number), label)
                        end
                    end
                end
            end
        end)
    end

    it("reaches every element, at each length around the short cut's limit", function()
        for length = 1020, 1028 do
            local dense, stepped = dense_and_stepped("float32", length)
            assert.equal(dense:sum() + 2 * length, (stepped + 2):sum())
            assert.equal(3 * length, (tn.ones(length, "float32") + 2):sum())
            assert.equal(2 * length, tn.ones(length, "float32"):mul_(2):sum())
        end
    end)
end)

describe("small views as operands", function()
    local function views_of(base)
        local square, block = base:slice(1, 1, 9):reshape(3, 3), base:reshape(2, 2, 3, 3)
        return {
            square,
            square.T,
            square:flip(),
            square[2],
            square[{ {}, 2 }],
            square[{ {}, { 2, 2 } }],
            square[{ { 1, 2 } }],
            square:slice(1, 2, 1),
            square[1]:broadcast_to { 3, 3 },
            square:reshape(1, 3, 3),
            base:slice(1, 2, 10):reshape(3, 3),
            base:slice(1, 5, 5):reshape {},
            block,
            block:flip(2)[{ {}, {}, { 1, 1 } }],
            block:permute_dims { 2, 1, 4, 3 },
            block:reshape(2, 2, 1, 3, 3),
        }
    end

    local function fresh(dtype)
        local base = tn.arange(36):astype(dtype)
        return views_of(base), base
    end

    for dtype in ("int8 float16 float32 float64 complex128"):gmatch("%S+") do
        it("give the values and strides that the full call gives, for " .. dtype, function()
            local views = fresh(dtype)
            for i, a in ipairs(views) do
                assert.equal(outcome(tn.negative, a, {}), outcome(tn.negative, a), i)
                for j, b in ipairs(views) do
                    for _, fn in ipairs { tn.subtract, tn.eq } do
                        assert.equal(outcome(fn, a, b, {}), outcome(fn, a, b), i .. " " .. j)
                    end
                    local ok, wanted = pcall(tn.subtract, a, b, {})
                    if ok and tn.is_tensor(wanted) then
                        assert.same(wanted.strides, (a - b).strides, i .. " " .. j)
                    end
                end
            end
        end)
    end

    it("are read before an output that overlaps them is written", function()
        local count = #fresh("float64")
        for i = 1, count do
            for j = 1, count do
                local full, wanted = fresh("float64")
                local short, got = fresh("float64")
                local message = outcome(wanted.sub_, full[i], full[j], {})
                assert.equal(message, outcome(got.sub_, short[i], short[j]), i .. " " .. j)
                assert.equal(wanted:tobytes(), got:tobytes(), i .. " " .. j)
            end
        end
    end)
end)
