local PICTURE = "title: string, xlabel: string, ylabel: string, width: integer, height: integer, "
    .. 'file: string, format: "text"|"svg"'
local DESTINATION = " It is printed, saved as SVG with file, or returned as a string with format."

return {
    title = "Describing, plotting and help",
    entries = {
        {
            name = "describe",
            params = "x: Array",
            returns = "table",
            text = "Summarises a tensor. The result prints as a report, and has the fields shape, "
                .. "dtype, device, nbytes, the counts nan and inf, and the min, max, mean, std "
                .. "and histogram of the finite values.",
            example = "tn.describe{1, 3, 0/0}.mean",
            shows = "2",
        },
        {
            name = "plot.line",
            params = "x: Array, y?: Array",
            options = "labels: string[], " .. PICTURE,
            returns = "string?",
            text = "Draws y against x, or one argument against 1, 2, 3 and so on. Each column of "
                .. "a matrix is a series, and NaN leaves a gap."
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
            params = "x: Array, y?: Array",
            options = "labels: string[], " .. PICTURE,
            returns = "string?",
            text = "Draws a point for each x and y. Each column of a matrix y is a series."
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
            name = "plot.histogram",
            params = "x: Array, bins?: integer",
            options = "range: number[], " .. PICTURE,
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
            options = "range: number[], " .. PICTURE,
            returns = "string?",
            text = "Draws a matrix as colours, or (height, width, 3) as red, green and blue. "
                .. "range holds the values of the darkest and the brightest."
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
