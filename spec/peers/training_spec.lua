-- tn.optim against PyTorch and SciPy. training.py has their side.
local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local scratch = require("spec.support.scratch")

local nn, optim = tn.nn, tn.optim

local function linear(x, p, name)
    return nn.linear(x, p[name .. "weight"], p[name .. "bias"])
end

local MODELS = {}

function MODELS.mlp(p, x)
    return linear(tn.tanh(linear(nn.relu(linear(x, p, "0.")), p, "2.")), p, "4.")
end

function MODELS.convolutional(p, x)
    x = nn.max_pool2d(nn.relu(nn.conv2d(x, p["0.weight"], p["0.bias"], { padding = 1 })), 2)
    x = nn.conv2d(x, p["3.weight"], { stride = 2 })
    x = nn.batch_norm(x, nil, nil, p["4.weight"], p["4.bias"], { training = true })
    return linear(nn.silu(x):reshape(#x, -1), p, "7.")
end

function MODELS.transformer(p, ids)
    local function norm(x, name)
        return nn.layer_norm(x, 16, p[name .. "weight"], p[name .. "bias"])
    end
    local x = nn.embedding(ids, p.tokens, { base = 0 })
    local projected = linear(norm(x, "block.norm1."), p, "block.self_attn.in_proj_")
    local q, k, v = projected:reshape(#x, 6, 3, 2, 8):permute_dims({ 3, 1, 4, 2, 5 }):unstack()
    local heads = nn.scaled_dot_product_attention(q, k, v, { is_causal = true })
    heads = heads:permute_dims({ 1, 3, 2, 4 }):reshape(x.shape)
    x = x + linear(heads, p, "block.self_attn.out_proj.")
    x = x
        + linear(nn.gelu(linear(norm(x, "block.norm2."), p, "block.linear1.")), p, "block.linear2.")
    return nn.linear(x:mean(2), p.head)
end

local function optimizers(eps)
    local amsgrad = { lr = 3e-3, betas = { 0.7, 0.8 }, eps = 1e-3, weight_decay = 0.1 }
    amsgrad.amsgrad, amsgrad.maximize = true, true
    return {
        sgd = { optim.sgd, {} },
        damped = { optim.sgd, { lr = 0.02, momentum = 0.9, dampening = 0.3, maximize = true } },
        nesterov = {
            optim.sgd,
            { lr = 0.02, momentum = 0.8, weight_decay = 0.1, nesterov = true },
        },
        adam = { optim.adam, { eps = eps } },
        amsgrad = { optim.adam, amsgrad },
        adamw = { optim.adamw, { eps = eps } },
        scheduled = { optim.adamw, { lr = 0.01, eps = 1e-3, weight_decay = 0.3 } },
    }
end

local folder

local function load(...)
    return (tn.load(("%s/%s.npz"):format(folder, table.concat({ ... }, "-"))))
end

local function through_file(tensors)
    tn.save(folder .. "/paused.safetensors", tensors)
    return (tn.load(folder .. "/paused.safetensors"))
end

local function trained(model, dtype, name, pause)
    local kind = optimizers(dtype == "float32" and 1e-5 or nil)[name]
    local function begin(params, state)
        params.head, kind[2].state = params.tokens, state
        return params, kind[1](params, kind[2])
    end
    local data, params, optimizer = load(model, dtype, "data"), begin(load(model, dtype, "start"))
    local gradient = tn.grad(function(p, x, y)
        return nn.cross_entropy(MODELS[model](p, x), y, { base = 0 })
    end)
    for step = 1, #data.inputs do
        local gradients = gradient(params, data.inputs[step], data.targets[step])
        if name == "scheduled" then
            optim.clip_norm_(gradients, 0.8)
            optimizer.lr = optimizer.lr * 0.9
        end
        optimizer:step(gradients)
        if step == pause then
            params, optimizer = begin(through_file(params), through_file(optimizer:state()))
        end
    end
    return params
end

local CURVES = {
    decay = function(t, p)
        return p[1] * tn.exp(-p[2] * t) + p[3]
    end,
    peak = function(t, p)
        return p[1] * tn.exp(-((t - p[2]) / p[3]) ^ 2)
    end,
    growth = function(t, p)
        return p[1] * nn.sigmoid(p[2] * (t - p[3]))
    end,
}

describe("tn.optim", function()
    setup(function()
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
        folder = scratch.make()
        local command = "%s -B spec/peers/training.py %s"
        local text, status = child.shell(command:format(child.quote(python), child.quote(folder)))
        assert(status == 0, text)
    end)

    teardown(function()
        scratch.remove(folder)
    end)

    for model in pairs(MODELS) do
        for name in pairs(optimizers()) do
            it(("takes PyTorch's twenty steps: %s, %s"):format(model, name), function()
                -- PyTorch's clipping adds 1e-6 to the norm.
                local fine = name == "scheduled" and 1e-7 or 1e-9
                for dtype, tolerance in pairs({ float32 = 1e-5, float64 = fine }) do
                    local params = trained(model, dtype, name)
                    for key, wanted in pairs(load(model, dtype, name)) do
                        expect.same(params[key], wanted, tolerance)
                    end
                end
            end)

            it(("resumes with the same bits: %s, %s"):format(model, name), function()
                assert.same(trained(model, "float32", name), trained(model, "float32", name, 7))
            end)
        end
    end

    it("finds SciPy's least of Rosenbrock's function, with about as many calls", function()
        for _, size in ipairs({ 2, 30 }) do
            local theirs, calls = load("rosenbrock" .. size), 0
            local best, _, outcome = optim.minimize(function(x)
                local a, b = x:slice(1, 1, -2), x:slice(1, 2, -1)
                calls = calls + 1
                return (100 * (b - a ^ 2) ^ 2 + (1 - a) ^ 2):sum()
            end, theirs.start, { tolerance = 1e-7 })
            expect.same(best, theirs.best, 1e-6)
            assert(outcome.converged and calls < 1.3 * theirs.calls:item(), calls)
        end
    end)

    for name, curve in pairs(CURVES) do
        it("fits a curve as SciPy does: " .. name, function()
            local theirs = load(name)
            for dtype, tolerance in pairs({ float32 = 1e-3, float64 = 1e-6 }) do
                local t, y = theirs.t:astype(dtype), theirs.y:astype(dtype)
                for _, start in ipairs({ theirs.start:astype(dtype), theirs.start:totable() }) do
                    local best, _, outcome = optim.minimize(function(p)
                        return ((curve(t, p) - y) ^ 2):sum()
                    end, start)
                    expect.values(tn.divide(best, theirs.best), { 1, 1, 1 }, tolerance)
                    assert.is_true(outcome.converged)
                end
            end
        end)
    end
end)
