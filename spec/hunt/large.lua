-- More than 2^31 elements, for `make test-large`. It uses about 7 GB of memory and 5 GB of disk,
-- and reserves 16 GB more.
local expect = require("spec.support.expect")
local support = require("spec.files.support")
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

    -- Only the pages that are written take memory, here and below.
    it(
        "can be multiplied by BLAS",
        scoped(function()
            if tn.info().blas == "built-in" then
                return pending("no BLAS is installed")
            end
            -- BLAS gets float operands of one dtype, with no side shorter than 32.
            local a = tn.zeros({ 2 ^ 23 + 64, 256 }, "float32")
            local b = tn.arange(256 * 32):reshape(256, 32):astype("float32")
            local rows = { 1, 2 ^ 22 + 1, 2 ^ 23 + 1, 2 ^ 23 + 64 }
            for k, row in ipairs(rows) do
                a:set(row, 64 * k, k)
            end
            local product = a:matmul(b)
            for k, row in ipairs(rows) do
                expect.values(product[row], (b[64 * k] * k):totable())
            end
            expect.values(product:count_nonzero(), #rows * 32)
        end)
    )

    it(
        "may lie between the rows of a matrix, too far apart for BLAS",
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

    describe("in a file", function()
        local folder
        before_each(function()
            folder = support.folder()
        end)
        after_each(function()
            folder.remove()
        end)

        local function check(found)
            assert.equal(SIZE, found.size)
            expect.values(found:take({ 1, PAST, SIZE }), { 1, 9, 0 })
            expect.values(found:sum(), SIZE + 7)
            found:free()
        end

        it("can be saved, loaded and mapped as .npy", function()
            local path = folder("x.npy")
            tn.save(path, x)
            check(tn.load(path))
            check(tn.load(path, { mmap = true }))
            local bytes = tn.mmap(path, { mode = "r+" })
            bytes:set(bytes.size - SIZE + PAST, 7)
            bytes:free()
            local file = assert(io.open(path, "rb"))
            assert(file:seek("end", PAST - SIZE - 1))
            assert.equal("\7\1", file:read(2))
            file:close()
        end)

        -- Two of them put the last tensor past 2^32 bytes, where zip needs its wide records.
        for _, format in ipairs({ "npz", "safetensors" }) do
            it("can be saved, loaded and mapped as ." .. format, function()
                local path = folder("x." .. format)
                tn.save(path, { a = x, b = x, c = tn.tensor({ 3, 4 }, "uint8") })
                for _, mmap in ipairs({ false, true }) do
                    tn.scope(function()
                        local found = tn.load(path, { mmap = mmap })
                        check(found.a)
                        check(found.b)
                        expect.values(found.c, { 3, 4 })
                    end)
                end
            end)
        end

        it("can be deflated and inflated #zlib", function()
            tn.save(folder("x.npz"), { x = x }, { compress = true })
            check(tn.load(folder("x.npz")).x)
        end)
    end)
end)
