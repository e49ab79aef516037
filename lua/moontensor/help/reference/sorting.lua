return {
    title = "Sorting, searching and sets",
    entries = {
        {
            name = "sort",
            params = "x: Array, axis?: integer",
            options = "descending: boolean, stable: boolean",
            returns = "Tensor",
            text = "A copy sorted along an axis, the last by default. It is always stable, and"
                .. " NaN comes last in both directions.",
            example = "tn.sort{3, 1, 2}",
            shows = "tensor({1, 2, 3}, shape=(3), dtype=float64)",
            differs = "sort, argsort, lexsort, topk and searchsorted refuse complex numbers.",
        },
        {
            name = "argsort",
            params = "x: Array, axis?: integer",
            options = "descending: boolean, stable: boolean, base: integer",
            returns = "Tensor",
            text = "The indices that sort x along an axis, the last by default. Equal elements"
                .. " keep their order.",
            example = "tn.argsort{30, 10, 20}",
            shows = "tensor({2, 3, 1}, shape=(3), dtype=int64)",
        },
        {
            name = "lexsort",
            params = "keys: Array[]|Tensor, axis?: integer",
            options = "base: integer",
            returns = "Tensor",
            text = "The indices that sort by several keys along an axis, the last by default. "
                .. "The last key comes first, and each one before it settles ties. The keys have "
                .. "one shape and any real dtypes, or are the rows of a tensor.",
            example = "tn.lexsort{{3, 2, 1}, {0, 9, 0}}",
            shows = "tensor({3, 1, 2}, shape=(3), dtype=int64)",
        },
        {
            name = "topk",
            params = "x: Array, k: integer, axis?: integer",
            options = "descending: boolean, base: integer",
            returns = "Tensor, Tensor",
            text = "The k greatest elements along an axis, the last by default, and their "
                .. "indices. They come greatest first, with ties by index and NaN last. With "
                .. "descending = false they are the k least.",
            example = "(tn.topk({1, 9, 4}, 2))",
            shows = "tensor({9, 4}, shape=(2), dtype=float64)",
        },
        {
            name = "searchsorted",
            params = "sorted: Array, values: Array",
            options = 'side: "left"|"right", sorter: Array, base: integer',
            returns = "Tensor|integer",
            text = "The index at which to insert each value so that one ascending axis stays "
                .. "in order: before its equals, or after them on the right side. sorter gives"
                .. " the indices that sort an axis that is not in order.",
            example = "tn.searchsorted({10, 20, 30}, 25)",
            shows = "3",
        },
        {
            name = "unique_values",
            params = "x: Array, axis?: integer",
            returns = "Tensor",
            text = "The distinct values in ascending order. Every NaN is distinct, the two "
                .. "zeros are one value, and complex numbers go by their real part first. With "
                .. "an axis it gives the distinct slices, such as rows, ordered as words are.",
            example = "tn.unique_values{3, 1, 3}",
            shows = "tensor({1, 3}, shape=(2), dtype=float64)",
        },
        {
            name = "unique_counts",
            params = "x: Array",
            returns = "Tensor, Tensor",
            text = "The distinct values, and how often each occurs.",
            example = "(select(2, tn.unique_counts{3, 1, 3}))",
            shows = "tensor({1, 2}, shape=(2), dtype=int64)",
        },
        {
            name = "unique_inverse",
            params = "x: Array",
            options = "base: integer",
            returns = "Tensor, Tensor",
            text = "The distinct values, and in the shape of x each element's index among them.",
            example = "(select(2, tn.unique_inverse{3, 1, 3}))",
            shows = "tensor({2, 1, 2}, shape=(3), dtype=int64)",
        },
        {
            name = "unique_all",
            params = "x: Array",
            options = "base: integer",
            returns = "Tensor, Tensor, Tensor, Tensor",
            text = "The distinct values, the index at which each first occurs in the flattened"
                .. " x, each element's index among them, and their counts.",
            example = "(select(2, tn.unique_all{3, 1, 3}))",
            shows = "tensor({2, 1}, shape=(2), dtype=int64)",
        },
        {
            name = "isin",
            params = "x: Array, members: Array",
            options = "invert: boolean",
            returns = "Tensor|boolean",
            text = "Whether each element of x equals one of the members, or with invert none "
                .. "of them.",
            example = "tn.isin({1, 2, 3}, {3, 1})",
            shows = "tensor({true, false, true}, shape=(3), dtype=bool)",
        },
    },
}
