return {
    title = "Reductions",
    entries = {
        {
            name = "sum",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "Adds the elements along the axes, or all of them. Bools and integers add "
                .. "in 64 bits unless dtype says otherwise, and 16-bit floats in float32. "
                .. "Floats are added pairwise along every axis, and the number of threads "
                .. "never changes a result. In every reduction, keepdims leaves the reduced "
                .. "axes with a length of 1.",
            example = "tn.tensor{{1, 2}, {3, 4}}:sum(1)",
            shows = "tensor({4, 6}, shape=(2), dtype=float64)",
            differs = "In every reduction, where chooses which elements of out are written, not "
                .. "which inputs count, and it needs out.",
        },
        {
            name = "prod",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "Multiplies the elements along the axes, or all of them, in the dtypes that"
                .. " sum uses.",
            example = "tn.prod{2, 3, 4}",
            shows = "24",
        },
        {
            name = "mean",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The average along the axes, or of everything. Integers give float64, and "
                .. "no elements give NaN.",
            example = "tn.mean{1, 2, 6}",
            shows = "3",
        },
        {
            name = "min",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The least element along the axes, or of all. Any NaN makes it NaN, and an "
                .. "empty axis raises.",
            example = "tn.min{3, 1, 2}",
            shows = "1",
            differs = "min, max, their nan forms, argmin and argmax refuse complex numbers.",
        },
        {
            name = "max",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The greatest element along the axes, or of all. Any NaN makes it NaN, and "
                .. "an empty axis raises.",
            example = "tn.tensor{{1, 5}, {3, 2}}:max(2)",
            shows = "tensor({5, 3}, shape=(2), dtype=float64)",
        },
        {
            name = "argmin",
            params = "x: Array, axis?: Axes",
            options = "base: integer, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|integer",
            text = "The index of the first least element, or of the first NaN. Over several "
                .. "axes it counts their elements in row-major order.",
            example = "tn.argmin{3, 1, 1}",
            shows = "2",
        },
        {
            name = "argmax",
            params = "x: Array, axis?: Axes",
            options = "base: integer, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|integer",
            text = "The index of the first greatest element, or of the first NaN. Over several"
                .. " axes it counts their elements in row-major order.",
            example = "tn.argmax({3, 7, 5}, {base = 0})",
            shows = "1",
        },
        {
            name = "any",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|boolean",
            text = "Whether some element is true or not zero.",
            example = "tn.tensor{1, 5}:gt(4):any()",
            shows = "true",
        },
        {
            name = "all",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|boolean",
            text = "Whether every element is true or not zero.",
            example = "tn.all{1, 0}",
            shows = "false",
        },
        {
            name = "count_nonzero",
            params = "x: Array, axis?: Axes",
            options = "keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|integer",
            text = "How many elements are true or not zero.",
            example = "tn.count_nonzero{4, 0, 2}",
            shows = "2",
        },
        {
            name = "var",
            params = "x: Array, axis?: Axes",
            options = "correction: number, ddof: number, dtype: DType, keepdims: boolean, out: "
                .. "Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The variance: the squared distances from the mean, added and divided by "
                .. "their count less correction. That is 0 by default, and 1 for a sample; "
                .. "ddof is another name for it. It is worked out in 64 bits.",
            example = "tn.var({1, 2, 3}, {correction = 1})",
            shows = "1",
            differs = "A correction of the count or more gives NaN, as the standard says, never "
                .. "infinity.",
        },
        {
            name = "std",
            params = "x: Array, axis?: Axes",
            options = "correction: number, ddof: number, dtype: DType, keepdims: boolean, out: "
                .. "Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The standard deviation, which is the square root of var.",
            example = "tn.std{1, 5}",
            shows = "2",
        },
        {
            name = "nansum",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As sum, skipping NaN.",
            example = "tn.nansum{1, 0/0, 2}",
            shows = "3",
        },
        {
            name = "nanmean",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As mean, skipping NaN.",
            example = "tn.nanmean{1, 0/0, 3}",
            shows = "2",
        },
        {
            name = "nanvar",
            params = "x: Array, axis?: Axes",
            options = "correction: number, ddof: number, dtype: DType, keepdims: boolean, out: "
                .. "Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As var, skipping NaN.",
            example = "tn.nanvar{1, 0/0, 5}",
            shows = "4",
        },
        {
            name = "nanstd",
            params = "x: Array, axis?: Axes",
            options = "correction: number, ddof: number, dtype: DType, keepdims: boolean, out: "
                .. "Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As std, skipping NaN.",
            example = "tn.nanstd{1, 0/0, 5}",
            shows = "2",
        },
        {
            name = "nanmin",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As min, skipping NaN unless there is nothing else.",
            example = "tn.nanmin{0/0, 4, 2}",
            shows = "2",
        },
        {
            name = "nanmax",
            params = "x: Array, axis?: Axes",
            options = "dtype: DType, keepdims: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "As max, skipping NaN unless there is nothing else.",
            example = "tn.nanmax{0/0, 4, 2}",
            shows = "4",
        },
        {
            name = "cumulative_sum",
            params = "x: Array, axis?: integer",
            options = "dtype: DType, include_initial: boolean",
            returns = "Tensor",
            text = "The running sum along an axis, which must be named if there are several. "
                .. "With include_initial it starts with 0 and is one longer.",
            example = "tn.cumulative_sum{1, 2, 3}",
            shows = "tensor({1, 3, 6}, shape=(3), dtype=float64)",
            differs = "Running sums and products are kept in 64 bits, and only the results are "
                .. "rounded.",
        },
        {
            name = "cumulative_prod",
            params = "x: Array, axis?: integer",
            options = "dtype: DType, include_initial: boolean",
            returns = "Tensor",
            text = "The running product, as cumulative_sum. With include_initial it starts with 1.",
            example = "tn.cumulative_prod{2, 3, 4}",
            shows = "tensor({2, 6, 24}, shape=(3), dtype=float64)",
        },
        {
            name = "cumulative_max",
            params = "x: Array, axis?: integer",
            returns = "Tensor",
            text = "The running maximum along an axis, which must be named if there are several. "
                .. "It keeps the dtype, and is NaN from the first NaN on.",
            example = "tn.cumulative_max{1, 3, 2}",
            shows = "tensor({1, 3, 3}, shape=(3), dtype=float64)",
        },
        {
            name = "cumulative_min",
            params = "x: Array, axis?: integer",
            returns = "Tensor",
            text = "The running minimum, as cumulative_max.",
            example = "tn.cumulative_min{2, 3, 1}",
            shows = "tensor({2, 2, 1}, shape=(3), dtype=float64)",
        },
    },
}
