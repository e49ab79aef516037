local tn = require("moontensor")
local make_heap = require("harness.heap")
local nn = tn.nn

---Irregular numbers that Python can make too.
local function noise(shape, scale)
    local size = tn.tensor(shape):prod()
    local places = tn.arange(0, size, "float64") + size
    return (tn.sin(places * places) * (scale or 1)):astype("float32"):reshape(shape)
end

local function weights(outputs, inputs, side)
    local scale = (inputs * (side or 1) ^ 2) ^ -0.5
    return { noise({ outputs, inputs, side, side }, scale), noise({ outputs }, scale) }
end

local function linear(x, layer)
    return nn.linear(x, layer[1], layer[2])
end

local function classes(count)
    return tn.arange(0, count, "int64") % 10 + 1
end

-- Each gives the loss, and its arguments.
local models = {}

function models.mlp()
    local function loss(p, x, y)
        return nn.cross_entropy(linear(nn.relu(linear(nn.relu(linear(x, p[1])), p[2])), p[3]), y)
    end
    local p = { weights(256, 784), weights(128, 256), weights(10, 128) }
    return loss, p, noise({ 64, 784 }), classes(64)
end

function models.convolutional()
    local function loss(p, x, y)
        for k = 1, 2 do
            x = nn.max_pool2d(nn.relu(nn.conv2d(x, p[k][1], p[k][2], 1, 1)), 2)
        end
        return nn.cross_entropy(linear(nn.relu(linear(x:reshape(#x, -1), p[3])), p[4]), y)
    end
    local p = { weights(32, 1, 3), weights(64, 32, 3), weights(128, 3136), weights(10, 128) }
    return loss, p, noise({ 64, 1, 28, 28 }), classes(64)
end

function models.transformer()
    local function loss(p, x, y)
        local parts = linear(nn.layer_norm(x, nil, p[5][1], p[5][2]), p[1])
        parts = parts:reshape(8, 128, 3, 4, 64):permute_dims({ 3, 1, 4, 2, 5 })
        local heads =
            nn.scaled_dot_product_attention(parts[1], parts[2], parts[3], { is_causal = true })
        x = x + linear(heads:moveaxis(2, 3):reshape(x.shape), p[2])
        local wide = linear(nn.layer_norm(x, nil, p[6][1], p[6][2]), p[3])
        return nn.mse_loss(x + linear(nn.gelu(wide), p[4]), y)
    end
    local p = { weights(768, 256), weights(256, 256), weights(1024, 256), weights(256, 1024) }
    for k = 5, 6 do
        p[k] = { tn.ones({ 256 }, "float32"), tn.zeros({ 256 }, "float32") }
    end
    local x = noise({ 8, 128, 256 })
    return loss, p, x, x:flip(1):copy()
end

---@return fun(): number, Tensor step which gives the loss and the first weight's gradient
local function trainer(model)
    local loss, p, x, y = tn.scope(model)
    local differentiate, optimizer = tn.value_and_grad(loss), tn.optim.adam(p, { lr = 1e-5 })
    local function step()
        local value, gradients = differentiate(p, x, y)
        optimizer:step(gradients)
        return value, gradients[1][1]
    end
    return function()
        return tn.scope(step)
    end
end

---The peak of the resident size since it was last asked for, in MB; nil unless this is Linux.
local function peak_megabytes()
    local status = io.open("/proc/self/status")
    if not status then
        return nil
    end
    local kibibytes = status:read("*a"):match("VmHWM:%s*(%d+) kB")
    status:close()
    local restart = assert(io.open("/proc/self/clear_refs", "w"))
    restart:write("5")
    restart:close()
    return tonumber(kibibytes) * 1024 / 1e6
end

---Gives the resident size before the first step, and its peak in each stretch of so many steps.
local function memory_of(model, live_megabytes, ...)
    local step, heap = trainer(model), make_heap(live_megabytes)
    peak_megabytes()
    local peaks = { peak_megabytes() }
    for k, count in ipairs({ ... }) do
        for _ = 1, count do
            tn.scope(function()
                step()
            end)
        end
        peaks[k + 1] = peak_megabytes()
    end
    return peaks[1], peaks[2], peaks[3], heap
end

local rows = {}

for name, model in pairs(models) do
    local step, gradient, value
    rows[name] = function()
        step = step or trainer(model)
        if gradient then
            gradient:free() -- as PyTorch's zero_grad does
        end
        value, gradient = step()
        return value, gradient
    end
    rows[name .. "_memory"] = function(...)
        return memory_of(model, ...)
    end
end

return rows
