local child = require("spec.support.child")
local expect = require("spec.support.expect")
local support = require("spec.explore.support")
local tn = require("moontensor")

local NAN, KINDS = 0 / 0, { "line", "scatter", "histogram", "image" }

local function has(text, fragment)
    assert.truthy(text:find(fragment, 1, true), text)
end

local function count(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

describe("describe", function()
    it("gives the statistics of the finite values, and counts the rest", function()
        local found = tn.tensor({ 2, 4, 4, 4, 5, 5, 7, 9, NAN, 1 / 0, -1 / 0 }, "float32")
            :describe()
        expect.values({ found.min, found.max, found.mean, found.std }, { 2, 9, 5, 2 }, 1e-12)
        assert.same({ 1, 2, 44, "cpu" }, { found.nan, found.inf, found.nbytes, found.device })
        has(tostring(found), "memory     44 B\n")
        assert.equal("│▄█ ▄│", tn.tensor({ 1, 2, 2, 4 }, "int8"):describe().histogram)
    end)

    it("merges the blocks of a large strided tensor", function()
        local n = 600000
        local found = tn.range(1, n):reshape(300000, 2).T:describe()
        expect.values(
            { found.mean, found.std },
            { (n + 1) / 2, math.sqrt((n * 1.0 * n - 1) / 12) },
            1e-9
        )
    end)

    it("takes every kind of tensor", function()
        for _, dtype in ipairs({ "bool", "uint64", "bfloat16", "complex64", "float8_e5m2" }) do
            assert.equal(1, tn.ones(3):astype(dtype):describe().mean)
        end
        assert.equal("9007199254740993", tn.tensor({ "9007199254740993" }, "int64"):describe().max)
        expect.values(tn.describe({ 1e308, -1e308 }).std / 1e308, 1, 1e-12)
        assert.equal(3, tn.exclusive(tn.tensor(3)):describe().max)
        assert.is_nil(tn.zeros({ 0, 2 }):describe().mean)
        has(tostring(tn.unsized({ -1, 3 }):describe()), "(-1, 3)")
    end)
end)

describe("a plot", function()
    it("draws bars and pixels where the data puts them", function()
        local bars = tn.plot.histogram(
            { 1, 2, 2, 3 },
            3,
            { width = 22, height = 2, format = "text" }
        )
        has(bars, "2 ┤      ██████\n0 ┤" .. ("█"):rep(18) .. "\n")
        local image = tn.plot.image({ { 0, 1 }, { NAN, 0.5 } }, { height = 2, format = "text" })
        has(image, "1 ┤··██\n2 ┤××▒▒\n")
    end)

    it("puts points at the right corners", function()
        local lines = tn.plot.scatter(
            { 0, 10 },
            { 0, 10 },
            { width = 25, height = 3, format = "text" }
        )
        has(lines, "10 ┤" .. (" "):rep(19) .. "•\n")
        has(lines, " 0 ┤•\n")
    end)

    it("breaks a line at NaN", function()
        local svg = tn.plot.line({ 1, 2, NAN, 3, 4 }, { format = "svg" })
        assert.equal(2, count(svg:match('stroke%-linejoin="round" d="(.-)"'), "M"))
        has(svg, "1 of 5 values are NaN or infinite")
    end)

    it("keeps one outlier among many points, in little space", function()
        local y = tn.zeros(300000)
        y[200001] = 1
        for _, kind in ipairs({ "line", "scatter" }) do
            local top_row = tn.plot[kind](y, { format = "text" }):match("┤([^\n]*)")
            assert.is_true(#top_row:match("^ *") > 35 and #top_row:match("^ *") < 50, top_row)
            assert.is_true(#tn.plot[kind](y, { format = "svg" }) < 40000)
        end
    end)

    it("draws a long line the same from right to left", function()
        local x = tn.range(1, 30000)
        local y, options = (x / 3000):sin(), { format = "svg" }
        assert.equal(tn.plot.line(x, y, options), tn.plot.line(x:flip(), y:flip(), options))
    end)

    it("spans an RGB image by its dtype, its values or the given range", function()
        local function colour_of(pixel, dtype, range)
            local image = tn.tensor({ { pixel } }, dtype)
            local svg = tn.plot.image(image, { format = "svg", range = range })
            return svg:match('<path d="M0 0H1" stroke="(#%x+)"')
        end
        assert.equal("#0a141e", colour_of({ 10, 20, 30 }, "uint8"))
        assert.equal("#0a141e", colour_of({ 10, 20, 30, 0 }, "uint8"))
        assert.equal("#336699", colour_of({ 0.2, 0.4, 0.6 }, "float64"))
        assert.equal("#0033ff", colour_of({ 10, 12, 20 }, "int32"))
        assert.equal("#00ff33", colour_of({ -5, 50, 2 }, "float64", { 0, 10 }))
    end)

    it("counts only what lies in a histogram's range", function()
        local function picture(values)
            return tn.plot.histogram(values, 2, { range = { 0, 8 }, format = "text" })
        end
        assert.equal(picture({ 1, 1, 5 }), picture({ -3, 0, 3, 8, 20 }))
        assert.are_not.equal(picture({ 1, 1, 5 }), picture({ 1, 5, 5 }))
    end)

    it("has finite axes and coordinates for any data", function()
        local extremes = { { 5, 5 }, { 0, 0 }, {}, { NAN }, { 1 / 0, 1 }, { 1, 1 + 2 ^ -52 } }
        for _, values in ipairs({
            { -1.7e308, 1.7e308 },
            { 1.79e308 },
            { 0, 5e-324 },
            { 1e-299, 3e-299 },
        }) do
            table.insert(extremes, values)
        end
        for _, kind in ipairs(KINDS) do
            for _, values in ipairs(extremes) do
                for _, format in ipairs({ "text", "svg" }) do
                    local picture =
                        tn.plot[kind](kind == "image" and { values } or values, { format = format })
                    assert.falsy(picture:find("nan") or picture:find("inf%A"), picture)
                    has(picture, format == "text" and "┤" or "</text>")
                end
            end
        end
    end)

    it("keeps labels as text", function()
        local label = "<script>&\27[2J\255%s"
        local options = { title = label, xlabel = label, ylabel = label, labels = { label } }
        options.format = "svg"
        assert.equal(
            4,
            count(tn.plot.line({ 1, 2 }, options), ">&lt;script&gt;&amp;\\027%[2J\\255%%s<")
        )
        options.format = "text"
        assert.equal(4, count(tn.plot.line({ 1, 2 }, options), "<script>&\\027%[2J\\255%%s"))
    end)

    it("prints without colour into a pipe, and saves what it would return #posix", function()
        local source = [[local tn = require "moontensor"
            tn.plot.image(tn.eye(2))
            tn.plot.line({1, 2}, {file = "a.svg"})
            print(io.open("a.svg"):read("*a") == tn.plot.line({1, 2}, {format = "svg"}))]]
        local output = support.shell("lua -e " .. child.quote(source))
        assert.equal(tn.plot.image(tn.eye(2), { format = "text" }) .. "\ntrue\n", output)
    end)

    it("refuses bad input by name", function()
        for _, case in ipairs({
            { "line", { 1, 2 }, { 1 }, "x of shape (2) does not match y of shape (1)" },
            { "line", tn.zeros({ 2, 30 }), {}, "y has 30 columns" },
            { "line", { 1 }, { labels = { "a", "b" } }, "labels must name each of the 1 series" },
            { "line", { 1 }, { file = "a.png" }, 'file must be a path that ends in ".svg"' },
            { "line", { 1 }, { file = "absent/a.svg" }, '"absent/a.svg": cannot write' },
            { "line", { 1 }, { file = "a.svg", format = "text" }, "a file is SVG" },
            { "scatter", tn.ones(2, "complex64"), {}, "y is complex64" },
            { "scatter", { 1 }, { width = 1e9 }, "width must be from 20 to 1000" },
            { "histogram", { 1 }, 0, "bins must be from 1 to 1000" },
            { "histogram", { 1 }, { range = { 2, 1 } }, "got {2, 1}" },
            { "image", tn.ones({ 3, 5, 5 }), {}, "shape (3, 5, 5)" },
            { "image", "x", {}, "x must be a tensor or a table of numbers" },
        }) do
            expect.raises(function()
                tn.plot[case[1]](case[2], case[3])
            end, "plot." .. case[1] .. ": ", case[4])
        end
    end)
end)
