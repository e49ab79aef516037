return {
    title = "Shapes and views",
    entries = {
        {
            name = "reshape",
            params = "x: Array, shape: Shape",
            options = "copy: boolean",
            returns = "Tensor",
            text = "The same elements in a new shape, given as a table or as separate "
                .. "lengths. One length may be -1. It is a view whenever the strides allow; "
                .. "with copy = false it raises if they do not.",
            example = "tn.arange(6):reshape(3, -1).shape",
            shows = "(3, 2)",
        },
        {
            name = "flatten",
            params = "x: Array",
            options = "copy: boolean",
            returns = "Tensor",
            text = "The elements along one axis, in row-major order.",
            example = "tn.tensor{{1, 2}, {3, 4}}.T:flatten()",
            shows = "tensor({1, 3, 2, 4}, shape=(4), dtype=float64)",
            differs = "It gives a view when the strides allow, as NumPy's ravel does.",
        },
        {
            name = "permute_dims",
            params = "x: Array, axes: integer[]",
            returns = "Tensor",
            text = "A view with the axes in a new order.",
            example = "tn.zeros{2, 3, 4}:permute_dims{3, 1, 2}.shape",
            shows = "(4, 2, 3)",
        },
        {
            name = "moveaxis",
            params = "x: Array, source: Axes, destination: Axes",
            returns = "Tensor",
            text = "A view with some axes moved. The others keep their order.",
            example = "tn.zeros{2, 3, 4}:moveaxis(1, -1).shape",
            shows = "(3, 4, 2)",
        },
        {
            name = "matrix_transpose",
            params = "x: Array",
            returns = "Tensor",
            text = "A view with the last two axes swapped, as the property mT is.",
            example = "tn.zeros{5, 2, 3}:matrix_transpose().shape",
            shows = "(5, 3, 2)",
        },
        {
            name = "squeeze",
            params = "x: Array, axis?: Axes",
            returns = "Tensor",
            text = "A view without the given axes of length 1, or without all such axes.",
            example = "tn.zeros{1, 3, 1}:squeeze(1).shape",
            shows = "(3, 1)",
        },
        {
            name = "expand_dims",
            params = "x: Array, axis?: Axes",
            returns = "Tensor",
            text = "A view with new axes of length 1, at these positions of the result; "
                .. "by default one in front.",
            example = "tn.zeros(3):expand_dims(-1).shape",
            shows = "(3, 1)",
        },
        {
            name = "flip",
            params = "x: Array, axis?: Axes",
            returns = "Tensor",
            text = "A view that runs backwards along the axes, or along all of them.",
            example = "tn.range(1, 3):flip()",
            shows = "tensor({3, 2, 1}, shape=(3), dtype=float64)",
        },
        {
            name = "broadcast_to",
            params = "x: Array, shape: Shape",
            returns = "Tensor",
            text = "A view that repeats x to fill a shape. It is read-only if any element "
                .. "repeats.",
            example = "tn.tensor(7):broadcast_to{3}",
            shows = "tensor({7, 7, 7}, shape=(3), dtype=float64)",
        },
        {
            name = "sliding_window",
            params = "x: Array, size: integer|integer[], axis?: Axes",
            options = "step: integer|integer[]",
            returns = "Tensor",
            text = "A read-only view of each run of size neighbours along an axis, for rolling "
                .. "or moving statistics, frames and patches. The window's axes come last, so "
                .. "x:sliding_window(7):mean(-1) is a rolling mean. A window starts at every "
                .. "step elements. With no axis, give a size for each.",
            example = "tn.sliding_window({1, 2, 4, 8}, 2):sum(-1)",
            shows = "tensor({3, 6, 12}, shape=(3), dtype=float64)",
            differs = "This is NumPy's sliding_window_view. A size of 0 raises, as does an axis "
                .. "named twice.",
        },
        {
            name = "broadcast_shapes",
            params = "...: Shape",
            returns = "integer[]",
            text = "The shape that all of these broadcast to.",
            example = "tn.broadcast_shapes({2, 1}, {3})",
            shows = "(2, 3)",
        },
        {
            name = "view",
            params = "x: Tensor, dtype: DType",
            returns = "Tensor",
            text = "The same bytes as another dtype. If the item size differs, the last axis"
                .. " must be contiguous, and its length changes.",
            example = 'tn.tensor({-1}, "int16"):view("uint8")',
            shows = "tensor({255, 255}, shape=(2), dtype=uint8)",
        },
    },
}
