local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")

local nn = tn.nn

local function numbers(text)
    local list = {}
    for word in text:gmatch("[^ ,]+") do
        list[#list + 1] = assert(tonumber(word), text)
    end
    return list
end

local function made_by_pytorch(model)
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
    local text, status =
        child.shell(child.quote(python) .. " -W ignore spec/peers/models.py " .. model)
    assert(status == 0, text)
    local tensors = {}
    for name, shape, values in text:gmatch("(%S+) (%S+) ([^\n]+)") do
        tensors[name] = tn.tensor(numbers(values), "float32"):reshape(numbers(shape))
    end
    return tensors
end

local function expect_output(actual, wanted)
    expect.tensor(actual, "float32", wanted.shape)
    local worst = (actual - wanted):abs():max()
    assert(worst < 1e-4, "the outputs differ by " .. worst)
end

describe("a model with PyTorch's weights", function()
    it("gives the outputs of a convolutional network", function()
        local w = made_by_pytorch("convolutional")
        local x = nn.conv2d(w.input, w["0.weight"], w["0.bias"], { stride = 2, padding = 2 })
        x = nn.batch_norm(x, w["1.running_mean"], w["1.running_var"], w["1.weight"], w["1.bias"])
        x = nn.max_pool2d(nn.relu(x), 3, 2, 1)
        x = nn.conv2d(x, w["4.weight"], { padding = 2, dilation = 2, groups = 16 })
        x = nn.interpolate(nn.silu(x), { scale_factor = 2, mode = "bilinear" })
        x = nn.sigmoid(nn.conv2d(x, w["7.weight"], w["7.bias"], { groups = 2 }))
        x = nn.linear(nn.avg_pool2d(x, 4):reshape(#x, -1), w["11.weight"], w["11.bias"])
        expect_output(nn.log_softmax(x), w.output)
    end)

    it("gives the outputs of a transformer block", function()
        local w = made_by_pytorch("transformer")
        local function linear(x, name)
            return nn.linear(x, w["block." .. name .. "weight"], w["block." .. name .. "bias"])
        end
        local function norm(x, name)
            return nn.layer_norm(
                x,
                32,
                w["block." .. name .. "weight"],
                w["block." .. name .. "bias"]
            )
        end
        local x = nn.embedding(w.input, w["tokens.weight"], { base = 0 })
        local projected = linear(norm(x, "norm1."), "self_attn.in_proj_")
        local q, k, v = projected:reshape(2, 21, 3, 4, 8):permute_dims({ 3, 1, 4, 2, 5 }):unstack()
        local heads = nn.scaled_dot_product_attention(q, k, v, { is_causal = true })
        x = x + linear(heads:permute_dims({ 1, 3, 2, 4 }):reshape(x.shape), "self_attn.out_proj.")
        x = x + linear(nn.gelu(linear(norm(x, "norm2."), "linear1.")), "linear2.")
        expect_output(nn.rms_norm(x, 32, w["norm.weight"]), w.output)
    end)
end)
