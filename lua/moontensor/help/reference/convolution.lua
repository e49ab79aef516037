return {
    title = "Convolution and attention",
    entries = {
        {
            name = "nn.conv1d",
            params = "x: Array, weight: Array, bias?: Array, stride?: integer|integer[], "
                .. "padding?: integer|integer[]|string, dilation?: integer|integer[], "
                .. "groups?: integer",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Correlates x, of shape (batch, channels, length) or without the batch, with "
                .. "a weight of shape (filters, channels / groups, length). Padding may be "
                .. '"valid" or "same".',
            example = "tn.nn.conv1d(tn.ones{3, 8}, tn.ones{5, 3, 3}, {stride = 2}).shape",
            shows = "(5, 3)",
        },
        {
            name = "nn.conv2d",
            params = "x: Array, weight: Array, bias?: Array, stride?: integer|integer[], "
                .. "padding?: integer|integer[]|string, dilation?: integer|integer[], "
                .. "groups?: integer",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "Correlates x, of shape (batch, channels, height, width) or without the "
                .. "batch, with a weight of shape (filters, channels / groups, height, "
                .. "width). Each setting is a number or {height, width}, and padding may be "
                .. '"valid" or "same".',
            example = "tn.nn.conv2d(tn.ones{3, 8, 8}, tn.ones{5, 3, 3, 3}, {stride = 2}).shape",
            shows = "(5, 3, 3)",
        },
        {
            name = "nn.conv_transpose1d",
            params = "x: Array, weight: Array, bias?: Array, stride?: integer|integer[], "
                .. "padding?: integer|integer[], output_padding?: integer|integer[], "
                .. "groups?: integer, dilation?: integer|integer[]",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The transpose of conv1d: each element of x adds a scaled copy of a weight of "
                .. "shape (channels, filters / groups, length) to the result, a stride "
                .. "after the last. Padding is cut from both ends of the result, and "
                .. "output_padding lengthens its far end.",
            example = "tn.nn.conv_transpose1d(tn.ones{3, 4}, tn.ones{3, 5, 3}, {stride = 2}).shape",
            shows = "(5, 9)",
        },
        {
            name = "nn.conv_transpose2d",
            params = "x: Array, weight: Array, bias?: Array, stride?: integer|integer[], "
                .. "padding?: integer|integer[], output_padding?: integer|integer[], "
                .. "groups?: integer, dilation?: integer|integer[]",
            options = "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "The transpose of conv2d: each element of x adds a scaled copy of a weight of "
                .. "shape (channels, filters / groups, height, width) to the result, a stride "
                .. "after the last. Padding is cut from both ends of the result, and "
                .. "output_padding lengthens its far end.",
            example = "tn.nn.conv_transpose2d(tn.ones{3, 4, 4}, tn.ones{3, 5, 2, 2}, nil, 2).shape",
            shows = "(5, 8, 8)",
        },
        {
            name = "nn.scaled_dot_product_attention",
            params = "query: Array, key: Array, value: Array, attn_mask?: Array",
            options = "is_causal: boolean|string, scale: number, enable_gqa: boolean, "
                .. "out: Tensor, where: Tensor|table",
            returns = "Tensor",
            text = "softmax(query key' * scale + mask) value, for shapes (..., L, E), (..., "
                .. "S, E) and (..., S, V). The scale is 1 / sqrt(E) by default. A bool mask "
                .. "is true where a query may look, and with is_causal query i sees keys 1 "
                .. 'to i. With is_causal = "end" the last query sees all the keys and each '
                .. "earlier one sees one fewer, as a cache of keys needs. A query that sees "
                .. "nothing gives zeros. With enable_gqa, groups of "
                .. "heads on axis -3 share keys and values.",
            example = "tn.nn.scaled_dot_product_attention({{1}}, {{1}, {1}}, {{2}, {4}}):item()",
            shows = "3",
        },
    },
}
