-- CSV that could be read two ways raises, and the option that the error names settles it.
local tn = require("moontensor")
local expect = require("spec.support.expect")

local NAN = 0 / 0

local function reads(text, options, values, names)
    local found, found_names = tn.decode(text, "csv", options)
    expect.values(found, values)
    assert.same(names, found_names)
end

local function refused(text, options, ...)
    expect.refused("decode", { text, "csv", options }, ...)
end

-- `advice` is Lua source, which the error must hold word for word.
local function settles(text, options, line, advice, values, names)
    refused(text, options, "line " .. line, advice)
    local advised = assert((loadstring or load)("return {" .. advice .. "}"))()
    for name, value in pairs(options) do
        advised[name] = value
    end
    reads(text, advised, values, names)
end

describe("a comma or a space in CSV", function()
    it("may be a part of the numbers in a single column", function()
        local column = { { 1.5 }, { NAN }, { 2.25 } }
        settles('w\n1,5\n""\n2,25\n', {}, 2, 'decimal = ","', column, { "w" })
        settles("1,5\nNA\n2,25\n", {}, 1, 'decimal = ","', column)
        settles("w\n1\n2\n3,5\n", {}, 4, 'decimal = ","', { { 1 }, { 2 }, { 3.5 } }, { "w" })
        settles("w\n1 234\n2 500\n", {}, 2, 'decimal = ","', { { 1234 }, { 2500 } }, { "w" })
        settles("Results\n1,5\n2,25\n", {}, 2, 'delimiter = ","', { { 1, 5 }, { 2, 25 } })
        reads("n\n1,234\n2,500\n", { decimal = "." }, { { 1234 }, { 2500 } }, { "n" })
        reads("1,5\n2,25\n", {}, { { 1, 5 }, { 2, 25 } })
    end)

    it("is in doubt under two names if commas are said to be decimal marks", function()
        local text, options = "a,b\n1,5\n", { decimal = "," }
        settles(text, options, 2, 'delimiter = ","', { { 1, 5 } }, { "a", "b" })
        settles(text, options, 2, 'delimiter = ";"', { { 1.5 } }, { "a,b" })
    end)

    it("is in doubt where two delimiters both find numbers", function()
        settles("1,5 2,5\n", {}, 1, 'delimiter = " "', { { 1.5, 2.5 } })
        settles("233,539 113\n", { decimal = "," }, 1, 'delimiter = " "', { { 233.539, 113 } })
        local second = { columns = { 2 } }
        settles("name v\nfir 1,5\n", second, 2, 'delimiter = " "', { { 1.5 } }, { "v" })
        settles("tags,v\n1;2;3,4\n", second, 2, 'delimiter = ","', { { 4 } }, { "v" })
        reads("room no,v\nRoom 12,5\n", second, { { 5 } }, { "v" })
        reads("12 Jan 2024 10:00,1\n13 Jan 2024 11:00,3\n", second, { { 1 }, { 3 } })
    end)

    it("gets no advice that would fail as well", function()
        refused("a;b\n1,5;2.5\n", {}, "line 2, column 2", "a file has one decimal mark")
        local text = "id,x\n9007199254740993,0.5\n"
        settles(text, {}, 2, 'dtype = "float64"', { { 2 ^ 53, 0.5 } }, { "id", "x" })
    end)
end)

describe("a CSV row of nothing but delimiters", function()
    local NAMES = { "x", "y" }

    it("raises between rows of data if other cells are empty", function()
        local text = "x,y\n1.0,\n,\n3.0,4.0\n"
        settles(text, {}, 3, 'empty_rows = "keep"', { { 1, NAN }, { NAN, NAN }, { 3, 4 } }, NAMES)
        settles(text, {}, 3, 'empty_rows = "skip"', { { 1, NAN }, { 3, 4 } }, NAMES)
        refused('x,y\n1,2\n"",""\n3,""\n', {}, "line 3", "empty_rows")
        refused("x,y\n1,2\n,\n3,\n", { columns = { "x" } }, "line 3", "empty_rows")
        refused(text, { empty_rows = true }, "empty_rows must be", '"keep"')
    end)

    it("is otherwise blank, unless it is kept", function()
        local keep = { empty_rows = "keep" }
        reads("x,y\n1,2\n,\n3,4\n", {}, { { 1, 2 }, { 3, 4 } }, NAMES)
        reads("x,y,\n1,2,\n,,\n3,4,\n", {}, { { 1, 2 }, { 3, 4 } }, NAMES)
        reads("x,y\n,\n1,\n,\n", {}, { { 1, NAN } }, NAMES)
        reads("x,y\n,\n1,\n\n,\n", keep, { { NAN, NAN }, { 1, NAN }, { NAN, NAN } }, NAMES)
        reads(",\n1,2\n", keep, { { NAN, NAN }, { 1, 2 } })
        reads("x\n1\n\n2\n", {}, { { 1 }, { 2 } }, { "x" })
        reads("x\n1\n\n2\n", keep, { { 1 }, { NAN }, { 2 } }, { "x" })
    end)
end)

