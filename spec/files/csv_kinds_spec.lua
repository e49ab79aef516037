-- Dates, labels, marks for missing values and rows of units in CSV. The seconds are GNU date's.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local support = require("spec.files.support")

local NAN = 0 / 0
local LEAP_DAY, NOON = 1709164800, 1709208000 -- 2024-02-29
local DATES, LABELS = { dates = true }, { categories = true }

local function reads(text, options, values, labels)
    local found, _, found_labels = tn.decode(text, "csv", options)
    expect.values(found, values)
    for column, list in pairs(labels or {}) do
        assert.same(list, found_labels[column])
    end
end

local function refused(text, options, ...)
    expect.refused("decode", { text, "csv", options }, ...)
end

-- `advice` is Lua source, which the error must hold word for word.
local function settles(text, options, place, advice, values, labels)
    refused(text, options, place, advice)
    local advised = assert((loadstring or load)("return {" .. advice .. "}"))()
    for name, value in pairs(options) do
        advised[name] = advised[name] or value
    end
    reads(text, advised, values, labels)
end

describe("a CSV table with dates, labels, units and marks", function()
    local CLEAN = "when,city,temp\nUTC,,°C\n2024-02-29,Oslo,1.5\n"
        .. "2024-02-29 13:00:00+01:00,New York,***\n***,Oslo,-2.25\n"
    local ALL = { header = 2, dates = true, categories = true, na = { "***" } }
    local VALUES = { { LEAP_DAY, 1, 1.5 }, { NOON, 2, NAN }, { NAN, 1, -2.25 } }
    local CITIES = { "Oslo", "New York" }

    for name, text in pairs({
        ["as it is"] = CLEAN,
        ["with CRLF and a byte-order mark"] = "\239\187\191" .. CLEAN:gsub("\n", "\r\n"),
        ["with doubled line ends"] = CLEAN:gsub("\n", "\r\r\n"),
        ["in UTF-16 with tabs"] = "\255\254"
            .. CLEAN:gsub("°", ""):gsub(",", "\t"):gsub(".", "%0\0"),
        ["with semicolons and decimal commas"] = CLEAN:gsub(",", ";"):gsub("%.", ","),
        ["in quotes"] = CLEAN:gsub("[^,\n]+", '"%0"'),
        ["padded"] = CLEAN:gsub(",", "  | "),
        ["padded inside quotes"] = CLEAN:gsub("Oslo,1", '"Oslo  ",1'):gsub("%*+", '" %0"'),
        ["with trailing delimiters"] = CLEAN:gsub("\n", ",\n"),
        ["under a title"] = "Weather,,\nStation 7\n\n" .. CLEAN,
        ["with no units in their row"] = CLEAN:gsub("UTC,,°C", ",,"),
        ["with one unit in their row"] = CLEAN:gsub("UTC,,°C", "UTC,,"),
        ["with its units in a comment"] = CLEAN:gsub("UTC", "# UTC"),
        ["with its header in comments"] = "# " .. CLEAN:gsub("UTC", "# UTC"),
    }) do
        it("loads " .. name, function()
            local values, names, labels = tn.decode(text, "csv", ALL)
            expect.values(values, VALUES)
            assert.same({ "when", "city", "temp" }, names)
            assert.same({ [2] = CITIES, city = CITIES }, labels)
        end)
    end

    it("loads from a file, through load too", function()
        local path = os.tmpname()
        finally(function()
            os.remove(path)
        end)
        support.write(path, CLEAN)
        expect.values(tn.load_csv(path, ALL), VALUES)
        local options = { format = "csv", header = 2, columns = "city", categories = true }
        assert.same({ CITIES, city = CITIES }, select(3, tn.load(path, options)))
    end)

    it("names each option that is left out", function()
        for option, advice in pairs({
            header = "header = 2",
            dates = "dates = true",
            categories = "categories = true",
            na = 'na = {"***"}',
        }) do
            local options = {}
            for name, value in pairs(ALL) do
                options[name] = name ~= option and value or nil
            end
            settles(CLEAN, options, "line", advice, VALUES)
        end
    end)

    it("takes columns by name or by their number in the file", function()
        local options = { header = 2, na = "***", dates = "WHEN", categories = { -2 } }
        reads(CLEAN, options, VALUES)
        options.columns = { "city", 1 }
        reads(CLEAN, options, { { 1, LEAP_DAY }, { 2, NOON }, { 1, NAN } }, { CITIES })
        options.columns = { 3 }
        refused(CLEAN, options, "column 2 is not read")
        refused(CLEAN, { header = 2, dates = 1, categories = "when" }, "both")
        refused(CLEAN, { header = 2, dates = { "day" } }, 'no column is named "day"')
        refused(CLEAN, { header = 2, categories = { true } }, "each of categories")
    end)
end)

