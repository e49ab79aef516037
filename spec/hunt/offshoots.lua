-- The targets that a walk of the module does not reach: what its functions return, calls that
-- a fused function records or that tn.grad traces, and the modules that need LuaJIT.
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local pack = values.pack

local function pair()
    return tn.tensor({ { 4, 1 }, { 1, 3 } })
end

local function add(targets, name, run, call, traits)
    local target = traits or {}
    target.name, target.run, target.calls = name, run, { call }
    targets[#targets + 1] = target
end

local function add_results(targets)
    add(targets, "Iterator:rows", (pair():rows()), pack(pair(), 1))
    add(targets, "Description:describe", function(...)
        return tostring(tn.describe(...))
    end, pack(pair()))
    local fused = tn.fuse(function(a, b)
        return tn.sum(tn.exp(tn.mul(a, b) + 1), 1)
    end)
    add(
        targets,
        "Fused:fuse",
        fused,
        pack(pair(), pair():astype("int16")),
        { other_names = "mul add exp sum", options = { "out", "where" } }
    )
end

local RECORDED_CALLS = {
    add = { 2 },
    astype = { "int8" },
    clip = { 2, 3 },
    max = { 1 },
    pad = { 1 },
    pow = { 2 },
    roll = { 1, 2 },
    round = {},
    sum = { 2, { keepdims = true } },
    where = { 1, 2 },
}

-- Each is called on a result that has not been computed yet.
local function add_recorded(targets)
    local large = pair():tile({ 33, 33 }):astype("float32")
    for _, name in ipairs(values.sorted_keys(RECORDED_CALLS)) do
        local fused = tn.fuse(function(x, rest)
            return tn[name](tn.is_tensor(x) and tn.copy(x) or x, values.unpack(rest))
        end)
        local function run(x, ...)
            return fused(x, pack(...))
        end
        local options = { "axis", "dtype", "keepdims", "out" }
        local traits = { other_names = "copy fuse is_tensor", options = options }
        local call =
            pack(name == "where" and large:gt(1) or large, runtime.unpack(RECORDED_CALLS[name]))
        add(targets, "Recorded:" .. name, run, call, traits)
    end
end

local function add_gradients(targets)
    local function loss(x, y)
        local product = tn.matmul(x, y)
        return tn.sum(tn.mul(product, tn.sin(product))), tn.sum(x)
    end
    local function slope(x, y)
        return tn.sum((tn.grad(loss)(x, y)))
    end
    local function of_table(p, y)
        return (loss(tn.concat(p), y))
    end
    local function written(x, y)
        local buffer = tn.mul(x, y)
        return tn.sum(tn.mul(buffer, x, buffer))
    end
    local custom = tn.custom_grad(tn.sin, function(gradient, _, x)
        return tn.mul(gradient, tn.cos(x))
    end)
    for _, row in ipairs({
        { "plain", tn.value_and_grad(loss), pair() },
        { "nested", tn.grad(slope), pair() },
        { "table", tn.grad(of_table), { pair(), pair():astype("float32") } },
        { "write", tn.grad(written), pair() },
        { "fused", tn.fuse(tn.grad(tn.fuse(loss))), pair():tile({ 1100, 1 }) },
        {
            "custom",
            tn.grad(function(x, y)
                return (loss(custom(x), y))
            end),
            pair(),
        },
    }) do
        local names = "grad value_and_grad custom_grad fuse matmul mul sin cos sum concat"
        add(targets, "Gradient:" .. row[1], row[2], pack(row[3], pair()), { other_names = names })
    end
end

-- A lack of memory may cut a step short, so its rate is 0, and only the moments change.
local function add_optimizers(targets)
    for _, name in ipairs({ "sgd", "adamw" }) do
        local function run(params, gradients)
            local optimizer = tn.optim[name](params, { lr = 0, weight_decay = 0.5 })
            optimizer:step(gradients)
            return optimizer:state()
        end
        local call = pack({ w = pair() }, { w = pair():astype("float16") })
        local traits = { other_names = "step state optim." .. name }
        add(targets, ("Optimizer(%s):step"):format(name), run, call, traits)
    end
end

-- Without a deleter it can be imported any number of times.
local function lasting_struct(is_legacy)
    local fields = { shape = { 2, 2 }, bytes = "abcd", legacy = is_legacy, no_deleter = true }
    return require("ffi").cast("void *", (peer.make(fields)))
end

-- A spoiler may replace a pointer, but has no other to put there. An array knows its own size.
local function add_ffi(targets)
    local module, ffi = require("moontensor.ffi"), require("ffi")
    local legacy = lasting_struct(true) -- it begins with a plain DLTensor
    local calls = {
        describe = pack(legacy),
        from_dltensor = pack(legacy, "owner"),
        from_legacy = pack(legacy, { copy = true }),
        from_managed = pack(lasting_struct(false), { copy = false }),
        pointer = pack(pair(), "double"),
        span = pack(pair(), "const double"),
        wrap = pack(ffi.new("double[4]"), { dtype = "float64", shape = { 2, 2 } }),
    }
    local options = { "copy", "readonly", "dtype", "shape", "strides", "owner" }
    local words = { "float", "const uint8_t", "void", "int[", "struct absent", "double *", "$" }
    for _, name in ipairs(values.sorted_keys(module)) do
        local traits = { options = options, words = words }
        add(targets, "ffi:" .. name, module[name], calls[name] or pack(pair()), traits)
    end
end

-- Python would run what it is given, so it is never entered: only the checks before that are.
local function add_python(targets)
    local bridge = values.require("moontensor.python.bridge")
    bridge.locked, bridge.start = function() end, function() end
    local module = require("moontensor.python")
    local calls = {
        capsule = pack(pair()),
        eval = pack("x", { x = 1 }),
        kwargs = pack({ x = 1 }),
        start = pack({ executable = "python3" }),
    }
    for _, name in ipairs(values.sorted_keys(module)) do
        local traits = { options = { "copy", "executable", "legacy", "readonly" } }
        add(targets, "python:" .. name, module[name], calls[name] or pack("x"), traits)
    end
end

return function(targets)
    add_results(targets)
    add_recorded(targets)
    add_gradients(targets)
    add_optimizers(targets)
    if runtime.is_luajit then
        add_ffi(targets)
        add_python(targets)
    end
end