describe("a first CSV row", function()
    it("that has numbers raises if it is unlike the rows below", function()
        local TRUE = "header = true"
        settles(",0\n0,1.5\n1,2.5\n", {}, 1, TRUE, { { 0, 1.5 }, { 1, 2.5 } }, { "", "0" })
        local years = "name,2020,2025\nfir,1.5,2\nelm,3,4\n"
        settles(
            years,
            { columns = { 2, 3 } },
            1,
            TRUE,
            { { 1.5, 2 }, { 3, 4 } },
            { "2020", "2025" }
        )
        settles("2020,2025\n1.5,2\n", {}, 1, TRUE, { { 1.5, 2 } }, { "2020", "2025" })
        settles("0\n1.5\n2.5\n", {}, 1, TRUE, { { 1.5 }, { 2.5 } }, { "0" })
        settles("id,0.5\n1,2\n", { columns = { 2 } }, 1, TRUE, { { 2 } }, { "0.5" })
        settles('"0.5","7"\n1,2\n', {}, 1, TRUE, { { 1, 2 } }, { "0.5", "7" })
        settles("False,True\n3,4\n", {}, 1, TRUE, { { 3, 4 } }, { "False", "True" })
        settles("ann,5\nbob,6\n", { columns = { 2 } }, 1, "header = false", { { 5 }, { 6 } })
    end)

    it("is data if it is like them", function()
        reads("0,1,2\n3,4,5\n", {}, { { 0, 1, 2 }, { 3, 4, 5 } })
        reads("0,0\n0.1,0.2\n0.3,0.4\n", {}, { { 0, 0 }, { 0.1, 0.2 }, { 0.3, 0.4 } })
        reads("2020,2021\n2021,2022\n", {}, { { 2020, 2021 }, { 2021, 2022 } })
        reads("2024-01-01,5\n2024-01-02,6\n", { columns = { 2 } }, { { 5 }, { 6 } })
        reads("fir,1.5\nelm,2\n", { columns = { 2 } }, { { 1.5 }, { 2 } })
        reads(",2\n1,\n,3\n", {}, { { NAN, 2 }, { 1, NAN }, { NAN, 3 } })
    end)

    it("that is one cell short may be a header above row names, as R writes it", function()
        local text, values = '"x" "y"\n"1" 1.5 2\n"2" 2.5 3\n', { { 1.5, 2 }, { 2.5, 3 } }
        settles(text, {}, 1, "header = true", values, { "x", "y" })
        settles('"x"\n"ann" 1\n"bob" 2\n', {}, 1, "header = true", { { 1 }, { 2 } }, { "x" })
        reads(text, { header = true, columns = { "y", 1 } }, { { 2, 1 }, { 3, 2 } }, { "y", "" })
        local bare = text:gsub('"', "")
        refused(bare, {}, "line 1", "skip = 0")
        settles(bare, { skip = 0 }, 1, "header = true", values, { "x", "y" })
        settles(bare, {}, 1, "skip = 1", { { 1, 1.5, 2 }, { 2, 2.5, 3 } })
    end)

    it("that has only a label may be a title or a row of missing values", function()
        local text, options = "ann,,\nbob,2,3\n", { columns = { 2, 3 }, header = false }
        settles(text, options, 1, "skip = 0", { { NAN, NAN }, { 2, 3 } })
        settles(text, options, 1, "skip = 1", { { 2, 3 } })
    end)

    it("is not blamed for a short row below it", function()
        refused("a,b,c\n1,2\n4,5,6\n", {}, "line 2, column 3", "fewer")
        refused("a,b,c\n4,5,6\n1,2\n", {}, "line 3, column 3", "fewer")
        refused("a,b,c\nbob\n4,5,6\n", { columns = { 2 } }, "line 2", "fewer")
    end)
end)

