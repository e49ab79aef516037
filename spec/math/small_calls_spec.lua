-- Small calls on dense tensors take a shortcut. A stepped view of the same values does not.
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
    return ok and result.dtype .. " " .. result:tobytes() or result
end

describe("a number beside a small tensor", function()
    for dtype in DTYPES:gmatch("%S+") do
        it("gives what it gives beside a view, for " .. dtype, function()
            for name in FUNCTIONS:gmatch("%S+") do
                for _, number in ipairs(NUMBERS) do
                    local dense, stepped = dense_and_stepped(dtype, 13)
                    local fn, label = tn[name], name .. " " .. number
                    local has_method, method = pcall(function()
                        return dense[name .. "_"]
                    end)
                    assert.equal(outcome(fn, stepped, number), outcome(fn, dense, number), label)
                    assert.equal(outcome(fn, number, stepped), outcome(fn, number, dense), label)
                    if has_method then
                        local wanted = outcome(method, stepped, number)
                        assert.equal(wanted, outcome(method, dense, number), label)
                    end
                end
            end
        end)
    end

    it("reaches every element, at each length around the shortcut's limit", function()
        for length = 1020, 1028 do
            assert.equal(3 * length, (tn.ones(length, "float32") + 2):sum())
            assert.equal(2 * length, tn.ones(length, "float32"):mul_(2):sum())
        end
    end)
end)
