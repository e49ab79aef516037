-- More than 2^31 elements, for `make test-large`. It uses about 5 GB, and reserves 16 GB more.
local expect = require("spec.support.expect")
local tn = require("moontensor")

local SIDE = 46400
local SIZE = SIDE * SIDE
local PAST = 2 ^ 31 + 5

-- Ones, but for a 9 just past 2^31 and a 0 at the end.
local x

local function scoped(action)
    return function()
        tn.scope(action)
    end
end

describe("more than 2^31 elements", function()
    setup(function()
        x = tn.ones({ SIZE }, "uint8")
        x:set(PAST, 9)
        x[-1] = 0
    end)

    teardown(function()
        x:free()
    end)

    it(
        "can be indexed",
        scoped(function()
            expect.values(x[{ { PAST - 1, PAST + 1 } }], { 1, 9, 1 })
            expect.values(x:take({ 1, PAST, SIZE }), { 1, 9, 0 })
            expect.values(x:flip():get(SIZE + 1 - PAST), 9)
            expect.values(x:reshape(SIDE, SIDE).T:get(SIDE, SIDE), 0)
            local mask = x:ne(1)
            expect.values(x[mask], { 9, 0 })
            expect.values((mask:nonzero()), { PAST, SIZE })
        end)
    )

    it(
        "take part in arithmetic",
        scoped(function()
            local y = x * 3
            y:add_(x)
            expect.values(y:take({ 1, 2 ^ 31, PAST, SIZE - 1, SIZE }), { 4, 4, 36, 4, 0 })
            expect.values(y:sum(), 4 * (SIZE + 7))
        end)
    )

    it(
        "can be reduced",
        scoped(function()
            expect.values({ x:sum(), x:count_nonzero() }, { SIZE + 7, SIZE - 1 })
            expect.values({ x:max(), x:argmax(), x:argmin() }, { 9, PAST, SIZE })
            for axis = 1, 2 do
                local sums = x:reshape(SIDE, SIDE):sum(axis)
                expect.values(
                    { sums:get(1), sums:get(SIDE), sums:max() },
                    { SIDE, SIDE - 1, SIDE + 8 }
                )
            end
        end)
    )

    it(
        "can be multiplied as a matrix",
        scoped(function()
            local sums = x:reshape(SIDE, SIDE):matmul(tn.ones({ SIDE }, "float32"))
            expect.values({ sums:get(1), sums:get(SIDE), sums:max() }, { SIDE, SIDE - 1, SIDE + 8 })
        end)
    )

    -- Only the pages that are written take memory.
    it(
        "may lie between the rows of a matrix for BLAS",
        scoped(function()
            for _, shape in ipairs({ { 256, 2 ^ 23 + 2 ^ 16 }, { 2, 2 ^ 31 + 8 } }) do
                local whole = tn.empty(shape, "float32")
                local a = whole:slice(2, 1, 256):fill_(1)
                a:set(-1, -1, 3)
                local product = a:matmul(tn.ones({ 256, 256 }, "float32"))
                expect.values({ product:get(1, 1), product:get(-1, -1) }, { 256, 258 })
                a:free()
                whole:free()
            end
        end)
    )
end)
