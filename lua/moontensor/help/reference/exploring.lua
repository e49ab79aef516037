local PICTURE = "title: string, xlabel: string, ylabel: string, width: integer, height: integer, "
    .. 'file: string, format: "text"|"svg"'
local LIMITS = "xlim: number[], ylim: number[], "
local AXES = LIMITS .. 'xscale: "linear"|"log", yscale: "linear"|"log", '
local DESTINATION = " It is printed, saved as SVG with file, or returned as a string with format."

return {
    title = "Describing, plotting and help",
    entries = {
        {
            name = "describe",
            params = "x: Array",
            options = "axis: integer|integer[], names: string[]",
            returns = "table",
            text = "Summarises a tensor. The result prints as a report, and has the fields shape, "
                .. "dtype, device, nbytes, the counts nan and inf, and the min, max, mean, std "
                .. "and histogram of the finite values. With axis = 1 it is a list of these, one "
                .. "for each column of a matrix, and prints as a table with the given names.",
            example = "tn.describe{1, 3, 0/0}.mean",
            shows = "2",
        },
        {
            name = "plot.line",
            params = "x: Array|table[], y?: Array",
            options = "labels: string[], " .. AXES .. PICTURE,
            returns = "string?",
            text = "Draws y against x, or one argument against 1, 2, 3 and so on. Each column of "
                .. "a matrix is a series, and NaN leaves a gap. x may instead be a list of series, "
                .. 'each {x=, y=, label=, style = "line" or "points"}, as for data and a fitted '
                .. "curve. xlim and ylim are {low, high}. What they or a log scale leave out is "
                .. "counted below the plot."
                .. DESTINATION,
            example = "tn.plot.line({1, 3, 2}, {width = 24, height = 3})",
            shows = [[
3 ┤       ⢀⠤⠒⠑⠒⠤⠤⣀⡀
2 ┤   ⢀⡠⠔⠊⠁       ⠈⠉⠑⠒⠄
1 ┤⢀⠤⠒⠁
  └┬─────────┬────────┬
   1         2        3]],
        },
        {
            name = "plot.scatter",
            params = "x: Array|table[], y?: Array",
            options = "labels: string[], " .. AXES .. PICTURE,
            returns = "string?",
            text = "Draws a point for each x and y. Each column of a matrix y is a series. "
                .. "It takes a list of series, limits and scales as plot.line does."
                .. DESTINATION,
            example = "tn.plot.scatter({1, 2, 3}, {1, 3, 2}, {width = 24, height = 3})",
            shows = [[
3 ┤          •
2 ┤                   •
1 ┤•
  └┬─────────┬────────┬
   1         2        3]],
        },
        {
            name = "plot.bar",
            params = "names: string[]|Array, values?: Array",
            options = 'ylim: number[], yscale: "linear"|"log", ' .. PICTURE,
            returns = "string?",
            text = "Draws a bar chart, with a name for each value, or numbers if it gets only "
                .. "values. If the names do not fit under the bars, these lie on their side; "
                .. "ylim, yscale and ylabel are still those of the values."
                .. DESTINATION,
            example = 'tn.plot.bar({"a", "b", "c"}, {2, 4, -2}, {width = 24, height = 3})',
            shows = [[
 4 ┤       ▇▇▇▇
 0 ┤ ████  ████
-2 ┤             ████
   └───┬─────┬─────┬──
       a     b     c]],
        },
        {
            name = "plot.histogram",
            params = "x: Array, bins?: integer",
            options = "range: number[], " .. AXES .. PICTURE,
            returns = "string?",
            text = "Draws how many elements fall in each of some equal bins. They span range, "
                .. "which is {least, greatest} of the finite elements by default."
                .. DESTINATION,
            example = "tn.plot.histogram({1, 2, 2, 3}, 3, {width = 24, height = 2})",
            shows = [[
2 ┤      ██████
0 ┤██████████████████
  └┬────────┬───────┬
   1        2       3]],
        },
        {
            name = "plot.image",
            params = "x: Array",
            options = "range: number[], " .. LIMITS .. PICTURE,
            returns = "string?",
            text = "Draws a matrix as colours, or (height, width, 3) as red, green and blue. "
                .. "range holds the values of the darkest and the brightest. xlim and ylim "
                .. "pick columns and rows."
                .. DESTINATION,
            example = "tn.plot.image(tn.eye(2), {height = 2})",
            shows = [[
1 ┤██··
2 ┤··██
  └─┬─┬
    1 2
   0 ····░░░░▒▒▒▒▓▓▓▓████ 1]],
        },
        {
            name = "help",
            params = "subject?: any",
            returns = "string?",
            text = "Prints the signature, description and an example of a function, given itself "
                .. "or its name. A topic lists its functions, any other word searches, and no "
                .. "argument lists the topics. In a sandbox it returns the text.",
            example = 'tn.help("arcsin")',
            shows = 'Nothing is named "arcsin"; for arcsin(a), use a:asin()',
        },
    },
}
