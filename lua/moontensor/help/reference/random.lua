return {
    title = "Random numbers",
    entries = {
        {
            name = "random.new",
            params = "seed?: integer|string",
            options = "stream: integer|string, position: integer|string",
            returns = "Generator",
            text = "A Philox4x32-10 generator. The 64-bit seed is its key, and gives the same "
                .. "numbers on every Lua, vector level and thread count. Each stream is an "
                .. "independent sequence, and position counts the 16-byte blocks used. It is "
                .. "not for cryptography. Without a seed it takes one from the system, in a "
                .. "sandbox too; print the generator to see that seed and repeat the run.",
            example = "tn.random.new(1)",
            shows = "generator(seed 1, stream 0, position 0)",
            differs = "A seed does not give NumPy's numbers.",
        },
        {
            name = "Generator:uniform",
            params = "shape?: Shape",
            options = "low: number, high: number, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor|number",
            text = "Floats from low (0) up to, but not including, high (1). Without a shape, "
                .. "one number, as for the other draws, unless it must be exclusive or on a "
                .. "device.",
            example = 'tn.random.new(1):uniform({2, 3}, "float32").shape',
            shows = "(2, 3)",
        },
        {
            name = "Generator:normal",
            params = "shape?: Shape",
            options = "mean: number, std: number, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor|number",
            text = "Normally distributed floats, by default with mean 0 and standard deviation"
                .. " 1.",
            example = "tn.round(tn.random.new(1):normal(10000, {mean = 5}):mean())",
            shows = "5",
        },
        {
            name = "Generator:exponential",
            params = "shape?: Shape",
            options = "scale: number, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor|number",
            text = "Exponentially distributed floats with mean scale, by default 1: the waits "
                .. "between events that come at the rate 1 / scale.",
            example = "tn.round(tn.random.new(1):exponential(10000, {scale = 3}):mean())",
            shows = "3",
            differs = "The shape comes first, and scale is one number, given by name.",
        },
        {
            name = "Generator:poisson",
            params = "shape?: Shape",
            options = "lam: number, dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor|integer",
            text = "Poisson distributed counts with mean lam, by default 1. The dtype, by "
                .. "default int64, must hold lam with ten standard deviations to spare.",
            example = "tn.round(tn.random.new(1):poisson(10000, {lam = 4}):mean())",
            shows = "4",
            differs = "The shape comes first, and lam is one number, given by name.",
        },
        {
            name = "Generator:integers",
            params = "first: integer|string, last: integer|string, shape?: Shape",
            options = "dtype: DType, device: string, exclusive: boolean",
            returns = "Tensor|integer",
            text = "Whole numbers from first to last, each as likely, in int64 by default.",
            example = "tn.random.new(1):integers(1, 6, 1000):max()",
            shows = "6",
            differs = "Both ends are included, as in math.random.",
        },
        {
            name = "Generator:permutation",
            params = "x: integer|Array, axis?: integer",
            options = "base: integer, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "The numbers 1 to x in random order, or a copy of a tensor shuffled along "
                .. "an axis, by default the first.",
            example = "tn.random.new(1):permutation(4):sum()",
            shows = "10",
        },
        {
            name = "Generator:choice",
            params = "x: integer|Array, shape?: Shape",
            options = "replace: boolean, weights: Array, axis: integer, base: integer, "
                .. "device: string, exclusive: boolean",
            returns = "Tensor|number",
            text = "Draws from the numbers 1 to x, or from the slices of a tensor along an "
                .. "axis. With replace = false none is drawn twice.",
            example = "tn.random.new(1):choice({10, 20, 30}, 2, {weights = {0, 1, 0}})",
            shows = "tensor({20, 20}, shape=(2), dtype=float64)",
            differs = "The option weights stands for p, and need not sum to 1.",
        },
        {
            name = "Generator:categorical",
            params = "weights: Array",
            options = "base: integer",
            returns = "Tensor|integer",
            text = "An index drawn in proportion to the weights, for each row along the last "
                .. "axis. They must be finite, not negative, and not all zero.",
            example = "tn.random.new(1):categorical{0, 0, 5}",
            shows = "3",
        },
        {
            name = "Generator:copy",
            params = "",
            returns = "Generator",
            text = "A generator that will give the same numbers as this one.",
            example = "local rng = tn.random.new(1)\nrng:copy():uniform() == rng:uniform()",
            shows = "true",
        },
    },
}
