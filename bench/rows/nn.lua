local nn = require("moontensor").nn

local function convolution(stride)
    return function(x, w)
        return nn.conv2d(x, w, nil, stride, (w:len(3) - 1) / 2, 1, x:len(2) / w:len(2))
    end
end

local function recurrent(layer)
    return function(x, wi, wh, bi, bh)
        local weights = { weight_ih_l0 = wi, weight_hh_l0 = wh, bias_ih_l0 = bi, bias_hh_l0 = bh }
        return (layer(x, weights))
    end
end

local function resizing(size, options)
    return function(x)
        return nn.interpolate(x:permute_dims({ 3, 1, 2 }):expand_dims(1), size, options)
    end
end

return {
    lstm = recurrent(nn.lstm),
    gru = recurrent(nn.gru),
    bilinear_224 = resizing(224, { mode = "bilinear" }),
    bilinear_224_antialiased = resizing(224, { mode = "bilinear", antialias = true }),
    bicubic_224_antialiased = resizing(224, { mode = "bicubic", antialias = true }),
    bilinear_1080_antialiased = resizing({ 1080, 1440 }, { mode = "bilinear", antialias = true }),
    conv2d_stride_1 = convolution(1),
    conv2d_stride_2 = convolution(2),
    softmax = nn.softmax,
    softmax_channels = function(x)
        return nn.softmax(x, 2)
    end,
    layer_norm = nn.layer_norm,
    batch_norm = function(x, m)
        return nn.batch_norm(x, m, m * m)
    end,
    silu = nn.silu,
    gelu = nn.gelu,
    max_pool = function(x)
        return nn.max_pool2d(x, 3, 2, 1)
    end,
    avg_pool = function(x)
        return nn.avg_pool2d(x, 2)
    end,
    bilinear = function(x)
        return nn.interpolate(x, { scale_factor = 2, mode = "bilinear" })
    end,
    attention = nn.scaled_dot_product_attention,
}
