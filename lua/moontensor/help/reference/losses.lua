return {
    title = "Losses and dropout",
    entries = {
        {
            name = "nn.cross_entropy",
            params = "logits: Array, target: Array, weight?: Array",
            options = "reduction: string, base: integer, ignore_index: integer, "
                .. "label_smoothing: number",
            returns = "number|Tensor",
            text = "-log(softmax(logits)) of the target class, for logits of shape (batch, "
                .. "classes, ...) or (classes). The target has a class for each example, from 1 "
                .. "unless base is 0, or else probabilities in the shape of the logits. weight "
                .. "has a factor for each class. Examples of the class ignore_index, -100 by "
                .. 'default, do not count. The reduction is "mean" (the default), "sum" or "none".',
            example = "tn.nn.cross_entropy({{0, 1000}, {0, 1000}}, {1, 2})",
            shows = "500",
        },
        {
            name = "nn.binary_cross_entropy_with_logits",
            params = "logits: Array, target: Array, weight?: Array",
            options = "reduction: string, pos_weight: Array",
            returns = "number|Tensor",
            text = "The cross entropy of sigmoid(logits) and a target of the same shape, from 0 "
                .. "to 1. weight scales each loss, and pos_weight the part of it for a target of "
                .. "1. Both broadcast. The reduction is as for cross_entropy.",
            example = "tn.nn.binary_cross_entropy_with_logits({1000, 1000}, {0, 1})",
            shows = "500",
        },
        {
            name = "nn.mse_loss",
            params = "x: Array, target: Array",
            options = "reduction: string",
            returns = "number|Tensor",
            text = "The squared differences of two arrays of the same shape. The reduction is as "
                .. "for cross_entropy.",
            example = "tn.nn.mse_loss({1, 2}, {1, 4})",
            shows = "2",
        },
        {
            name = "nn.dropout",
            params = "x: Array, p: number, rng: Generator",
            options = "training: boolean, out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Zeroes each element with probability p, and divides the rest by 1 - p. With "
                .. "training = false it copies x, and draws nothing.",
            example = "tn.nn.dropout({1, 2}, 1, tn.random.new(7))",
            shows = "tensor({0, 0}, shape=(2), dtype=float64)",
        },
    },
}
