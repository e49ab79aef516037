local child = require("spec.support.child")
local expect = require("spec.support.expect")
local support = require("spec.explore.support")
local tn = require("moontensor")

local NAN, KINDS = 0 / 0, { "line", "scatter", "bar", "histogram", "image" }

local function has(text, fragment)
    assert.truthy(text:find(fragment, 1, true), text)
end

local function count(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

local function text_of(kind, first, second, options)
    options.format = "text"
    return tn.plot[kind](first, second, options)
end

-- The strokes of the first series in SVG, as x, y pairs from 0 to 1 within the frame.
local function strokes_of(kind, x, y, options)
    options.format = "svg"
    local svg, strokes = tn.plot[kind](x, y, options), {}
    local frame = '<rect x="(%S+)" y="(%S+)" width="(%S+)" height="(%S+)" fill="none"'
    local left, top, width, height = svg:match(frame)
    for path in (svg:match('stroke%-linejoin="round" d="(.-)"') or ""):gmatch("M[^M]+") do
        local stroke = {}
        for across, down in path:gmatch("(%d+) (%d+)") do
            table.insert(stroke, (across / 10 - left) / width)
            table.insert(stroke, 1 - (down / 10 - top) / height)
        end
        strokes[#strokes + 1] = stroke
    end
    return strokes, svg
end

local function expect_strokes(expected, strokes)
    assert.equal(#expected, #strokes)
    assert.is_true(tn.allclose(expected, strokes, { atol = 1e-3 }), tostring(tn.tensor(strokes)))
end

local function labels_in(svg, anchor)
    local labels = {}
    for label in svg:gmatch('text%-anchor="' .. anchor .. '">(.-)<') do
        labels[#labels + 1] = label
    end
    return table.concat(labels, " ")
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

    it("prints a line for each column, in the decimals that are set", function()
        local previous = tn.print_options({ decimals = 1 })
        local columns = tn.tensor({ { 1, NAN }, { 30, NAN } })
        local shown = tostring(columns:describe({ axis = 1, names = { "東京", "\27" } }))
        tn.print_options(previous)
        has(shown, "\n      min   max  mean   std  nan  inf  histogram\n")
        has(shown, "\n東京  1.0  30.0  15.5  14.5    0    0  │█   █│\n")
        has(shown, "\n\\027    -     -     -     -    2    0")
    end)

    it("keeps large integers exact in each column, and shortens a long report", function()
        local ids = tn.tensor({ { "1", "9007199254740993" } }, "int64")
        assert.equal("9007199254740993", ids:describe({ axis = 1 })[2].max)
        assert.equal(3, tn.exclusive(tn.tensor({ { 3 } })):describe({ axis = 2 })[1].max)
        local shown = tostring(tn.ones({ 1, 1001 }):describe({ axis = 1 }))
        assert.equal(8, count(shown, "\n"))
        has(shown, "\n...\n999 ")
    end)

    it("refuses an axis or names that do not fit", function()
        for _, case in ipairs({
            { { 2, 2, 2 }, { axis = 1 }, "leaves 2 of shape (2, 2, 2)" },
            { { 2, 2 }, { axis = 3 }, "axis" },
            { { 2, 2 }, { axis = 1, names = { "a" } }, "each of the 2 columns, got 1" },
            { { 2, 2 }, { names = { "a", "b" } }, "need axis = 1" },
            { { 0, 1e9 }, { axis = 1 }, "holds 10000 columns" },
        }) do
            expect.refused("describe", { tn.zeros(case[1]), case[2] }, case[3])
        end
    end)
end)

describe("a bar chart", function()
    it("hangs negative bars from 0, and tells NaN from 0", function()
        local names = { "a", "b", "東", "d" }
        local picture = text_of("bar", names, { 4, -2, NAN, 0 }, { width = 29, height = 3 })
        has(picture, " 0 ┤ ████          ×\n-2 ┤       ████\n")
        has(picture, "\n       a     b     東    d\n")
        has(picture, "1 of 4 values are NaN or")
    end)

    it("lays bars on their side if the names need it, and keeps the ends of those", function()
        local names =
            { "A very long name indeed, part 1", "A very long name indeed, part 2", "東京" }
        local options = { width = 40, ylim = { 0, 18 }, xlabel = "name", ylabel = "value" }
        local picture = text_of("bar", names, { 18, 4.5, 0 }, options)
        has(picture, "name\nA very lon…art 1 ┤" .. ("█"):rep(17) .. " 18\n")
        has(picture, "\nA very lon…art 2 ┤████▎")
        has(picture, "\n" .. (" "):rep(12) .. "東京 ┤")
    end)

    it("names each of many bars", function()
        local svg = tn.plot.bar(tn.range(1001, 1300), tn.ones(300), { format = "svg" })
        assert.equal(300, count(labels_in(svg, "end"), "1%d%d%d"))
        assert.equal(300, count(tn.plot.bar(tn.ones(300), { format = "text" }), "┤"))
    end)

    it("has bars in proportion, from 0 or by their logarithms", function()
        local function lengths(values, options)
            local found = {}
            options.format = "svg"
            for length in tn.plot.bar(values, options):gmatch('height="(%S+)" fill="#2a') do
                found[#found + 1] = tonumber(length)
            end
            return tn.tensor(found) / found[1]
        end
        assert.is_true(lengths({ 100, 101, -50 }, {}):allclose({ 1, 1.01, 0.5 }, { atol = 1e-3 }))
        local logarithmic = lengths({ 10, 100, 0, 1e9 }, { yscale = "log", ylim = { 1, 1000 } })
        assert.is_true(logarithmic:allclose({ 1, 2, 3 }, { atol = 1e-3 }))
        has(text_of("bar", { 1, 0, 9 }, nil, { ylim = { 0.5, 5 } }), "1 of 3 bars end outside")
    end)
end)

describe("the axes of a plot", function()
    local UNIT = { 0, 1 }

    it("cut a line where it leaves and comes back", function()
        local strokes, svg = strokes_of(
            "line",
            { 0, 0.5, 1 },
            { 0, 2, 0 },
            { xlim = UNIT, ylim = UNIT }
        )
        expect_strokes({ { 0, 0, 0.25, 1 }, { 0.75, 1, 1, 0 } }, strokes)
        has(svg, "1 of 3 values lie outside the limits")
    end)

    it("keep a line that only passes through, and drop one that passes a corner", function()
        local function through(x, y)
            return (strokes_of("line", x, y, { xlim = UNIT, ylim = UNIT }))
        end
        expect_strokes({ { 0, 0.25, 1, 0.75 } }, through({ -1, 2 }, { -0.25, 1.25 }))
        expect_strokes({ { 0.5, 0.5, 1, 1 } }, through({ 0.5, 1e200 }, { 0.5, 1e200 }))
        assert.same({}, through({ -1, 0.4 }, { 0.4, 2 }))
    end)

    it("fit y to what lies within xlim", function()
        local strokes = strokes_of("line", { 0, 100 }, { 0, 1e6 }, { xlim = { 2, 3 } })
        expect_strokes({ { 0, 1 / 52, 1, 51 / 52 } }, strokes)
        local open = strokes_of("line", { 10, 20 }, nil, { ylim = { 0, math.huge } })
        expect_strokes({ { 1 / 52, 10 / 20.2, 51 / 52, 20 / 20.2 } }, open)
    end)

    it("show a window of a long line as they would the window alone", function()
        local x = tn.range(1, 100000)
        local y = (x / 999):sin()
        for _, last in ipairs({ 50020, 80000 }) do
            local options = { xlim = { 50000.5, last + 0.5 } }
            local part = { { 50000, last + 1 } }
            local strokes = strokes_of("line", x, y, options)
            assert.same(strokes_of("line", x[part], y[part], options), strokes)
            expect.values(
                { #strokes, strokes[1][1], strokes[1][#strokes[1] - 1] },
                { 1, 0, 1 },
                1e-3
            )
        end
    end)

    it("do not pile distant points onto the frame", function()
        for _, size in ipairs({ 3, 6000 }) do
            local x = tn.full(size, 7)
            x[1] = 0
            expect_strokes(
                { { 0, 0 } },
                (strokes_of("scatter", x, x, { xlim = UNIT, ylim = UNIT }))
            )
        end
    end)

    it("space values by ratio if they are logarithmic, and count those that have none", function()
        local options = { yscale = "log", xlim = { 1, 5 }, ylim = { 1, 1e4 } }
        local strokes, svg = strokes_of("line", { 1, 10, 0, 100, 1e4, -1, NAN }, nil, options)
        expect_strokes({ { 0, 0, 0.25, 0.25 }, { 0.75, 0.5, 1, 1 } }, strokes)
        has(svg, "2 of 7 values are 0 or less")
        has(svg, "1 of 7 values are NaN")
        local f = tn.range(0, 30000)
        assert.equal(1, #strokes_of("line", f, f, { xscale = "log" }))
    end)

    it("have round logarithmic ticks for any range", function()
        for expected, limits in pairs({
            ["1e-20 1e-10 1 1e+10 1e+20 1e+30"] = { 1e-20, 1e30 },
            ["0.01 0.1 1 10 100 1000 10000"] = { 0.01, 1e4 },
            ["2 5 10 20 50"] = { 1.5, 60 },
            ["100 101 102 103 104 105"] = { 100, 105 },
        }) do
            local _, svg = strokes_of("line", limits, nil, { yscale = "log", ylim = limits })
            assert.equal(expected, labels_in(svg, "end"))
        end
    end)

    it("tell dates in seconds apart", function()
        for _, span in ipairs({ 0.01, 0.5, 60, 86400, 3e7 }) do
            local _, svg = strokes_of("line", { 1.7e9, 1.7e9 + span }, UNIT, {})
            local seen = {}
            for label in labels_in(svg, "middle"):gmatch("%S+") do
                assert.is_true(tonumber(label) > (seen[#seen] or 0))
                seen[#seen + 1] = tonumber(label)
            end
            assert.is_true(#seen >= 3)
        end
    end)

    it("give a histogram bins that are equal in ratio, or whole", function()
        local options = { xscale = "log", xlim = { 1, 1000 }, width = 22, height = 2 }
        local picture = text_of("histogram", { 2, 20, 90, 200, 0, 1e4 }, 3, options)
        has(picture, "2 ┤      ██████\n0 ┤" .. ("█"):rep(18) .. "\n")
        has(picture, "1 of 6 values are 0")
        has(picture, "1 of 6 values lie")
        local whole = text_of("histogram", tn.arange(99, "int32"), nil, { xlim = { 10, 49 } })
        assert.is_nil(whole:match("^[^\n]*"):find("█ +█"))
    end)

    it("pick the rows and columns of an image", function()
        local options = { xlim = { 2, 3 }, ylim = { 2, math.huge }, height = 2, format = "text" }
        has(tn.plot.image(tn.eye(3), options), "2 ┤██··\n3 ┤··██\n")
    end)
end)

describe("a list of series", function()
    it("takes bare tensors, and exclusive ones", function()
        local rising, falling = { 1, 2, 4 }, { 3, 1 }
        local picture = text_of("line", { { y = rising }, { y = falling } }, nil, {})
        assert.equal(picture, text_of("line", { tn.tensor(rising), tn.tensor(falling) }, nil, {}))
        local owned = { tn.exclusive(rising), { y = tn.exclusive(falling) } }
        assert.equal(picture, text_of("line", owned, nil, {}))
    end)

    it("gives each its own x and style", function()
        local list = {
            { x = { 0, 10 }, y = { 10, 0 }, style = "points", label = "data" },
            { x = { 0, 5, 20 }, y = { 0, 0, 0 }, label = "fit" },
        }
        local picture = text_of("line", list, nil, { width = 26, height = 3 })
        has(picture, "10 ┤•\n")
        has(picture, " 0 ┤⢀" .. ("⣀"):rep(9) .. "•" .. ("⣀"):rep(9) .. "⡀\n")
        has(picture, "• data   ─ fit")
        assert.equal("table", type(list[1].x))
    end)

    it("draws what the columns of a matrix would", function()
        local list, options = { { y = { 1, 3 } }, { y = { 2, 0 } } }, { labels = { "a", "b" } }
        for _, kind in ipairs({ "line", "scatter" }) do
            local columns = text_of(kind, { { 1, 2 }, { 3, 0 } }, nil, options)
            assert.equal(columns, text_of(kind, list, nil, options))
        end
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
        local note = "\n   2 of 5 values lie outside the limits"
        assert.equal(picture({ 1, 1, 5 }) .. note, picture({ -3, 0, 3, 8, 20 }))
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
                    for _, scale in ipairs(kind == "image" and { false } or { false, "log" }) do
                        local options = { format = format, yscale = scale or nil }
                        options.xscale = kind ~= "bar" and scale or nil
                        local picture =
                            tn.plot[kind](kind == "image" and { values } or values, options)
                        assert.falsy(picture:find("nan") or picture:find("inf%A"), picture)
                        has(picture, format == "text" and "┤" or "</text>")
                    end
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
            { "line", { 1 }, { xlim = { 1, 1 } }, "xlim must be two numbers, the lesser first" },
            { "line", { 1 }, { ylim = { 0, 1 }, yscale = "log" }, "ylim must be above 0" },
            { "line", { 1 }, { xscale = "ln" }, "xscale must be" },
            { "line", { { y = { 1 } }, { y = { 1 }, x = {} } }, {}, "series 2: x of shape (0)" },
            { "line", { { y = { 1 }, style = "dots" } }, {}, "series 1: style must be" },
            { "line", { { y = { 1 }, lable = "a" } }, {}, 'did you mean "label"' },
            { "line", { { x = { 1 } } }, {}, "series 1: y must be" },
            { "line", { { y = { 1 } }, { 1 } }, {}, "series 2 must be a table with the field y" },
            { "line", { y = { 1 } }, { y = { 2 } }, "the series go in one list" },
            { "bar", { "a" }, { 1, 2 }, "names must name each of the 2 values, got 1" },
            { "bar", { {} }, { 1 }, "names[1] must be a string" },
            { "bar", tn.ones(501), {}, "500 bars fit" },
            { "bar", { 1 }, { xscale = "log" }, 'unknown option "xscale"' },
            { "histogram", { 1 }, { range = { 0, 1 }, xlim = { 0, 2 } }, "give one" },
            { "image", tn.eye(2), { xlim = { 3, 4 } }, "xlim holds none of the image" },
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