describe("a CSV date", function()
    local function seconds(text, options)
        return tn.decode('t\n"' .. text .. '"\n', "csv", options or { dates = 1 }):item()
    end

    it("is read in each calendar form of ISO 8601", function()
        for text, wanted in pairs({
            ["2024"] = 1704067200,
            ["2024-02"] = 1706745600,
            ["20240229"] = LEAP_DAY,
            ["2024-02-28T24:00:00"] = LEAP_DAY,
            ["2024-02-29T12"] = NOON,
            ["2024-02-29 9:00-03"] = NOON,
            ["2024-02-29t12:00:00z"] = NOON,
            ["2024-02-29 12:00:00 UTC"] = NOON,
            ["2024-02-29 17:30:00 +0530"] = NOON,
            ["2024-02-29T11:30-00:30"] = NOON,
            ["20240229T120000,5Z"] = NOON + 0.5,
            ["2024-02-29T12:00:00.250000000000000000000000"] = NOON + 0.25,
            ["2024-02-29T12:00:00.123456"] = 1709208000.123456,
            ["1969-12-31T23:59:59.9"] = -0.1,
            ["2000-02-29"] = 951782400,
            ["0001-01-01"] = -62135596800,
            ["9999-12-31 23:59:59"] = 253402300799,
        }) do
            assert.equal(wanted, seconds(text), text)
        end
    end)

    it("raises if the calendar lacks it, or it has another form", function()
        for fault, cells in pairs({
            calendar = "2023-02-29~1900-02-29~2024-13-01~2024-04-31~0000-00-00~2024-01-01T24:00:01"
                .. "~2024-01-01T10:60~2016-12-31T23:59:60Z~2024-01-01T10:00+24:00",
            ["day or the month first"] = "01/02/2024~1.2.24~12-11-2024 10:00",
            ["ISO 8601"] = "25/12/2024~2024/12/25~2024-1-5~2024-01-01T~2024-01-01 3:00 PM"
                .. "~2024-01-01 10:00 CET~2024-01-01T10:00.5~2024-01-01T10:00Z1"
                .. "~01-FEB-24~1 February 2024~Feb 1 2024",
        }) do
            for cell in cells:gmatch("[^~]+") do
                for _, options in ipairs({ DATES, { dates = 1 }, LABELS, {} }) do
                    refused("t,x\n" .. cell .. ",1\n", options, "line 2, column 1", cell, fault)
                end
            end
        end
        refused("t\n45351\n", { dates = 1 }, "line 2", "not a date")
        refused("t\n2024-02-29\n45351\n", DATES, "line 3", "not a date")
        refused("t\n7\n2024-02-29\n", DATES, "line 3", "below a number")
    end)

    it("is not rounded unasked", function()
        assert.equal(LEAP_DAY, seconds("2024-02-29", { dates = 1, dtype = "float32" }))
        assert.equal(NOON, seconds("2024-02-29T12:00:00.000", { dates = 1, dtype = "int32" }))
        for text, dtype in pairs({
            ["2024-02-29T12:00:01"] = "float32",
            ["2024-02-29T12:00:00.5"] = "int64",
            ["2040-01-01"] = "int32",
            ["1960-01-01"] = "uint64",
            ["2024-02-29"] = "float16",
            ["1970-01-01T00:00:02"] = "bool",
        }) do
            refused("t\n" .. text, { dates = true, dtype = dtype }, "line 2", "rounded", dtype)
        end
        local fine = "t\n2024-02-29T12:00:00.500000001\n"
        settles(fine, DATES, "line 2", 'dtype = "float64"', { { NOON + 0.5 } })
    end)

    it("counts as a value in finding the delimiter and the header", function()
        reads("t\n2024-02-29 12:00\n2024-02-29 00:00\n", DATES, { { NOON }, { LEAP_DAY } })
        reads("2024-02-29 12:00\nNA\n", DATES, { { NOON }, { NAN } })
        reads("2024-02-29,20240229\n", DATES, { { LEAP_DAY, 20240229 } })
        reads("t x\n2024-02-29T12:00 5\n", DATES, { { NOON, 5 } })
        local options = { dates = true, categories = true }
        reads(
            "t;who\n2024-02-29;Lee, Ann\n",
            options,
            { { LEAP_DAY, 1 } },
            { who = { "Lee, Ann" } }
        )
        settles("t\n2024-02-29 12:00:00,5\n", DATES, "line 2", 'decimal = ","', { { NOON + 0.5 } })
    end)
end)

