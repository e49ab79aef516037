local tn = require("moontensor")
local nn = tn.nn

---@type table<string, Tensor>
local w

---@param forward fun(x: Tensor): Tensor
---@return fun(path: string, x: Tensor): Tensor
local function network(forward)
    return function(path, x)
        w = w or tn.load(path)
        return tn.scope(forward, x)
    end
end

local function linear(x, name)
    return nn.linear(x, w[name .. ".weight"], w[name .. ".bias"])
end

local function layer_norm(x, name)
    return nn.layer_norm(x, nil, w[name .. ".weight"], w[name .. ".bias"])
end

local function encoder_layer(x, name)
    local function heads(part)
        return linear(x, name .. part):reshape(#x, -1, 12, 32):moveaxis(2, 3)
    end
    local mixed = nn.scaled_dot_product_attention(heads("query"), heads("key"), heads("value"))
    mixed = linear(mixed:moveaxis(2, 3):reshape(x.shape), name .. "mix")
    x = layer_norm(mixed:add_(x), name .. "first")
    local wide = linear(x, name .. "widen")
    return layer_norm(linear(nn.gelu(wide, wide), name .. "narrow"):add_(x), name .. "second")
end

local function minilm(ids)
    local x = nn.embedding(ids, w["words.weight"], { base = 0 })
    x = layer_norm(x:add_(w["places.weight"]:slice(1, 1, ids:len(2))), "norm")
    for layer = 0, 5 do
        x = tn.scope(encoder_layer, x, ("layers.%d."):format(layer))
    end
    return x
end

local function conv_norm(x, conv, norm, stride)
    local weight = w[conv .. ".weight"]
    x = nn.conv2d(x, weight, nil, stride, (weight:len(3) - 1) / 2)
    local mean, variance = w[norm .. ".running_mean"], w[norm .. ".running_var"]
    return nn.batch_norm(x, mean, variance, w[norm .. ".weight"], w[norm .. ".bias"])
end

local function residual_block(x, name, stride)
    local y = conv_norm(x, name .. "conv1", name .. "bn1", stride)
    y = conv_norm(nn.relu(y, y), name .. "conv2", name .. "bn2", 1)
    if stride > 1 then
        x = conv_norm(x, name .. "downsample.0", name .. "downsample.1", stride)
    end
    return nn.relu(y:add_(x), y)
end

local function resnet(x)
    x = conv_norm(x, "conv1", "bn1", 2)
    x = nn.max_pool2d(nn.relu(x, x), 3, 2, 1)
    for layer = 1, 4 do
        x = tn.scope(residual_block, x, ("layer%d.0."):format(layer), layer == 1 and 1 or 2)
        x = tn.scope(residual_block, x, ("layer%d.1."):format(layer), 1)
    end
    return linear(x:mean({ 3, 4 }), "fc")
end

local function convolution(stride)
    return function(x, weight, bias)
        local padding, groups = (weight:len(3) - 1) / 2, x:len(2) / weight:len(2)
        return nn.conv2d(x, weight, bias, stride, padding, 1, groups)
    end
end

return {
    minilm = network(minilm),
    resnet = network(resnet),
    linear = nn.linear,
    conv2d_stride_1 = convolution(1),
    conv2d_stride_2 = convolution(2),
}
