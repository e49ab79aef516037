-- Loops that change their method with the length of a run, checked across those changes.
local tn = require("moontensor")
local expect = require("spec.support.expect")

describe("a long run", function()
    local LENGTH = 400003
    local PLACES = { 1, 16384, 16385, 40000, 65536, 65537, 270001, 300000, 327680, 399999, LENGTH }

    for _, dtype in ipairs({ "float32", "float64" }) do
        it("of " .. dtype .. " counts each element once in a sum", function()
            -- Each 7 add up to 21, the last two are 0 and 1, and every partial sum is exact.
            local x = (tn.arange(0, LENGTH) % 7):astype(dtype)
            assert.equal((LENGTH - 2) / 7 * 21 + 1, x:sum())
        end)

        it("of " .. dtype .. " shows an extreme or a NaN wherever it lies", function()
            local x = tn.ones({ LENGTH }, dtype)
            for _, place in ipairs(PLACES) do
                x[LENGTH], x[place] = 2, 2
                assert.same({ 2, place }, { x:max(), x:argmax() })
                x[place] = -2
                assert.same({ -2, place }, { x:min(), x:argmin() })
                x[place] = 0 / 0
                assert.is_true(x:max() ~= x:max())
                assert.same({ 1, place }, { x:nanmin(), x:argmax() })
                x[place] = 1
            end
        end)
    end

    it("keeps the same one of two NaNs as a short one does", function()
        for dtype, bits in pairs({ float32 = "int32", float64 = "int64" }) do
            for _, operation in ipairs({ tn.add, tn.multiply }) do
                local function kept(length)
                    local a, b = tn.full({ length }, -1, bits), tn.full({ length }, -2, bits)
                    return operation(a:view(dtype), b:view(dtype)):view(bits)
                end
                for _, length in ipairs({ 16, 100, 1100, 5003 }) do
                    assert.is_true(kept(length):eq(kept(1)):all())
                end
            end
        end
    end)

    it("of indices is followed and checked at every place", function()
        for _, length in ipairs({ 100, 300000 }) do
            local source = tn.arange(1, length + 1, "int32")
            local indices = tn.arange(0, 75, "int64") * 7919 % length + 1
            expect.values(source:take(indices), indices:totable())
            expect.values(source:take(indices - length - 1), indices:totable())
            for place = 1, #indices do
                local wrong = indices:copy()
                wrong[place] = 2 ^ 52
                assert.is_false((pcall(source.take, source, wrong)))
            end
        end
    end)

    it("of 64-bit elements keeps its order when it narrows to bytes", function()
        local a, b, bytes = {}, {}, {}
        local wanted = { eq = {}, ne = {}, lt = {}, le = {}, gt = {} }
        for i = 1, 203 do
            a[i], b[i] = i * i * 37 % 5 * 2 ^ 31 + i * i % 3, i * 11 % 7 * 2 ^ 31 + i % 2
            bytes[i] = (i * 1001 - 5000) % 256
            wanted.eq[i], wanted.ne[i] = a[i] == b[i], a[i] ~= b[i]
            wanted.lt[i], wanted.le[i], wanted.gt[i] = a[i] < b[i], a[i] <= b[i], a[i] > b[i]
        end
        for _, dtype in ipairs({ "int64", "uint64", "float64" }) do
            for name, truths in pairs(wanted) do
                expect.values(tn[name](tn.tensor(a, dtype), tn.tensor(b, dtype)), truths)
            end
        end
        expect.values((tn.arange(1, 204, "int64") * 1001 - 5000):astype("uint8"), bytes)
        local ones, all_set = tn.ones({ 64 }, "int64"), tn.full({ 64 }, -1, "int64")
        assert.is_true(
            all_set:lt(ones):all() and all_set:view("uint64"):gt(ones:view("uint64")):all()
        )
    end)

    it("of every second or third word is copied in order, to the last", function()
        for step = 2, 3 do
            for count = 7, 34 do
                local last = (count - 1) * step
                local stepped = tn.arange(0, last + 1, "int32")[{ { step = step } }]
                expect.values(stepped:copy(), (tn.arange(0, count) * step):totable())
            end
        end
    end)

    it("of 8-bit integers is true wherever it is not zero", function()
        for _, dtype in ipairs({ "uint8", "int8" }) do
            for _, length in ipairs({ 300, 300000 }) do
                local a, b =
                    tn.arange(0, length):astype(dtype),
                    (tn.arange(0, length) % 3 * 64):astype(dtype)
                for _, name in ipairs({ "logical_and", "logical_or", "logical_xor" }) do
                    local got, wanted = tn[name](a, b), tn[name](a:ne(0), b:ne(0))
                    assert.is_true(got:view("uint8"):eq(wanted:astype("uint8")):all())
                end
            end
        end
    end)
end)