describe("a CSV column of labels", function()
    it("has codes in order of appearance, and missing where it is empty", function()
        local text = 'k,v\n,1\nb,2\n"a ""x"", y",3\nN/A,4\n"b",5\nB,6\n5",7\n"5""",8\n'
        local options = { categories = true, columns = "k", missing = 0, dtype = "uint8" }
        local codes = { { 0 }, { 1 }, { 2 }, { 0 }, { 1 }, { 3 }, { 4 }, { 4 } }
        reads(text, options, codes, { k = { "b", 'a "x", y', "B", '5"' } })
        assert.same({}, select(3, tn.decode("k,v\n,1\n", "csv", LABELS)))
        reads("k,v\n,1\n", { categories = "k" }, { { NAN, 1 } }, { k = {} })
    end)

    it("may begin late, and hold as many as the dtype counts", function()
        local lines = { "k,v", (",1\n"):rep(1000) }
        for k = 1, 20000 do
            lines[#lines + 1] = ("id%d,2"):format(k % 10000)
        end
        local text = table.concat(lines, "\n")
        local values, _, labels = tn.decode(text, "csv", LABELS)
        local codes = tn.range(1, 10000):astype("float64")
        assert.is_true(values[{ { 1001, -1 }, 1 }] == tn.concat({ codes, codes }))
        assert.same({ 10000, "id1", "id0" }, { #labels.k, labels.k[1], labels.k[10000] })
        refused(text, { categories = true, missing = 0, dtype = "uint8" }, "label 256", "uint8")
        refused(text, { categories = true, dtype = "float16" }, "label 2049", "float16")
    end)

    it("counts its labels against the memory limit", function()
        local text, limit =
            "id\n" .. tn.encode(tn.range(1, 50000), "csv"), tn.configure().memory_limit
        finally(function()
            tn.configure({ memory_limit = limit })
        end)
        collectgarbage()
        tn.configure({ memory_limit = tn.memory().live + 2 ^ 21 })
        assert.equal(50000, #tn.decode(text, "csv"))
        refused(text, { categories = "id" }, "memory limit")
    end)

    it("is not made of numbers, amounts or dates unless it is named", function()
        local values = { { 1, 1.5 }, { 2, NAN }, { 1, 2 } }
        settles("k,v\na,1.5\nb,?\na,2\n", LABELS, "line 3, column 2", 'na = {"?"}', values)
        settles("k,v\na,x\nb,1\n", { categories = true, header = true }, "line 2", 'na = {"x"}', {
            { 1, NAN },
            { 2, 1 },
        })
        refused("k,v\n" .. ("1,1\n"):rep(1000) .. "x,1\n", LABELS, "line 1002", "name it in")
        refused("k,v\n" .. ("x,1\n"):rep(1000) .. "7,1\n", LABELS, "line 2,", "name it in")
        for _, cell in ipairs({ "12%", "$3.50", "-£2", "4 €", '"$1,200.00"', "2024-02-29" }) do
            local text = "k,v\n" .. cell .. ",1\n"
            refused(text, LABELS, "line 2, column 1", "categories")
            reads(text, { categories = "k" }, { { 1, 1 } }, { { (cell:gsub('"', "")) } })
        end
        local zips = { "007", "7", "7A" }
        reads(
            "zip,v\n007,1\n7,1\n7A,1\n",
            { categories = 1 },
            { { 1, 1 }, { 2, 1 }, { 3, 1 } },
            { zips }
        )
        local grades = { { 1, 1 }, { 2, 2 }, { 3, 1 } }
        settles(
            "g,k\nA,x\n1,y\n2,x\n",
            { categories = { 1, 2 } },
            "line 2",
            "header = true",
            grades
        )
    end)

    it("raises for NA or None until told what it is", function()
        for _, word in ipairs({ "NA", "None" }) do
            local missing, label = 'na = {"' .. word .. '"}', "na = {" .. word .. " = false}"
            local late, early = "k,v\nSE,1\n%s,%s\n", "k,v\n%s,%s\nSE,1\n"
            late, early = late:format(word, word), early:format(word, word)
            settles(late, LABELS, "line 3, column 1", missing, { { 1, 1 }, { NAN, NAN } })
            settles(early, LABELS, "line 2, column 1", missing, { { NAN, NAN }, { 1, 1 } })
            settles(late, LABELS, "line 3", label, { { 1, 1 }, { 2, NAN } }, { { "SE", word } })
            settles(early, LABELS, "line 2", label, { { 1, NAN }, { 2, 1 } }, { { word, "SE" } })
        end
        assert.same(
            {},
            select(3, tn.decode("v\nNA\n1\n", "csv", { categories = true, na = { NA = false } }))
        )
    end)

    it("raises for a mark like *** too", function()
        settles("k,v\n\\N,1\n", LABELS, "line 2", 'na = {"\\\\N"}', { { NAN, 1 } })
        settles("k,v\n#DIV/0!,1\n", LABELS, "line 2", 'na = {"#DIV/0!"}', { { NAN, 1 } })
        reads("k,v\n#1!,1\nMay 4,1\nMarket 12 34,1\n", LABELS, { { 1, 1 }, { 2, 1 }, { 3, 1 } })
        local text, stars = "k,v\nfir,1\n***,2\n", { { "fir", "***" } }
        settles(text, LABELS, "line 3", 'na = {"***"}', { { 1, 1 }, { NAN, 2 } })
        settles(
            text,
            { categories = 1 },
            "line 3",
            'na = {["***"] = false}',
            { { 1, 1 }, { 2, 2 } },
            stars
        )
        settles(
            "k,v\nNA,1\n-,2\n3,3\n",
            LABELS,
            "line 3",
            'na = {"-"}',
            { { NAN, 1 }, { NAN, 2 }, { 3, 3 } }
        )
    end)

    it("needs to be told of a header if the table has nothing else", function()
        local text, codes = "who;note\nann;a, b\nbob;c, d\n", { { 1, 1 }, { 2, 2 } }
        settles(text, LABELS, "line 1", "header = true", codes, { note = { "a, b", "c, d" } })
        settles("ann,\nbob,x\n", { categories = true, skip = 0 }, "line 1", "header = false", {
            { 1, NAN },
            { 2, 1 },
        })
        refused("ann,\nbob,x\n", { categories = true, header = false }, "line 1", "skip = 0")
        reads(text, { categories = { "who", "note" } }, codes)
        reads("city\nOslo\nNew York\nRome\n", { categories = "city" }, { { 1 }, { 2 }, { 3 } })
    end)

    it("does not take a name for a label, or a label for a name", function()
        settles("k,0.5\na,1.5\n", LABELS, "line 1", "header = true", { { 1, 1.5 } })
        refused("a,lost\nb,3\na,4\n", LABELS, "line 1", "header = false")
        reads("a,0.5\nb,1.5\na,2.5\n", LABELS, { { 1, 0.5 }, { 2, 1.5 }, { 1, 2.5 } })
    end)

    it("is not split at its own spaces or commas", function()
        local options, codes = { categories = true, header = true }, { { 1, 1 }, { 2, 2 } }
        reads("full name,room\nann,Room 12\nbob,Room 7\n", options, codes)
        settles("room\nRoom 12\nRoom 7\n", options, "line 3", 'delimiter = ","', { { 1 }, { 2 } })
        settles('"a" "b"\n"x" "y"\n"z" "w"\n', options, "line 3", 'delimiter = " "', codes)
        settles("a;b\nx;Elm St, 12\ny;Oak St, 7\n", options, "line 3", 'delimiter = ";"', codes)
        local people = { { "Lee, Ann", "Kim, Bo" } }
        local column = "who\nLee, Ann\nKim, Bo\n"
        settles(column, options, "line 3", 'delimiter = ";"', { { 1 }, { 2 } }, people)
        reads("who\nann\nLee, Ann\nann\n", options, { { 1 }, { 2 }, { 1 } })
        reads("room\nhall\nRoom 12\nhall\n", options, { { 1 }, { 2 }, { 1 } })
        reads("k v\nx 1\ny 2\n", options, codes)
    end)

    it("does not take a total for a label", function()
        local values = { { 1, 2 }, { 2, 4 } }
        settles(
            "k,v\nx,2\ny,4\nTotal,6\n",
            LABELS,
            "line 4",
            "footer = 1",
            values,
            { { "x", "y" } }
        )
        settles("t,v\n2024-02-29,2\nTotal,2\n", DATES, "line 3", "footer = 1", { { LEAP_DAY, 2 } })
        local body, rows = "k,a,b\nx,1,2\nx,1,2\nx,1,2\n", { { 1, 1, 2 }, { 1, 1, 2 }, { 1, 1, 2 } }
        settles(body .. ",3,6\n", LABELS, "line 5", "footer = 1", rows)
        assert.equal(4, #tn.decode(body .. ",3,7\n", "csv", LABELS))
    end)
end)

describe("the CSV option na", function()
    it("matches text exactly, and a number however it is written", function()
        local text = "a,b\n-999,-999.00\n999,-9.99e2\n-,-99.9\n"
        reads(text, { na = { "-999", "-" } }, { { NAN, NAN }, { 999, NAN }, { NAN, -99.9 } })
        reads("a;b\n-99,90;1\n", { na = -99.9, missing = 0 }, { { 0, 1 } })
        reads("t\n0000-00-00\n", { na = "0000-00-00", dates = 1 }, { { NAN } })
        refused("a\n1\nx\n", { na = "X" }, "line 3", 'na = {"x"}')
    end)

    it("is advised where marks look like a header", function()
        local values = { { NAN, NAN }, { 1, 2 } }
        settles("a,b\n***,***\n1,2\n", {}, "line 2", 'na = {"***"}', values)
        refused("a,b\n\n***,***\n\n1,2\n\n3,4\n", {}, "line 3", 'na = {"***"}')
        settles("***,***\n1,2\n", { header = false }, "line 1", 'na = {"***"}', values)
        refused("***,***\n1,2\n", {}, "line 1", "header = false")
    end)

    it("refuses what is no mark", function()
        refused("1\n", { na = true }, "each of na")
        refused("1\n", { na = { NA = true } }, "na must be")
        refused("1\n", { na = ("x"):rep(101) }, "100 bytes")
        refused("1\n", { na = tn.range(1, 65):totable() }, "64 marks")
    end)
end)

describe("the CSV option header", function()
    it("counts rows", function()
        settles("a,b\nkg,m\n1,2\n", {}, "line 2", "header = 2", { { 1, 2 } })
        settles("a,b\nkg,\n1,2\n", {}, "line 2", "header = 2", { { 1, 2 } })
        settles("a,b\nkg,1\n1,2\n", {}, "line 2", "header = 2", { { 1, 2 } })
        settles("a,b\nkg,m\nx,y\n1,2\n", {}, "line 3", "header = 3", { { 1, 2 } })
        settles("a,b\nkg,m\nx,y\n1,2\n", { header = 2 }, "line 3", "header = 3", { { 1, 2 } })
        reads("1,2\n3,4\n", { header = 0 }, { { 1, 2 }, { 3, 4 } })
        reads("1,2\n3,4\n", { header = 1 }, { { 3, 4 } })
        refused("a,b\n1,2\n", { header = 5 }, "only 2 rows")
        refused("a,b\n1,2\n", { header = -1 }, "header must be")
    end)

    it("does not lose a row of data to a first row that looks like a title", function()
        settles("Temp,\nlow,high\n1,2\n", { header = 2 }, "line 1", "skip = 0", { { 1, 2 } })
        reads("# a,b\nkg,m\n1,2\n", { header = 2, columns = "b" }, { { 2 } })
    end)
end)

describe("a line that begins like a comment, above or among labels", function()
    it("raises if it could be a row", function()
        refused("item,n\nfig,1\n# 1 seller,5\nyam,2\n", LABELS, "line 3", "in quotes")
        refused("item,n\n# 1 seller,5\nfig,1\nyam,2\n", LABELS, "line 2", "in quotes")
        reads('item,n\nfig,1\n"# 1 seller",5\n', LABELS, { { 1, 1 }, { 2, 5 } })
    end)

    it("is a comment otherwise", function()
        reads('item,n\nfig,1\n# checked "twice\nyam,2\n', LABELS, { { 1, 1 }, { 2, 2 } })
        reads("n,item\n1,fig\n# 5,yam\n2,fig\n", LABELS, { { 1, 1 }, { 2, 1 } })
    end)
end)

describe("the value for a missing label", function()
    it("cannot be a label's code", function()
        local text = "n,item\n1,fig\n2,\n"
        refused(text, { categories = true, missing = 1 }, "also the code of", "fig")
        reads(text, { categories = true, missing = 0 }, { { 1, 1 }, { 2, 0 } })
    end)
end)
