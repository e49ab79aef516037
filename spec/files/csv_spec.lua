local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")

local NAN = 0 / 0
local BODY = "21.5,1234.25,3\n-3.75,0.125,14\n0.5,98765.5,1500\n"
local CLEAN = "temp,mass,count\n" .. BODY
local VALUES = { { 21.5, 1234.25, 3 }, { -3.75, 0.125, 14 }, { 0.5, 98765.5, 1500 } }
local EUROPEAN = CLEAN:gsub(",", ";"):gsub("%.", ",")

local function reads(text, options, values, names)
    local found, found_names = tn.decode(text, "csv", options)
    expect.values(found, values)
    assert.same(names, found_names)
end

local function refused(text, options, ...)
    expect.refused("decode", { text, "csv", options }, ...)
end

describe("CSV", function()
    for name, text in pairs({
        ["as it is"] = CLEAN,
        ["with no last line end"] = CLEAN:sub(1, -2),
        ["with CRLF"] = CLEAN:gsub("\n", "\r\n"),
        ["with CR"] = CLEAN:gsub("\n", "\r"),
        ["with tabs"] = CLEAN:gsub(",", "\t"),
        ["with semicolons"] = CLEAN:gsub(",", ";"),
        ["with bars"] = CLEAN:gsub(",", "|"),
        ["aligned by spaces"] = CLEAN:gsub(",", "   "):gsub("\n", " \n "),
        ["from savetxt"] = "# " .. CLEAN:gsub(",", " "),
        ["with decimal commas"] = EUROPEAN,
        ["with decimal commas and tabs"] = EUROPEAN:gsub(";", "\t"),
        ["with quoted decimal commas"] = EUROPEAN:gsub("[^;\n]+", '"%0"'):gsub(";", ","),
        ["with a byte-order mark"] = "\239\187\191" .. CLEAN,
        ["in UTF-16LE"] = "\255\254" .. CLEAN:gsub(".", "%0\0"),
        ["in UTF-16BE"] = "\254\255" .. CLEAN:gsub(".", "\0%0"),
        ["in UTF-16 with no mark"] = CLEAN:gsub(".", "%0\0"),
        ["in quotes"] = CLEAN:gsub("[^,\n]+", '"%0"'),
        ["with spaces around cells"] = CLEAN:gsub(",", " , "),
        ["with trailing delimiters"] = CLEAN:gsub("\n", ",\n"),
        ["with blank rows"] = "\n" .. CLEAN:gsub("\n", "\n\n,,\n  \n"),
        ["under a title"] = "Results, 2024\nLab 7\n\n" .. CLEAN,
        ["under a padded title"] = "Results,,\n,,\n" .. CLEAN,
        ["under Excel's hint"] = "sep=;\r\n" .. EUROPEAN,
        ["with typeset minus signs"] = CLEAN:gsub("%-", "\226\136\146"),
        ["ended by Ctrl-Z"] = CLEAN .. "\26",
    }) do
        it("reads " .. name, function()
            reads(text, {}, VALUES, { "temp", "mass", "count" })
        end)
    end

    it("reads without a header, and without data", function()
        reads(BODY, {}, VALUES)
        reads("Results\n" .. BODY, {}, VALUES)
        reads("1\n2\n", {}, { { 1 }, { 2 } })
        expect.tensor(tn.decode("a,b\n", "csv"), "float64", { 0, 2 })
        refused("\n\n", {}, "no rows")
    end)

    it("passes over comments", function()
        reads("1.5 2.5\n4 5.25\n# end\n", {}, { { 1.5, 2.5 }, { 4, 5.25 } })
        reads(
            '# one, 2, 3\na,b\n# it is 5" long\n1,2\n# "\n3,4',
            {},
            { { 1, 2 }, { 3, 4 } },
            { "a", "b" }
        )
        reads("# a b\n1 2\n", { header = false }, { { 1, 2 } })
        reads("1,2\n#N/A,4\n", {}, { { 1, 2 }, { NAN, 4 } })
        reads("#,a\n1,2\n", {}, { { 1, 2 } }, { "#", "a" })
        reads("1 2\n3 4\n# end\n", { footer = 1 }, { { 1, 2 }, { 3, 4 } })
    end)

    it("reads missing values, in the first row too", function()
        reads("a,b\nNA,\n#N/A,2\n", {}, { { NAN, NAN }, { NAN, 2 } }, { "a", "b" })
        reads('a\n""\n1\n', {}, { { NAN }, { 1 } }, { "a" })
        reads("1,\n,2\n", { missing = -1, dtype = "int8" }, { { 1, -1 }, { -1, 2 } })
        reads("who,a\nann,\nbob,2\n", { columns = "a" }, { { NAN }, { 2 } }, { "a" })
        refused("1,\n,2\n", { dtype = "int8" }, "line 1, column 2", "option missing")
        refused("1,\n,2\n", { dtype = "bool", columns = 1 }, "line 2, column 1", "option missing")
        refused("1\n", { dtype = "uint8", missing = -1 }, "missing must be")
    end)

    it("chooses columns by name or number, past text", function()
        local text = 'city,Temp,note,n\n"New York, NY",1.5,"two\nlines ""x""",7\nOslo,2,,8\n'
        reads(text, { columns = { -1, "temp" } }, { { 7, 1.5 }, { 8, 2 } }, { "n", "Temp" })
        refused(text, {}, "line 2, column 1", '"New York, NY"', "columns")
        refused(text .. "Rome,x,,9\n", { columns = 2 }, "line 5, column 2")
        refused(text, { columns = { "heat" } }, '"heat"', '"city", "Temp"')
        refused(text, { columns = { 0 } }, "starts at 1")
        refused(text, { columns = { 5 } }, "out of range")
        refused(text, { columns = { 2, "Temp" } }, "twice")
        refused("a,a\n1,2\n", { columns = "a" }, "several")
    end)

    it("names the option that settles what is ambiguous", function()
        for _, case in ipairs({
            { "a;b\n1,234;5\n", "line 2, column 1", { decimal = "," }, { { 1.234, 5 } } },
            { "a;b\n1.234;5\n", "line 2, column 1", { decimal = "," }, { { 1234, 5 } } },
            { 'a,b\n"1,234.5",5\n', "line 2, column 1", { decimal = "." }, { { 1234.5, 5 } } },
            { "a;b\n1,5;1.234\n", "line 2, column 2", { decimal = "," }, { { 1.5, 1234 } } },
            { "a;b\n1 234,5;5\n", "line 2, column 1", { decimal = "," }, { { 1234.5, 5 } } },
            { "a\n1,5\n2,25\n", "line 2", { decimal = "," }, { { 1.5 }, { 2.25 } } },
            { "a\n1\n2\n3,5\n", "line 4", { decimal = "," }, { { 1 }, { 2 }, { 3.5 } } },
            { "0,1\n0.5,2\n", "line 1", { header = true }, { { 0.5, 2 } } },
            { "2020,2021\n5,6\n", "line 1", { header = true }, { { 5, 6 } } },
            { "a,b\nkg,m\n1,2\n", "line 1", { skip = 1 }, { { 1, 2 } } },
            { "7\n1.5,2\n3,4\n", "line 1", { skip = 1 }, { { 1.5, 2 }, { 3, 4 } } },
        }) do
            refused(case[1], {}, case[2], (next(case[3])))
            expect.values(tn.decode(case[1], "csv", case[3]), case[4])
        end
        reads("1,234;0,5\n", {}, { { 1.234, 0.5 } })
    end)

    it("never drops or guesses at a row that is wrong", function()
        refused("#DIV/0!,2,3\n4,5,6\n", {}, "line 1", "#DIV/0!")
        refused("#DIV/0!,2,3\n4,5,6\n", { header = false }, "line 1, column 1")
        refused("who,2020,2021\nann,5,6\n", { columns = { 2, 3 } }, "line 1", "header")
        refused(CLEAN .. "1,2\n", {}, "line 5, column 3", "fewer")
        refused(CLEAN .. "1,2,3,4\n", {}, "line 5, column 4", "more")
        refused("1 2 3\n4 5 6\n7 8 \n", {}, "line 3, column 3", "fewer")
        refused(CLEAN .. '1,"2,3\n4,5,6\n', {}, "line 5, column 2", "never closed")
        for _, cell in ipairs({ "1.2.3", "12%", "0x10", "1e", "-", "(5)", "1 2", '"1"2', "1/2" }) do
            refused(CLEAN .. "1," .. cell .. ",3\n", {}, "line 5, column 2", "not a number")
        end
        refused("PK\3\4", {}, "workbook")
        refused("\255\254a\0\n", {}, "UTF-16")
    end)

    it("rounds once, to nearest and ties to even", function()
        local function value(text, dtype)
            return tn.decode(text, "csv", { dtype = dtype }):item()
        end
        assert.equal(2 ^ 53, value("9007199254740993.0"))
        assert.equal(2 ^ 53 + 2, value("9007199254740993." .. ("0"):rep(2000) .. "1"))
        assert.equal(2 ^ -1074, value("2.4703282292062328e-324"))
        assert.equal(0, value("2.4703282292062327e-324"))
        assert.equal(1 + 2 ^ -23, value("1.00000005960464477539062500000000001", "float32"))
        assert.equal(2048, value("2049", "float16"))
        refused("1e309", {}, "does not fit float64")
        refused("65520", { dtype = "float16" }, "does not fit float16")
    end)

    it("keeps 64-bit integers, or says that it cannot", function()
        local function text_of(text, dtype)
            return tn.decode(text, "csv", { dtype = dtype }):get_string(1, 1)
        end
        assert.equal("18446744073709551615", text_of("18446744073709551615", "uint64"))
        assert.equal("-9223372036854775808", text_of("-9223372036854775808.00", "int64"))
        assert.equal("1500", text_of("1.5e3", "int16"))
        refused("18446744073709551616", { dtype = "uint64" }, "does not fit uint64")
        refused("2.5", { dtype = "int32" }, "does not fit int32")
        refused("9007199254740993\n1\n", {}, "line 1, column 1", "rounded", "int64")
        reads("9007199254740993", { dtype = "float64" }, { { 2 ^ 53 } })
        reads("TRUE,0\nfalse,1\n", { dtype = "bool" }, { { true, false }, { false, true } })
    end)

    it("is written with the fewest digits", function()
        local x =
            tn.tensor({ { 0.1, 1e16, 1e-5 }, { 100, 2 ^ -1074, -1 / 0 }, { NAN, 1e23, 0.0001 } })
        local text = "0.1,1e+16,1e-05\n100.0,5e-324,-inf\nnan,1e+23,0.0001\n"
        assert.equal(text, tn.encode(x, "csv"))
        assert.equal(
            "0,1;2,0\n",
            tn.encode(tn.tensor({ { 0.1, 2 } }, "float32"), "csv", { decimal = "," })
        )
        assert.equal("1\t0\n", tn.encode({ { true, false } }, "tsv"))
        expect.refused("encode", { tn.ones({ 1, 1, 1 }), "csv" }, "one or two axes")
        expect.refused("encode", { tn.ones({ 1 }, "complex64"), "csv" }, "complex64")
        expect.refused("encode", { x, "csv", { header = { "a" } } }, "1 names for 3 columns")
    end)

    it("round-trips every dtype, and every 16-bit float", function()
        local rng = tn.random.new(5)
        for _, dtype in ipairs(dtypes.join(dtypes.real, dtypes.float8)) do
            local x = rng:integers(0, 255, { 4096 * dtypes.size[dtype] }, "uint8"):view(dtype)
            x = dtypes.size[dtype] == 2 and tn.arange(65536):astype("uint16"):view(dtype) or x
            x = x[x:astype("float64"):isnan():logical_not()]
            x = x:slice(1, 1, #x - #x % 2):reshape(2, -1).T
            assert(tn.decode(tn.encode(x, "csv"), "csv", { dtype = dtype }) == x, dtype)
        end
    end)

    it("writes no name that a spreadsheet would run, and reads each back", function()
        local names = { "=1+1", "+a", "-b", "@c", "\t=d", " =e", 'f";=g', "h\n=i", "'=j", "k,l" }
        local text = tn.encode(tn.zeros({ 1, #names }), "csv", { header = names })
        assert.is_nil(("\n" .. text):find('[,;\t\n][" ]*[=+@-]'))
        assert.same(names, select(2, tn.decode(text, "csv")))
    end)

    it("quotes names that are numbers, so that they do not load as data", function()
        local text = tn.encode({ { 1, 2 } }, "csv", { header = { "0.5", "7" } })
        assert.equal('"0.5","7"\n1.0,2.0\n', text)
        refused(text, {}, "line 1", "header = true")
        reads(text, { header = true }, { { 1, 2 } }, { "0.5", "7" })
    end)

    it("loads what version 0.1 saved, and what is saved now, with the same options", function()
        for text, case in pairs({
            ["x,y\n1.5,nan\nnan,nan\n3.0,4.0\n"] = {
                { { 1.5, NAN }, { NAN, NAN }, { 3, 4 } },
                { "x", "y" },
            },
            ["nan\tnan\n1.0\t2.0\nnan\tnan\n"] = {
                { { NAN, NAN }, { 1, 2 }, { NAN, NAN } },
                delimiter = "\t",
            },
            ['w\n"1,5"\n"nan"\n"2,25"\n'] = {
                { { 1.5 }, { NAN }, { 2.25 } },
                { "w" },
                decimal = ",",
            },
            ['"1,125"\n"2,5"\n'] = { { { 1.125 }, { 2.5 } }, decimal = "," },
            ["2020,2021\n1.0,2.0\n3.0,4.0\n"] = { { { 1, 2 }, { 3, 4 } }, { "2020", "2021" } },
            ['"" NA "# x"\n1.0 2.0 3.0\n'] = {
                { { 1, 2, 3 } },
                { "", "NA", "# x" },
                delimiter = " ",
            },
            ['Total|"a;b"\n1,0|2,0\n'] = {
                { { 1, 2 } },
                { "Total", "a;b" },
                delimiter = "|",
                decimal = ",",
            },
            ["nan\nnan\n1.0\n"] = { { { NAN }, { 1 } }, { "nan" } },
        }) do
            local options = { delimiter = case.delimiter, decimal = case.decimal, header = case[2] }
            local saved_now = tn.encode(case[1], "csv", options)
            options.header = case[2] ~= nil
            reads(text, options, case[1], case[2])
            reads(saved_now, options, case[1], case[2])
        end
        local _, names = tn.decode('x\t"a,b"\n', "tsv")
        assert.same({ "x", "a,b" }, names)
    end)

    it("keeps a single column with decimal commas as one", function()
        local column = { { 1.5 }, { 2 }, { -2.25 } }
        for _, format in ipairs({ "csv", "tsv" }) do
            local text = tn.encode(column, format, { decimal = "," })
            assert.equal('"1,5"\n"2,0"\n"-2,25"\n', text)
            expect.values(tn.decode(text, format), column)
            expect.values(tn.decode(text, format, { decimal = "," }), column)
            text = tn.encode(column, format, { decimal = ",", header = { "x" } })
            expect.values(tn.decode(text, format), column)
        end
    end)

    it("asks what the comma means in a .tsv that could be read two ways", function()
        local folder = support.folder()
        finally(folder.remove)
        local path = folder("x.tsv", "1,5\n2,25\n")
        for _, load in ipairs({ tn.load, tn.load_csv }) do
            assert.error_matches(function()
                load(path)
            end, "line 1 could hold one number or two")
        end
        expect.values(tn.load_csv(path, { decimal = "," }), { { 1.5 }, { 2.25 } })
        expect.values(tn.load_csv(path, { delimiter = "," }), { { 1, 5 }, { 2, 25 } })
    end)

    it("finds the delimiter of a .tsv that has no tabs", function()
        expect.values(tn.decode("x,y\n1,2\n3,4\n", "tsv"), { { 1, 2 }, { 3, 4 } })
        expect.values(tn.decode("1.5 2.5 3.5\n", "tsv"), { { 1.5, 2.5, 3.5 } })
    end)

    it("goes through files, by their ending too", function()
        local folder = support.folder()
        finally(folder.remove)
        tn.save_csv(folder("x.tsv"), VALUES, { header = { "temp", "mass", "count" } })
        assert.matches("^temp\tmass\tcount\n21.5\t1234.25\t3.0\n", support.read(folder("x.tsv")))
        expect.values(tn.load(folder("x.tsv")), VALUES)
        expect.refused("load_csv", { folder("x.txt", "a\n1\nx\n") }, "x.txt", "line 3, column 1")
    end)

    it("loads a million rows with no Lua object per cell", function()
        local text = ("1.5,2\n"):rep(1e6)
        runtime.collect()
        collectgarbage("stop")
        local before = collectgarbage("count")
        local x = tn.decode(text, "csv", "float32")
        local growth = collectgarbage("count") - before
        collectgarbage("restart")
        assert.same({ 1e6, 3.5e6 }, { #x, x:sum() })
        assert(growth < 4000, growth)
    end)
end)
