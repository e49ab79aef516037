return {
    title = "Layers",
    entries = {
        {
            name = "nn.linear",
            params = "x: Array, weight: Array, bias?: Array",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Multiplies the last axis by a weight of shape (outputs, inputs), and "
                .. "adds the bias.",
            example = "tn.nn.linear({1, 2}, {{3, 4}}, {1})",
            shows = "tensor({12}, shape=(1), dtype=float64)",
        },
        {
            name = "nn.max_pool2d",
            params = "x: Array, kernel_size: integer|integer[], stride?: integer|integer[], "
                .. "padding?: integer|integer[], dilation?: integer|integer[]",
            options = "ceil_mode: boolean, " .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The largest element in each window over the last two axes of x, which is "
                .. "shaped as for conv2d. The stride is the kernel's size by default, and "
                .. "ceil_mode keeps a partial last window. It takes integers of up to 32 bits too.",
            example = "tn.nn.max_pool2d({{{1, 2}, {4, 3}}}, 2):item()",
            shows = "4",
        },
        {
            name = "nn.avg_pool2d",
            params = "x: Array, kernel_size: integer|integer[], stride?: integer|integer[], "
                .. "padding?: integer|integer[]",
            options = "ceil_mode: boolean, count_include_pad: boolean, divisor_override: "
                .. "integer, "
                .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The mean of each window over the last two axes. Padding counts as zeros "
                .. "unless count_include_pad is false.",
            example = "tn.nn.avg_pool2d({{{1, 2}, {4, 3}}}, 2):item()",
            shows = "2.5",
        },
        {
            name = "nn.adaptive_avg_pool2d",
            params = "x: Array, output_size: integer|integer[]",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The means of windows that cover the last two axes, chosen to give the "
                .. "output_size: a number or {height, width}.",
            example = "tn.nn.adaptive_avg_pool2d({{{1, 2}, {4, 3}}}, 1):item()",
            shows = "2.5",
        },
        {
            name = "nn.relu",
            params = "x: Array",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "The larger of x and 0. It takes integers too.",
            example = "tn.nn.relu{-1, 2}",
            shows = "tensor({0, 2}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.leaky_relu",
            params = "x: Array, negative_slope?: number",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "x where it is positive, and elsewhere x times the slope, 0.01 by default.",
            example = "tn.nn.leaky_relu({-2, 2}, 0.5)",
            shows = "tensor({-1, 2}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.softplus",
            params = "x: Array, beta?: number, threshold?: number",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "log(1 + exp(beta * x)) / beta, or x itself where beta * x is above the "
                .. "threshold. The defaults are 1 and 20. A subnormal result may be 0.",
            example = "tn.nn.softplus(30)",
            shows = "30",
        },
        {
            name = "nn.hardswish",
            params = "x: Array",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "x * clip(x + 3, 0, 6) / 6.",
            example = "tn.nn.hardswish(1.5)",
            shows = "1.125",
        },
        {
            name = "nn.sigmoid",
            params = "x: Array",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "1 / (1 + exp(-x)). A subnormal result may be 0.",
            example = "tn.nn.sigmoid(0)",
            shows = "0.5",
        },
        {
            name = "nn.silu",
            params = "x: Array",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "x * sigmoid(x).",
            example = "tn.nn.silu(100)",
            shows = "100",
        },
        {
            name = "nn.gelu",
            params = "x: Array",
            options = "approximate: string, out: Tensor, where: Tensor|table",
            returns = "Tensor|number",
            text = "x times the share of the normal distribution below x. With approximate = "
                .. '"tanh", the common approximation of that.',
            example = "tn.nn.gelu(10)",
            shows = "10",
        },
        {
            name = "nn.softmax",
            params = "x: Array, axis?: integer",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "exp(x), scaled to add up to 1 along an axis, the last by default. Large "
                .. "inputs do not overflow, and a subnormal result may be 0.",
            example = "tn.nn.softmax{1000, 1000}",
            shows = "tensor({0.5, 0.5}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.log_softmax",
            params = "x: Array, axis?: integer",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The logarithm of softmax, without its underflow.",
            example = "tn.nn.log_softmax{0, 1000}[1]",
            shows = "-1000",
        },
        {
            name = "nn.layer_norm",
            params = "x: Array, normalized_shape?: Shape, weight?: Array, bias?: Array, eps?: "
                .. "number",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Gives the last axes a mean of 0 and a variance of 1, then applies weight "
                .. "and bias. Their shape is by default the weight's, or else that of the "
                .. "last axis. eps, 1e-5 by default, is added to the variance.",
            example = "tn.nn.layer_norm({1, 5}, {eps = 0})",
            shows = "tensor({-1, 1}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.rms_norm",
            params = "x: Array, normalized_shape?: Shape, weight?: Array, eps?: number",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Divides the last axes, chosen as for layer_norm, by their root mean "
                .. "square, then applies the weight. eps is by default the epsilon of "
                .. "float32, or of float64 for that dtype.",
            example = "tn.nn.rms_norm({4, -4}, {eps = 0})",
            shows = "tensor({1, -1}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.batch_norm",
            params = "x: Array, running_mean?: Array, running_var?: Array, weight?: Array, "
                .. "bias?: Array",
            options = "eps: number, training: boolean, momentum: number, "
                .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Normalises each channel, along axis 2, by the statistics that training "
                .. "stored. eps is 1e-5 by default. With training = true it uses the batch's own, "
                .. "and moves the running ones, which may then be nil, towards them in place: "
                .. "by the share momentum, 0.1 by default.",
            example = "tn.nn.batch_norm({{7}}, {1}, {4}, {eps = 0}):item()",
            shows = "3",
        },
        {
            name = "nn.group_norm",
            params = "x: Array, num_groups: integer, weight?: Array, bias?: Array, eps?: "
                .. "number",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Splits the channels of x, of shape (batch, channels, ...), into groups, "
                .. "and gives each a mean of 0 and a variance of 1. The weight and bias have "
                .. "a value for each channel. eps is 1e-5 by default.",
            example = "tn.nn.group_norm({{1, 5, 8, 2}}, 2, {eps = 0})[1]",
            shows = "tensor({-1, 1, 1, -1}, shape=(4), dtype=float64)",
        },
        {
            name = "nn.embedding",
            params = "indices: Array, weight: Array",
            options = "base: integer, " .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The rows of weight that the indices name. Token ids from a tokenizer "
                .. "need {base = 0}. A negative index raises, as in PyTorch.",
            example = "tn.nn.embedding(0, {{1, 2}, {3, 4}}, {base = 0})",
            shows = "tensor({1, 2}, shape=(2), dtype=float64)",
        },
        {
            name = "nn.rotary_embedding",
            params = "x: Array, positions: Array",
            options = "theta: number, interleaved: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Turns pair k of the n pairs of features of x, of shape (..., positions, "
                .. "features), by the angle position / theta^((k - 1) / n). theta is 10000 "
                .. "by default. Positions count from 0, and have the shape (positions) or "
                .. "(batch, positions); a number is the first of consecutive ones. A feature "
                .. "is paired with the one half way along, as in Llama, or if interleaved "
                .. "with its neighbour, as in GPT-J.",
            example = "tn.nn.rotary_embedding({{1, 0}}, math.pi)[1][1]",
            shows = "-1",
        },
        {
            name = "nn.lstm",
            params = "x: Array, weights: table, state?: Tensor[]",
            options = "prefix: string, out: Tensor, where: Tensor|table",
            returns = "Tensor, Tensor[]",
            text = "Runs an LSTM over x, of shape (batch, time, features) or without the "
                .. "batch. The weights have the names in the state_dict of torch.nn.LSTM, "
                .. "which give the layers, directions, biases and projections. With a "
                .. "prefix, only names that start with it count. Returns the outputs and the "
                .. "new state {h, c}, each of shape (layers * directions, batch, size). The "
                .. "state starts as zeros by default.",
            example = "tn.nn.lstm(tn.ones{5, 3}, {weight_ih_l0 = tn.ones{8, 3}, weight_hh_l0 = "
                .. "tn.ones{8, 2}}).shape",
            shows = "(5, 2)",
        },
        {
            name = "nn.gru",
            params = "x: Array, weights: table, state?: Array",
            options = "prefix: string, out: Tensor, where: Tensor|table",
            returns = "Tensor, Tensor",
            text = "As lstm, for the weights of torch.nn.GRU. The state is the one tensor h.",
            example = "tn.nn.gru(tn.ones{5, 3}, {weight_ih_l0 = tn.ones{6, 3}, weight_hh_l0 = "
                .. "tn.ones{6, 2}}).shape",
            shows = "(5, 2)",
        },
        {
            name = "nn.interpolate",
            params = "x: Array, size?: integer|integer[], scale_factor?: number|number[], "
                .. "mode?: string",
            options = "align_corners: boolean, antialias: boolean, "
                .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Resizes the axes after batch and channels, to a size or by a factor. The "
                .. 'modes "nearest" (the default) and "nearest-exact" take any dtype; '
                .. '"linear", "bilinear", "trilinear", "bicubic" and "area" need floats or '
                .. "uint8, which is rounded and clipped after each axis.",
            example = 'tn.nn.interpolate({{{0, 4}}}, 4, {mode = "linear"}):flatten()',
            shows = "tensor({0, 1, 3, 4}, shape=(4), dtype=float64)",
        },
    },
}
