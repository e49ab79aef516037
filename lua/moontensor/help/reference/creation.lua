return {
    title = "Creating tensors",
    entries = {
        {
            name = "tensor",
            params = "values: Array",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Copies a number, rectangular nested sequences or another tensor. Numbers"
                .. " make float64 and booleans make bool. The 64-bit integer dtypes also "
                .. "take decimal strings.",
            example = 'tn.tensor({1, 2, 3}, "int32")',
            shows = "tensor({1, 2, 3}, shape=(3), dtype=int32)",
            differs = "Lua numbers make float64 whether or not they are whole, here and in "
                .. "every creator. A fraction for an integer dtype raises, and so does a finite "
                .. "number beyond the range of any dtype.",
        },
        {
            name = "asarray",
            params = "x: Array",
            options = "copy: boolean, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "As tensor, but a tensor that has the right dtype already is shared. With"
                .. " copy = false it raises rather than convert.",
            example = 'tn.asarray(tn.ones(2), "int8")',
            shows = "tensor({1, 1}, shape=(2), dtype=int8)",
        },
        {
            name = "zeros",
            params = "shape: Shape",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "A tensor of zeros.",
            example = "tn.zeros(3)",
            shows = "tensor({0, 0, 0}, shape=(3), dtype=float64)",
        },
        {
            name = "ones",
            params = "shape: Shape",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "A tensor of ones.",
            example = 'tn.ones({2}, "uint8")',
            shows = "tensor({1, 1}, shape=(2), dtype=uint8)",
        },
        {
            name = "full",
            params = "shape: Shape, fill_value: number|boolean|string|Tensor",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "A tensor with every element set to the value.",
            example = "tn.full(2, 0.5)",
            shows = "tensor({0.5, 0.5}, shape=(2), dtype=float64)",
        },
        {
            name = "empty",
            params = "shape: Shape",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "The same as zeros: a new tensor never shows what its memory held before.",
            example = "tn.empty{2, 3}.shape",
            shows = "(2, 3)",
        },
        {
            name = "zeros_like",
            params = "x: Array",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Zeros with the shape and dtype of x.",
            example = 'tn.zeros_like(tn.ones(2, "int8"))',
            shows = "tensor({0, 0}, shape=(2), dtype=int8)",
        },
        {
            name = "ones_like",
            params = "x: Array",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Ones with the shape and dtype of x.",
            example = "tn.ones_like(tn.zeros(2))",
            shows = "tensor({1, 1}, shape=(2), dtype=float64)",
        },
        {
            name = "full_like",
            params = "x: Array, fill_value: number|boolean|string|Tensor",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "The value, with the shape and dtype of x.",
            example = "tn.full_like(tn.zeros(2), 7)",
            shows = "tensor({7, 7}, shape=(2), dtype=float64)",
        },
        {
            name = "empty_like",
            params = "x: Array",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "The same as zeros_like.",
            example = 'tn.empty_like(tn.ones(2, "int8")).dtype',
            shows = "int8",
        },
        {
            name = "eye",
            params = "n_rows: integer, n_cols?: integer",
            options = "k: integer, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "A matrix with ones on a diagonal: the main one, or the one k places "
                .. "above it.",
            example = "tn.eye(2):flatten()",
            shows = "tensor({1, 0, 0, 1}, shape=(4), dtype=float64)",
        },
        {
            name = "arange",
            params = "start: number, stop?: number, step?: number",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Evenly spaced values that stop before the end. A single number is the "
                .. "end, and the start is then 0.",
            example = "tn.arange(3)",
            shows = "tensor({0, 1, 2}, shape=(3), dtype=float64)",
        },
        {
            name = "range",
            params = "first: number, last: number, step?: number",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Evenly spaced values up to and including last. An end that the steps reach "
                .. "within rounding is included, so `tn.range(0.1, 0.7, 0.1)` has 7 values.",
            example = "tn.range(1, 3)",
            shows = "tensor({1, 2, 3}, shape=(3), dtype=float64)",
        },
        {
            name = "linspace",
            params = "start: number, stop: number, num?: integer",
            options = "endpoint: boolean, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "num evenly spaced values, 50 by default. The last is stop, unless "
                .. "endpoint is false. An integer dtype takes the floor of each.",
            example = "tn.linspace(0, 1, 3)",
            shows = "tensor({0, 0.5, 1}, shape=(3), dtype=float64)",
        },
        {
            name = "logspace",
            params = "start: number, stop: number, num?: integer",
            options = "endpoint: boolean, base: number, dtype: DType, device: string, "
                .. "exclusive: boolean",
            returns = "Tensor",
            text = "base, which is 10 by default, to the power of each value that linspace "
                .. "gives.",
            example = "tn.logspace(0, 2, 3)",
            shows = "tensor({1, 10, 100}, shape=(3), dtype=float64)",
        },
        {
            name = "hanning",
            params = "n: integer",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "The symmetric Hann window of n points: a cosine that rises from 0 to 1 and "
                .. "falls again, to taper frames before an FFT. For the periodic one, take the "
                .. "first n of n + 1.",
            example = "tn.hanning(3)",
            shows = "tensor({0, 1, 0}, shape=(3), dtype=float64)",
        },
    },
}
