-- Fused arithmetic of one tensor with numbers.
local tn = require("moontensor")
local fusion = require("spec.support.fusion")
local random = require("spec.support.random")
local runtime = require("spec.support.runtime")

fusion.record_everything(before_each, after_each)

local SPECIAL = { 0 / 0, math.huge, -math.huge, 0, -1 / math.huge, 1e-40 }

local function same_bits(got, wanted, what)
    assert(got.dtype == wanted.dtype and tostring(got.shape) == tostring(wanted.shape), what)
    assert(got:copy():view("uint8"):eq(wanted:copy():view("uint8")):all(), what)
end

local function scale(x, by, plus)
    return x:astype("float32") * by + plus
end
local fused_scale = tn.fuse(scale)

local function floats(rng, shape, share_of_specials)
    local size = tn.empty(shape).size
    local values = rng:uniforms({ size }, -9, 9)
    for i = 1, size do
        values[i] = rng:uniform() < share_of_specials and rng:choice(SPECIAL) or values[i]
    end
    return tn.tensor(values, "float32"):reshape(shape)
end

describe("fused scaling", function()
    it("gives the unfused bits for any run of the four operators, on either side", function()
        local rng = random(1)
        local x = floats(rng, { 3, 200 }, 0.2)
        for _ = 1, 200 do
            local body = "x"
            for _ = 1, rng:integer(1, 10) do
                local number, operator =
                    rng:choice({ "3", "-0.7", "k", "r", "r" }), rng:integer(1, 4)
                local sides = rng:uniform() < 0.5 and { body, number } or { number, body }
                body = "("
                    .. table.concat(sides, (" %s "):format(("+-*/"):sub(operator, operator)))
                    .. ")"
            end
            local fn = runtime.compile("return function(x, k, r) return " .. body .. " end")()
            local part, rows = x:slice(2, 1, rng:integer(90, 200)), floats(rng, { 3, 1 }, 0.2)
            local k = rng:choice(SPECIAL)
            same_bits(tn.fuse(fn)(part, k, rows), fn(part, k, rows), body)
        end
    end)

    it("reads each channel of an image, to its last byte", function()
        local rng = random(2)
        for channels = 1, 5 do
            local by, plus = floats(rng, { channels, 1, 1 }, 0), floats(rng, { channels, 1, 1 }, 0)
            for _, width in ipairs({ 95, 96, 97, 127, 128, 192, 201 }) do
                local image = tn.tensor(rng:integers({ 2, width, channels }, 0, 255), "uint8")
                local planes = image:permute_dims({ 3, 1, 2 })
                local views = { planes, planes:slice(3, 2), planes:flip(2), planes:flip(3) }
                for _, view in ipairs(views) do
                    same_bits(
                        fused_scale(view, by, plus),
                        scale(view, by, plus),
                        channels .. " " .. width
                    )
                end
            end
        end
    end)

    it("divides bytes exactly, by any number", function()
        local function divide(x, by)
            return (x:astype("float32") / by - 0) / 1
        end
        local bytes, fused, rng = tn.arange(0, 5003):astype("uint8"), tn.fuse(divide), random(5)
        local divisors = { 255, 127.5, 256, -255, -3, 3e38, 2e-38, runtime.unpack(SPECIAL) }
        for _ = 1, 100 do
            divisors[#divisors + 1] = rng:uniform(-300, 300)
        end
        for _, by in ipairs(divisors) do
            same_bits(fused(bytes, by), divide(bytes, by), tostring(by))
        end
        local rows, by = bytes:broadcast_to({ 2, #bytes }), tn.tensor({ { 3 }, { 7 } }, "float32")
        same_bits(fused(rows, by), divide(rows, by))
    end)

    it("covers a tensor that is shared among tasks", function()
        local planes = (tn.arange(0, 3 * 70001) % 251):astype("uint8"):reshape(70001, 3).T
        local by = tn.tensor({ { 2 }, { 3 }, { 5 } }, "float32")
        same_bits(fused_scale(planes, by, 0.1), scale(planes, by, 0.1))
    end)

    it("takes numbers that change along the rows, and a source that is broadcast", function()
        local rng = random(3)
        local x, row, column =
            floats(rng, { 100, 100 }, 0), floats(rng, { 100 }, 0), floats(rng, { 100, 1 }, 0)
        same_bits(fused_scale(x, row, column), scale(x, row, column))
        same_bits(fused_scale(x.T, column, 1), scale(x.T, column, 1))
        same_bits(fused_scale(row, column, 1), scale(row, column, 1))
        same_bits(fused_scale(column, row, 1), scale(column, row, 1))
    end)

    it("reads its inputs before it writes over them", function()
        local original = floats(random(4), { 3, 300 }, 0)
        local x = original:copy()
        same_bits(fused_scale(x, 2, 1, x), scale(original, 2, 1))
        x = original:copy()
        same_bits(
            fused_scale(x:slice(2, 1, -2), 2, 1, x:slice(2, 2)),
            scale(original:slice(2, 1, -2), 2, 1)
        )
        x = original:copy()
        local by = x[1]:slice(1, 1, 3):reshape(3, 1)
        local wanted = scale(original, by, 1)
        same_bits(fused_scale(original, by, 1, x), wanted)
    end)
end)
