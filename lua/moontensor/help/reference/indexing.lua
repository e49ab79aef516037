return {
    title = "Indexing and joining",
    entries = {
        {
            name = "slice",
            params = "x: Tensor, axis: integer, first?: integer, last?: integer, step?: "
                .. "integer",
            returns = "Tensor",
            text = "A view of a range along one axis, as t[{{first, last, step = n}}] gives "
                .. "for the first. Both ends are included and clamp, and a missing end is "
                .. "open.",
            example = "tn.range(1, 5):slice(1, 2, -2)",
            shows = "tensor({2, 3, 4}, shape=(3), dtype=float64)",
            differs = "A range includes its last element.",
        },
        {
            name = "rows",
            params = "x: Tensor",
            returns = "function, Tensor, integer",
            text = "For a for loop: each index of the first axis, with the view t[i], or the "
                .. "element if there is no other axis.",
            example = [[
local sum = 0
for i, row in tn.eye(3):rows() do sum = sum + row[i] end
sum]],
            shows = "3",
        },
        {
            name = "take",
            params = "x: Array, indices: Array, axis?: integer",
            options = "base: integer",
            returns = "Tensor|number",
            text = "A copy of the slices that the indices name along an axis, or of the "
                .. "elements of the flattened tensor if there is no axis. Negative indices "
                .. "count from the end.",
            example = "tn.take({10, 20, 30}, {3, 1, -1})",
            shows = "tensor({30, 10, 30}, shape=(3), dtype=float64)",
            differs = "Indices may be whole floats, but not booleans.",
        },
        {
            name = "take_along_axis",
            params = "x: Array, indices: Array, axis?: integer",
            options = "base: integer",
            returns = "Tensor",
            text = "Looks up each line of x along an axis, the last by default, with the "
                .. "matching line of indices, such as argsort gives.",
            example = "tn.take_along_axis({{1, 2}, {3, 4}}, {{2}, {1}}):flatten()",
            shows = "tensor({2, 3}, shape=(2), dtype=float64)",
        },
        {
            name = "put",
            params = "x: Array, indices: Array, values: Array, axis?: integer",
            options = "base: integer",
            returns = "Tensor",
            text = "A copy of x with values in the places that take would read. Of two "
                .. "values for one place the later stays.",
            example = "tn.put({1, 2, 3}, {1, 3}, 0)",
            shows = "tensor({0, 2, 0}, shape=(3), dtype=float64)",
            differs = "It returns a copy, as PyTorch's does; put_ writes to the tensor. The "
                .. "values broadcast and do not cycle.",
        },
        {
            name = "Tensor:put_",
            params = "indices: Array, values: Array, axis?: integer",
            options = "base: integer, where: Tensor|table",
            returns = "Tensor",
            text = "As put, but writes to the tensor and returns it. The mask where has the "
                .. "tensor's shape.",
            example = "tn.zeros{3}:put_({3, 1}, {7, 8})",
            shows = "tensor({8, 0, 7}, shape=(3), dtype=float64)",
        },
        {
            name = "Tensor:index_add_",
            params = "indices: Array, values: Array, axis?: integer",
            options = "base: integer, where: Tensor|table",
            returns = "Tensor",
            text = "Adds values to the slices that the indices name along an axis, the first "
                .. "by default. An index that repeats adds each time.",
            example = "tn.zeros{3}:index_add_({1, 3, 1}, 1)",
            shows = "tensor({2, 0, 1}, shape=(3), dtype=float64)",
        },
        {
            name = "nonzero",
            params = "x: Array",
            options = "base: integer",
            returns = "Tensor ...",
            text = "Where the elements are not zero, in row-major order: an int64 tensor for "
                .. "each axis.",
            example = "tn.nonzero{0, 5, 0, 7}",
            shows = "tensor({2, 4}, shape=(2), dtype=int64)",
        },
        {
            name = "argwhere",
            params = "x: Array",
            options = "base: integer",
            returns = "Tensor",
            text = "Where the elements are not zero, in row-major order: a row of int64 indices "
                .. "for each.",
            example = "tn.argwhere{{0, 0}, {5, 0}}[1]",
            shows = "tensor({2, 1}, shape=(2), dtype=int64)",
            differs = "A value with no axes raises.",
        },
        {
            name = "unravel_index",
            params = "indices: Array, shape: integer|integer[]",
            options = "base: integer",
            returns = "Tensor|integer ...",
            text = "Turns indices into a flattened tensor, such as argmax gives, into indices "
                .. "along each axis of that shape.",
            example = "(tn.unravel_index(4, {2, 3}))",
            shows = "2",
            differs = "A negative index counts from the end, as in take.",
        },
        {
            name = "concat",
            params = "tensors: Array[], axis?: integer",
            returns = "Tensor",
            text = "Joins tensors end to end along an axis, the first by default.",
            example = "tn.concat{tn.ones{2}, tn.zeros{1}}",
            shows = "tensor({1, 1, 0}, shape=(3), dtype=float64)",
            differs = "A nil axis means the first, not flattening.",
        },
        {
            name = "stack",
            params = "tensors: Array[], axis?: integer",
            returns = "Tensor",
            text = "Joins tensors of one shape along a new axis, the first by default.",
            example = "tn.stack({tn.ones{3}, tn.zeros{3}}, -1).shape",
            shows = "(3, 2)",
        },
        {
            name = "unstack",
            params = "x: Array, axis?: integer",
            returns = "Tensor ...",
            text = "A view for each index of an axis, the first by default, as up to 7900 "
                .. "results.",
            example = [[
local _, second = tn.unstack{{1, 2}, {3, 4}}
second]],
            shows = "tensor({3, 4}, shape=(2), dtype=float64)",
        },
        {
            name = "split",
            params = "x: Array, sections: integer|integer[], axis?: integer",
            returns = "Tensor ...",
            text = "Views of that many equal parts along an axis, the first by default. A "
                .. "list gives the number of elements before each cut, or after it if "
                .. "negative.",
            example = [[
local _, rest = tn.range(1, 5):split{2}
rest]],
            shows = "tensor({3, 4, 5}, shape=(3), dtype=float64)",
        },
        {
            name = "broadcast_arrays",
            params = "...: Array",
            returns = "Tensor ...",
            text = "Views of all the arguments in the shape that they broadcast to.",
            example = [[
local a = tn.broadcast_arrays(7, {1, 2})
a]],
            shows = "tensor({7, 7}, shape=(2), dtype=float64)",
        },
        {
            name = "meshgrid",
            params = "...: Array",
            options = "indexing: string",
            returns = "Tensor ...",
            text = 'A grid of coordinates for each argument. With indexing "xy", the '
                .. "default, the first runs along axis 2 and the second along axis 1; with "
                .. '"ij" each runs along its own axis.',
            example = "tn.meshgrid({1, 2, 3}, {4, 5}).shape",
            shows = "(2, 3)",
        },
        {
            name = "tile",
            params = "x: Array, repetitions: integer|integer[]",
            returns = "Tensor",
            text = "Repeats the whole tensor along its last axes, adding axes in front if "
                .. "there are more repetitions than axes.",
            example = "tn.tile({1, 2}, 2)",
            shows = "tensor({1, 2, 1, 2}, shape=(4), dtype=float64)",
        },
        {
            name = "repeat_interleave",
            params = "x: Array, repeats: Array, axis?: integer",
            returns = "Tensor",
            text = "Repeats each slice along an axis, or each element of the flattened "
                .. "tensor, by one count or by its own.",
            example = "tn.repeat_interleave({1, 2}, {1, 3})",
            shows = "tensor({1, 2, 2, 2}, shape=(4), dtype=float64)",
            differs = "This is NumPy's repeat, which is a keyword in Lua.",
        },
        {
            name = "roll",
            params = "x: Array, shift: integer|integer[], axis?: Axes",
            returns = "Tensor",
            text = "Shifts the elements along axes, or along the flattened tensor, and "
                .. "brings those that fall off round to the start.",
            example = "tn.roll({1, 2, 3}, 1)",
            shows = "tensor({3, 1, 2}, shape=(3), dtype=float64)",
        },
        {
            name = "diff",
            params = "x: Array, axis?: integer",
            options = "n: integer, prepend: Array, append: Array",
            returns = "Tensor",
            text = "The differences of neighbours along an axis, the last by default, taken "
                .. "n times. Booleans give whether they differ.",
            example = "tn.diff{1, 4, 9}",
            shows = "tensor({3, 5}, shape=(2), dtype=float64)",
            differs = "A number after x is the axis, not n. With n = 0, prepend and append "
                .. "still apply.",
        },
        {
            name = "pad",
            params = "x: Array, pad_width: integer|integer[]|integer[][], mode?: string",
            options = "constant_values: Array",
            returns = "Tensor",
            text = "Extends each axis. The widths and the constants are one number, one "
                .. '{before, after}, or such a pair for each axis. The mode is "constant" '
                .. '(zeros by default), "edge", "reflect", "symmetric" or "wrap".',
            example = 'tn.pad({1, 2, 3}, {2, 0}, "reflect")',
            shows = "tensor({3, 2, 1, 2, 3}, shape=(5), dtype=float64)",
            differs = "There are no other modes.",
        },
        {
            name = "tril",
            params = "x: Array, k?: integer",
            returns = "Tensor",
            text = "A copy with zeros above diagonal k of the last two axes. Diagonal 0 is "
                .. "the main one, and positive ones lie above it.",
            example = "tn.ones{3, 3}:tril()[2]",
            shows = "tensor({1, 1, 0}, shape=(3), dtype=float64)",
        },
        {
            name = "triu",
            params = "x: Array, k?: integer",
            returns = "Tensor",
            text = "A copy with zeros below diagonal k of the last two axes.",
            example = "tn.ones{3, 3}:triu(1)[2]",
            shows = "tensor({0, 0, 1}, shape=(3), dtype=float64)",
        },
        {
            name = "diag",
            params = "x: Array, k?: integer",
            returns = "Tensor",
            text = "Diagonal k of a matrix, or a square matrix with a vector on that "
                .. "diagonal.",
            example = "tn.diag{{1, 2}, {3, 4}}",
            shows = "tensor({1, 4}, shape=(2), dtype=float64)",
            differs = "The diagonal of a matrix is a copy.",
        },
    },
}
