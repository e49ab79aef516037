return {
    title = "Statistics",
    entries = {
        {
            name = "median",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The middle value along the axes, or of everything; the mean of the middle "
                .. "two if their count is even. Any NaN makes it NaN.",
            example = "tn.median{9, 1, 4, 2}",
            shows = "3",
            differs = "median, quantile and their nan forms raise for no elements, and refuse "
                .. "complex numbers.",
        },
        {
            name = "quantile",
            params = "x: Array, q: Array, axis?: Axes",
            options = 'keepdims: boolean, method: "linear"|"lower"|"higher"|"nearest"|"midpoint"'
                .. ", out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The values below which the fractions q of the elements lie. The axes of q "
                .. "come first in the result. method says what to take between two elements, "
                .. "and is linear by default.",
            example = "tn.quantile({0, 20, 40}, {0.25, 1})",
            shows = "tensor({10, 40}, shape=(2), dtype=float64)",
            differs = "The dtype of q does not affect the result's, and a quantile beside an "
                .. "infinity is that infinity rather than NaN.",
        },
        {
            name = "nanmedian",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As median, skipping NaN unless there is nothing else.",
            example = "tn.nanmedian{9, 0/0, 4, 2}",
            shows = "4",
        },
        {
            name = "nanquantile",
            params = "x: Array, q: Array, axis?: Axes",
            options = "keepdims: boolean, method: "
                .. '"linear"|"lower"|"higher"|"nearest"|"midpoint", out: Tensor, '
                .. "where: Tensor|table",
            returns = "Tensor|number",
            text = "As quantile, skipping NaN unless there is nothing else.",
            example = "tn.nanquantile({0, 0/0, 40}, 0.25)",
            shows = "10",
        },
        {
            name = "nanargmin",
            params = "x: Array, axis?: Axes",
            options = "base: integer, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|integer",
            text = "As argmin, skipping NaN. It raises where there is nothing else.",
            example = "tn.nanargmin{0/0, 4, 2}",
            shows = "3",
            differs = "nanargmin and nanargmax never give the index of a NaN, as NumPy's can when "
                .. "the other elements are infinite.",
        },
        {
            name = "nanargmax",
            params = "x: Array, axis?: Axes",
            options = "base: integer, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|integer",
            text = "As argmax, skipping NaN. It raises where there is nothing else.",
            example = "tn.nanargmax{0/0, 4, 2}",
            shows = "2",
        },
        {
            name = "logsumexp",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The logarithm of the sum of the exponentials, without overflow. No elements "
                .. "give -inf.",
            example = "tn.logsumexp{1000, 0}",
            shows = "1000",
        },
        {
            name = "histogram",
            params = "x: Array, bins?: integer|Array",
            options = "range: number[], weights: Array, density: boolean",
            returns = "Tensor, Tensor",
            text = "Counts the elements in each bin, and gives the bins' edges too. bins is "
                .. "the edges, or a number (10 by default) of equal bins over range, which is "
                .. "{least, greatest} of x by default. A bin includes its first edge, and the "
                .. "last bin both. With density the area is 1. Equal bins raise if the dtype has "
                .. "too few values in the range for their edges to differ.",
            example = "(tn.histogram({0, 1, 1, 4}, 2))",
            shows = "tensor({3, 1}, shape=(2), dtype=int64)",
            differs = "Weighted counts are always float64, and there are no named rules for "
                .. "choosing bins.",
        },
        {
            name = "bincount",
            params = "x: Array, weights?: Array",
            options = "minlength: integer, base: integer",
            returns = "Tensor",
            text = "Element k of the result counts the elements of x that are k, or adds their"
                .. " weights. x has one axis of whole numbers, which are indices: pass base = "
                .. "0 if they start at 0.",
            example = "tn.bincount{3, 1, 3}",
            shows = "tensor({1, 0, 2}, shape=(3), dtype=int64)",
        },
        {
            name = "cov",
            params = "x: Array, y?: Array",
            options = "rowvar: boolean, ddof: number",
            returns = "Tensor|number",
            text = "The covariance matrix, in 64 bits, of the variables in x and then y. Each "
                .. "row is a variable, or each column with rowvar = false. It divides by the "
                .. "number of observations less ddof, which is 1 by default. One variable "
                .. "gives a number.",
            example = "tn.cov({1, 2, 3}, {6, 4, 2})[1]",
            shows = "tensor({1, -2}, shape=(2), dtype=float64)",
        },
        {
            name = "corrcoef",
            params = "x: Array, y?: Array",
            options = "rowvar: boolean",
            returns = "Tensor|number",
            text = "The matrix of Pearson's correlation coefficients, for variables given as "
                .. "to cov. A constant variable gives NaN.",
            example = "tn.corrcoef({1, 2, 3}, {6, 4, 2})[1]",
            shows = "tensor({1, -1}, shape=(2), dtype=float64)",
        },
        {
            name = "convolve",
            params = 'a: Array, v: Array, mode?: "full"|"same"|"valid"',
            returns = "Tensor",
            text = "The convolution of two one-axis tensors: wherever they overlap (full), as "
                .. "long as the longer (same), or only where one covers the other (valid). "
                .. "A table beside an integer tensor is int64, as in matmul.",
            example = "tn.convolve({1, 2, 3}, {1, 10})",
            shows = "tensor({1, 12, 23, 30}, shape=(4), dtype=float64)",
        },
    },
}