describe("a last CSV row", function()
    local second = { columns = { 2 } }

    it("raises if its label calls it a total", function()
        for _, label in ipairs({ "All", "Total", "SUM", "Average:", "mean", "Grand total" }) do
            local text = "a,b\nx,2\ny,4\n" .. label .. ",6\n"
            settles(text, second, 4, "footer = 1", { { 2 }, { 4 } }, { "b" })
            settles(text, second, 4, "footer = 0", { { 2 }, { 4 }, { 6 } }, { "b" })
        end
        local text = "a,b\nx,2\ny,4\nSum,6\nMean,3\n# end\n,\n"
        settles(text, second, 5, "footer = 3", { { 2 }, { 4 } }, { "b" })
        settles("a,b\nx,2\nTotal (EUR),2\n", second, 3, "footer = 1", { { 2 } }, { "b" })
        refused("a,b,c\nm,2,old\nf,4,All\n", second, 'line 3, labelled "All"')
        reads("a,b\nx,2\nTotally,6\n", second, { { 2 }, { 6 } }, { "b" })
        reads("a,b\nAll,6\n", second, { { 6 } }, { "b" })
        reads("a,b\nx,2\nAllen,6\n", second, { { 2 }, { 6 } }, { "b" })
    end)

    it("raises under any label if it sums three rows in two columns", function()
        local body, values = "n;a;b\nx;1;10,33\ny;2;20,33\nz;4;30,33\n", { { 1 }, { 2 }, { 4 } }
        settles(body .. "Summe;7;60,99\n", second, 5, "footer = 1", values, { "a" })
        settles(body .. "合計;7;61,00\n", second, 5, "footer = 1", values, { "a" })
        refused(body .. "Summe;7;60,99\n", { columns = { 2, 3 } }, '"Summe"', "footer")
        refused("n,a,b\nx,5,1\ny,0,2\nz,0,3\nSumme,5,6\n", second, '"Summe"', "footer = 1")
        reads(
            "n,a,b\nw,1,0\nx,0,1\ny,0,0\nz,1,1\n",
            second,
            { { 1 }, { 0 }, { 0 }, { 1 } },
            { "a" }
        )
        reads(body .. "w;7;62\n", second, { { 1 }, { 2 }, { 4 }, { 7 } }, { "a" })
        reads("n,a,b\nx,1,2\ny,2,3\nz,3,5\n", second, { { 1 }, { 2 }, { 3 } }, { "a" })
        reads("q1,1,1\nq2,2,2\nq3,3,3\nq4,6,6\n", second, { { 1 }, { 2 }, { 3 }, { 6 } })
        reads("1,1\n2,2\n3,3\n6,6\n", second, { { 1 }, { 2 }, { 3 }, { 6 } })
    end)
end)

describe("CSV past the rows that settle its layout", function()
    local COUNT = 1000

    local function last_row(text, options)
        local rows = tn.decode(text, "csv", options)
        return #rows, rows[-1]:totable()
    end

    it("is held to the same rules", function()
        local rows = "x,y\n" .. ("1,2\n"):rep(COUNT)
        refused(rows .. ",\n3,\n", {}, "line 1002", "empty_rows")
        refused(rows .. "x,y\n3,4\n", {}, "line 1002", "not a number")
        refused(("1,5\n"):rep(COUNT) .. '""\n2,25\n', {}, "line 1001", "decimal")
        refused("w\n" .. ("1\n"):rep(COUNT) .. "1,5\n", {}, "line 1002", 'decimal = ","')
        local labelled = "n,a,b\n" .. ("x,1,2\n"):rep(COUNT) .. "Yhteensä,1000,2000\n"
        refused(labelled, { columns = { "a" } }, "line 1002", "footer = 1")
        assert.same({ COUNT + 1, { 3, 4 } }, { last_row(rows .. "# note\n3,4\n") })
    end)

    it("may fill a last column that began empty", function()
        local text = ("1,2,\n"):rep(COUNT) .. "3,4,5\n"
        refused(text, {}, "line 1001, column 3", "option columns")
        assert.same({ COUNT + 1, { 3, 4, 5 } }, { last_row(text, { columns = { 1, 2, 3 } }) })
    end)
end)
