-- Good calls that the reference's examples leave out: metamethods, and operands that are large or
-- mixed enough to need scratch space.
local tn = require("moontensor")
local values = require("spec.hunt.values")

local function offer(target, ...)
    target.calls[#target.calls + 1] = values.pack(...)
end

local function subscripts(targets, x)
    local mask, rows = x:gt(0.5), tn.tensor({ 3, 1, 2 }, "int32")
    local keys = { 2, "T", "shape", mask, rows, { rows, rows }, { { 2, 5, step = 2 }, tn.newaxis } }
    for _, key in ipairs(keys) do
        offer(targets["Tensor:__index"], x, key)
        if type(key) ~= "string" then
            offer(targets["Tensor:__newindex"], x, key, tn.tensor(2, "int8"))
        end
    end
    offer(targets["Tensor:__newindex"], x, { {}, { step = -1 } }, x)
    offer(targets["Tensor:__newindex"], tn.zeros({ 2, 2 }), 1, { 1, 2 })
    offer(targets["Tensor:__tostring"], x)
    offer(targets["Shape:__tostring"], x.shape)
    offer(targets["Shape:__eq"], x.shape, x.shape)
end

local function arithmetic(x, counts)
    x:add(counts, x:astype("float16"))
    x:copy():mul_(counts, { where = x:gt(0.5) })
    tn.where(x:gt(0.5), x, counts)
    x:sum(1, { dtype = "float32" })
    counts:var(2)
    counts:argmax(1)
    counts:cumulative_sum(1)
    x:astype("bfloat16"):matmul(counts)
    counts:matmul(counts)
    x:reshape(4, 3, 12):matmul(x)
    tn.einsum("ij,jk,kl->il", x, x, counts)
    tn.map(counts[1], function(value)
        return value + 1
    end)
end

local function arrangement(x, counts)
    x:sort(1)
    counts:argsort(1)
    x:topk(3, 1)
    counts:unique_all()
    x:quantile({ 0.25, 0.5 }, 1)
    x:histogram(5)
    tn.concat({ x, counts, { counts[1]:totable() } })
    tn.stack({ x, counts }, 3)
    x:take(counts[1] + 1, 2)
    x:copy():index_add_(counts[1] + 1, x, 1)
    x:pad(2, "reflect")
    counts:repeat_interleave(counts[1], 1)
    counts:nonzero()
    counts:totable()
end

local function algebra(x)
    local positive = x:matmul(x.T) + tn.eye(12)
    for _, name in ipairs({ "cholesky", "inv", "det", "eig", "eigh", "qr", "svd", "pinv" }) do
        pcall(tn.linalg[name], positive) -- eig needs LAPACK, which may be absent
    end
    tn.linalg.solve(positive, x)
    tn.fft.fft(x, 1, { n = 67 })
    tn.fft.irfftn(tn.fft.rfftn(x))
end

local function layers(x)
    local image = x:astype("float32"):reshape(1, 4, 6, 6)
    tn.nn.conv2d(image, image:reshape(4, 4, 3, 3), x[1]:slice(1, 1, 4), { padding = 1 })
    tn.nn.conv1d(image[1], image:reshape(24, 6, 1))
    tn.nn.conv_transpose2d(image.mT, image:reshape(4, 4, 3, 3), { stride = 2 })
    tn.nn.conv2d(tn.ones({ 16, 10, 10 }, "float32"), tn.ones({ 16, 16, 3, 3 }, "float32"))
    tn.nn.max_pool2d(image, 3, 1, 1)
    tn.nn.interpolate(image, { 9, 4 }, { mode = "bilinear" })
    tn.nn.scaled_dot_product_attention(image, image, image, { is_causal = true })
    tn.nn.softmax(image, 2, { out = image:copy().mT })
    tn.nn.interpolate(image:astype("uint8"), 5, { mode = "bicubic", antialias = true })
    tn.nn.adaptive_avg_pool2d(image, 4)
    local each = x[1]:slice(1, 1, 4)
    tn.nn.batch_norm(tn.nn.group_norm(image, 2, each), each, each)
    tn.nn.rotary_embedding(tn.nn.softplus(image), { 0, 1, 2, 3, 4, 5 })
    local weight = image:reshape(24, 6)
    tn.nn.lstm(image[1], { weight_ih_l0 = weight, weight_hh_l0 = weight })
    image:with_layout("NCHW"):to_layout("NC4HW4")
end

local function ownership(x)
    tn.from_dlpack(x)
    x:to_dlpack({ copy = true, legacy = true })
    x:reshape(2, 2, 2, 2, 3, 3):flip()
    tn.exclusive(x):borrow(function(view)
        return view:sum(1)
    end)
    tn.scope(function(operand)
        return { (operand + 1) * 2 }
    end, x)
end

local function files(x, counts)
    local contents = { npy = x.T, npz = { x = x, n = counts }, safetensors = { x = x } }
    for _, name in ipairs(values.sorted_keys(contents)) do
        local value = contents[name]
        tn.decode(tn.encode(value, name), name)
        tn.save("loaded." .. name, value)
        tn.load("loaded." .. name)
        tn.load("loaded." .. name, { mmap = true })
    end
    tn.mmap("loaded.npy")
    tn.save_csv("loaded.csv", counts)
    tn.load_csv("loaded.csv")
    local text = 't,k\nUTC,\n***,"a ""b"""\n' .. ("bcdefg"):gsub(".", "2024-02-29,%0\n")
    tn.decode(text, "csv", { header = 2, dates = true, categories = true, na = { "***", -9 } })
end

return function(targets)
    local rng = tn.random.new(5)
    local x, counts = rng:uniform({ 12, 12 }), rng:integers(0, 4, { 12, 12 }, "int16")
    subscripts(targets, x)
    arithmetic(x, counts)
    arrangement(x, counts)
    algebra(x)
    layers(x)
    ownership(x)
    files(x, counts)
    rng:choice(12, { 5 }, { replace = false, weights = x[1] })
    rng:permutation(x, 2)
end
