-- The rarer contents of CSV files. Expected values follow docs/files.md.
local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")

local function read(text, options)
    return tn.decode(text, "csv", options)
end

local function refused(text, options, ...)
    expect.refused("decode", { text, "csv", options }, ...)
end

local function names_of(text, options)
    return (select(2, read(text, options)))
end

describe("a whole number in a CSV cell", function()
    local function whole(cell, dtype)
        return read("n\n" .. cell .. "\n", { dtype = dtype, decimal = "." }):get_string(1, 1)
    end

    it("is exact however it is written", function()
        for cell, wanted in pairs({
            ["+7"] = "7",
            ["-0"] = "0",
            ["12.000"] = "12",
            ["1200e-2"] = "12",
            ["1.2D1"] = "12",
            ["0018446744073709551615"] = "18446744073709551615",
            ["18446744073709551615.000"] = "18446744073709551615",
            ["1.8446744073709551615e19"] = "18446744073709551615",
            ["0.00018446744073709551610e23"] = "18446744073709551610",
            ['"18,446,744,073,709,551,615"'] = "18446744073709551615",
            ["12.0000000000000000000000000"] = "12",
        }) do
            assert.equal(wanted, whole(cell, "uint64"), cell)
        end
        assert.equal("-9223372036854775808", whole("-9223372036854775808.00", "int64"))
    end)

    it("is refused with any fraction, or out of range", function()
        for _, cell in ipairs({
            "1.5",
            "18446744073709551616",
            "18446744073709551614.5",
            "1844674407370955161.5",
            "1.0000000000000000000000001",
            "-1",
            "inf",
        }) do
            refused("n\n" .. cell .. "\n", { dtype = "uint64" }, "line 2", "uint64")
        end
        refused("n\n-9223372036854775809\n", { dtype = "int64" }, "line 2", "int64")
        refused("n\n2\n", { dtype = "bool" }, "line 2", "bool")
    end)
end)

describe("a CSV cell", function()
    it("may be padded with no-break spaces", function()
        expect.values(read("a,b\n\194\1601,2\194\160\n"), { { 1, 2 } })
    end)

    it("is infinite only in a dtype that has infinity", function()
        local values = read("a\ninf\n-inf\n", { dtype = "float8_e5m2" })
        expect.values(values:astype("float64"), { { 1 / 0 }, { -1 / 0 } })
        refused("a\ninf\n", { dtype = "float8_e4m3fn" }, "line 2", "float8_e4m3fn")
    end)

    it("is 1 if true and 0 if false, in every dtype", function()
        expect.values(read("x,ok\n1.5,True\n"), { { 1.5, 1 } })
        for _, dtype in ipairs(dtypes.join(dtypes.real, dtypes.float8)) do
            local found = read("a,b\nTRUE,false\n", { dtype = dtype })
            expect.values(found:astype("float64"), { { 1, 0 } })
        end
    end)

    it("cannot be missing in bool", function()
        refused("a,b\ntrue,NA\n", { dtype = "bool" }, "line 2", "missing")
        expect.values(read("a,b\ntrue,NA\n", { dtype = "bool", missing = 0 }), { { true, false } })
    end)

    it("has one sign at most, and a digit in its exponent", function()
        for _, cell in ipairs({ "\226\136\146-1", "--1", "1e", "1e+", "-" }) do
            refused("a,b\n1,2\n3," .. cell .. "\n4,5\n", nil, "line 3")
        end
    end)

    it("counts the line ends inside its quotes", function()
        for _, ending in ipairs({ "\n", "\r", "\r\n" }) do
            local text = ('a,b\n"x\ny",1\nz,what\n'):gsub("\n", ending)
            refused(text, { columns = { "b" } }, "line 4")
        end
    end)
end)

describe("a CSV header", function()
    it("may be a comment, as NumPy's savetxt writes it", function()
        assert.same({ "a", "b" }, names_of("# a,b\n1,2\n"))
        assert.same({ "a", "b" }, names_of("# 3, 4 and 5\n# a b\n1 2\n"))
    end)

    it("has an empty name for a last column that has only values", function()
        assert.same({ "a", "b", "" }, names_of("a,b,\n1,2,3\n"))
    end)

    it("pairs UTF-16 surrogates, and replaces a lone one", function()
        local function with_name(units)
            return names_of("\255\254" .. units .. "\n\0001\0\n\0", { header = true })
        end
        assert.same({ "\240\159\152\128" }, with_name("\61\216\0\222")) -- U+1F600 is D83D DE00
        assert.same({ "\239\191\189x" }, with_name("\61\216x\0"))
        assert.same({ "\239\191\189" }, with_name("\0\222"))
        assert.same({ "\239\188\161" }, with_name("\33\255"))
    end)
end)

describe("CSV is refused", function()
    it("when the file is not text", function()
        refused("\31\139\8\0", nil, "gzip")
        refused("\255\254\0\0001\0\0\0", nil, "UTF-8 or UTF-16")
        refused("ab\0\0cd", nil, "UTF-8 or UTF-16")
    end)

    it("when an option cannot be followed", function()
        refused("1,2\n", { columns = { "a" } }, "no header", '"a"')
        refused("1,2\n", { columns = { true } }, "columns", "true")
        refused("1,2\n", { skip = -1 }, "skip", "-1")
        local row = tn.ones({ 1, 2 })
        expect.refused("encode", { row, "csv", { header = { "a", 2 } } }, "header", "2")
        expect.refused("encode", { row, "csv", { decimal = ",", delimiter = "," } }, "comma")
    end)
end)
