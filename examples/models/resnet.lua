-- ResNet-18, written with tn.nn, for the weights of timm/resnet18.a1_in1k.
local tn = require("moontensor")
local weights = require("weights")

local nn = tn.nn

local SHORT_SIDE, CROP = 235, 224
local MEAN = tn.tensor({ 0.485, 0.456, 0.406 }, "float32"):reshape(3, 1, 1)
local DEVIATION = tn.tensor({ 0.229, 0.224, 0.225 }, "float32"):reshape(3, 1, 1)

-- A batch norm only scales and shifts each channel, so the convolution before it can do both.
local function convolution(w, name, norm, stride)
    local scale = w[norm .. ".weight"] * tn.rsqrt(w[norm .. ".running_var"] + 1e-5)
    local weight = w[name .. ".weight"] * scale:reshape(-1, 1, 1, 1)
    local bias = w[norm .. ".bias"] - w[norm .. ".running_mean"] * scale
    local padding = (weight.shape[4] - 1) / 2
    return function(x)
        return nn.conv2d(x, weight, bias, stride, padding)
    end
end

local function relu_(x)
    return nn.relu(x, x)
end

local function residual_block(w, name, stride)
    local first = convolution(w, name .. ".conv1", name .. ".bn1", stride)
    local second = convolution(w, name .. ".conv2", name .. ".bn2", 1)
    local shortcut = stride > 1
        and convolution(w, name .. ".downsample.0", name .. ".downsample.1", stride)
    return function(x)
        return relu_(second(relu_(first(x))):add_(shortcut and shortcut(x) or x))
    end
end

-- The range of CROP positions in the middle. Like timm, it rounds a half to the even side.
local function middle(length)
    local margin = tn.round((length - CROP) / 2)
    return { margin + 1, margin + CROP }
end

local resnet = {}

---Resizes, crops and normalises a picture, as in the model's evaluation.
---@param picture Tensor (height, width, 3), uint8 or uint16
---@return Tensor image (3, 224, 224), float32
function resnet.prepare(picture)
    if picture.dtype == "uint16" then
        picture = (picture / 257):round():astype("uint8")
    end
    local short = math.min(picture.shape[1], picture.shape[2])
    local height = math.floor(SHORT_SIDE * picture.shape[1] / short)
    local width = math.floor(SHORT_SIDE * picture.shape[2] / short)
    local batch = picture:moveaxis(3, 1):expand_dims(1)
    batch = nn.interpolate(batch, { height, width }, { mode = "bicubic", antialias = true })
    local image = batch[{ 1, {}, middle(height), middle(width) }]:astype("float32")
    return image:div_(255):sub_(MEAN):div_(DEVIATION)
end

---@param folder string
---@return fun(images: Tensor): Tensor network from (batch, 3, height, width) to logits
function resnet.load(folder)
    local w = tn.load(weights.path(folder, "model.safetensors"), { mmap = true })
    assert(w["layer4.1.conv2.weight"], folder .. " does not hold ResNet-18")
    local stem, blocks = convolution(w, "conv1", "bn1", 2), {}
    for stage = 1, 4 do
        blocks[#blocks + 1] = residual_block(w, "layer" .. stage .. ".0", stage == 1 and 1 or 2)
        blocks[#blocks + 1] = residual_block(w, "layer" .. stage .. ".1", 1)
    end
    return function(images)
        local x = relu_(nn.max_pool2d(stem(images), 3, 2, 1))
        for _, block in ipairs(blocks) do
            x = tn.scope(block, x)
        end
        return nn.linear(x:mean({ 3, 4 }), w["fc.weight"], w["fc.bias"])
    end
end

return resnet
