-- Trains a small convolutional network to tell ten kinds of clothing apart, on Fashion-MNIST.
--
--     luajit fashion.lua FOLDER [STEPS [PAUSE]]
--     mpiexec -n 2 luajit fashion.lua FOLDER
--
-- It keeps a checkpoint and a plot of the loss in FOLDER, and goes on from that checkpoint if it is
-- run again. With PAUSE it stops after that step. The data comes from Debian's package
-- dataset-fashion-mnist, or from the folder in $FASHION_MNIST.
local tn = require("moontensor")
local nn = tn.nn

local DATA = os.getenv("FASHION_MNIST") or "/usr/share/datasets/fashion-mnist"
local BATCH, RATE, SAVE_EVERY = 64, 4e-3, 250

local folder, steps = arg[1], tonumber(arg[2] or 3000)
local pause = tonumber(arg[3] or steps)
if not (folder and steps and pause and steps >= 1 and steps % 1 == 0 and pause % 1 == 0) then
    io.stderr:write("usage: fashion.lua FOLDER [STEPS [PAUSE]]\n")
    os.exit(2)
end
local checkpoint_path, plot_path = folder .. "/fashion.safetensors", folder .. "/loss.svg"

-- Launchers tell each process its rank. A process on its own needs no MPI.
local mpi = (os.getenv("PMI_RANK") or os.getenv("PMIX_RANK")) and require("moontensor.mpi")
local rank, ranks = 0, 1

---An IDX file has four bytes, a big-endian length for each axis, and then the elements.
---@param name string
---@return Tensor
local function read_idx(name)
    local path = ("%s/%s-ubyte.gz"):format(DATA, name)
    local pipe = assert(io.popen("gzip -dc < '" .. path:gsub("'", [['\'']]) .. "'"))
    local bytes = pipe:read("*a")
    pipe:close()
    assert(
        bytes:find("^%z%z\8[\1-\4]"),
        "cannot read " .. path .. "; install dataset-fashion-mnist"
    )
    local all, ndim = tn.frombytes(bytes), bytes:byte(4)
    local shape = all:slice(1, 5, 4 + 4 * ndim):reshape(ndim, 4):matmul({ 2 ^ 24, 2 ^ 16, 256, 1 })
    return all:slice(1, 5 + 4 * ndim, -1):reshape(shape:totable())
end

---@return table<string, Tensor>
local function new_params()
    local rng, params = tn.random.new(1), {}
    local function layer(name, shape)
        local weight = rng:normal(shape, "float32")
        params[name .. ".weight"] = weight * (#weight / weight.size) ^ 0.5
        params[name .. ".bias"] = tn.zeros(#weight, "float32")
    end
    layer("conv1", { 16, 1, 3, 3 })
    layer("conv2", { 32, 16, 3, 3 })
    layer("hidden", { 128, 32 * 7 * 7 })
    layer("classes", { 10, 128 })
    return params
end

---@param p table<string, Tensor>
---@param images Tensor uint8, of shape (batch, 28, 28)
---@return Tensor logits
local function forward(p, images)
    local x = (images:astype("float32"):expand_dims(2) - 73) / 90
    for _, name in ipairs({ "conv1", "conv2" }) do
        x = nn.conv2d(x, p[name .. ".weight"], p[name .. ".bias"], { padding = 1 })
        x = nn.relu(nn.max_pool2d(x, 2))
    end
    x = nn.relu(nn.linear(x:reshape(#x, -1), p["hidden.weight"], p["hidden.bias"]))
    return nn.linear(x, p["classes.weight"], p["classes.bias"])
end

-- This rank's part of the batch's mean loss. The parts add up, and so do their gradients.
local loss_and_gradients = tn.value_and_grad(function(p, images, labels)
    return nn.cross_entropy(forward(p, images), labels, { base = 0, reduction = "sum" }) / BATCH
end)

---@param x Tensor
---@return Tensor rows that fall to this rank
local function own_part(x)
    return x:slice(1, rank + 1, -1, ranks)
end

---@param x Tensor|table
---@return any x summed over the ranks, in place
local function summed(x)
    return mpi and mpi.allreduce_(x) or x
end

---@return table<string, Tensor> checkpoint
local function snapshot(params, optimizer, losses)
    local checkpoint = optimizer:state()
    for name, tensor in pairs(params) do
        checkpoint[name] = tensor
    end
    checkpoint.losses = losses
    return checkpoint
end

---The first rank's checkpoint, or else the state before the first step.
---@param params table<string, Tensor>
---@return table<string, Tensor>
local function last_checkpoint(params)
    local file = rank == 0 and io.open(checkpoint_path)
    local checkpoint = file and file:close() and tn.load(checkpoint_path)
        or snapshot(params, tn.optim.adam(params), tn.zeros(steps))
    if #checkpoint.losses ~= steps then
        error(("%s is from a run of %d steps"):format(checkpoint_path, #checkpoint.losses), 0)
    end
    return mpi and mpi.broadcast_(checkpoint) or checkpoint
end

---@param losses Tensor of the steps so far
local function plot(losses)
    local means = losses:sliding_window(math.ceil(#losses / 50)):mean(-1)
    local options = { title = "Fashion-MNIST", xlabel = "step", ylabel = "loss, as a running mean" }
    options.file = plot_path
    tn.plot.line(tn.range(#losses - #means + 1, #losses), means, options)
end

---@param step integer
---@param losses Tensor
local function show_progress(step, losses)
    local recent = losses:slice(1, math.max(1, step - 49), step):mean()
    io.stderr:write(("\rstep %d of %d, loss %.3f "):format(step, steps, recent))
end

---@param params table<string, Tensor>
local function train(params)
    local images, labels = read_idx("train-images-idx3"), read_idx("train-labels-idx1")
    local checkpoint = last_checkpoint(params)
    for name, tensor in pairs(params) do
        tensor:copy_(checkpoint[name])
    end
    local optimizer, losses = tn.optim.adam(params, { state = checkpoint }), checkpoint.losses
    local per_epoch, last, order = math.floor(#images / BATCH), math.min(pause, steps), nil
    for step = checkpoint.step:item() + 1, last do
        -- The step alone decides the batch and the rate, so a resumed run repeats an unbroken one.
        local epoch, place = math.floor((step - 1) / per_epoch), (step - 1) % per_epoch
        if place == 0 or not order then
            order = tn.random.new(2, { stream = epoch }):permutation(#images)
        end
        optimizer.lr = RATE * math.min(step / 50, 1 - (step - 1) / steps)
        tn.scope(function()
            local batch = own_part(order:slice(1, place * BATCH + 1, (place + 1) * BATCH))
            local loss, gradients = loss_and_gradients(params, images[batch], labels[batch])
            local total = summed({ loss = tn.tensor({ loss }), gradients = gradients })
            optimizer:step(total.gradients)
            losses[step] = total.loss[1]
        end)
        if rank == 0 and (step % 10 == 0 or step == last) then
            show_progress(step, losses)
        end
        if rank == 0 and (step % SAVE_EVERY == 0 or step == last) then
            tn.save(checkpoint_path, snapshot(params, optimizer, losses))
            plot(losses:slice(1, 1, step))
        end
    end
end

---@param params table<string, Tensor>
---@return number share of the test set that it gets right
local function accuracy(params)
    local images, labels = read_idx("t10k-images-idx3"), read_idx("t10k-labels-idx1")
    local right = tn.zeros(1)
    for first = 1, #images, BATCH do
        local batch = own_part(tn.range(first, math.min(first + BATCH - 1, #images), "int64"))
        if #batch > 0 then
            right:add_(
                forward(params, images[batch]):argmax(2, { base = 0 }):eq(labels[batch]):sum()
            )
        end
    end
    return summed(right)[1] / #images
end

local function main()
    if mpi then
        rank, ranks = mpi.rank(), mpi.size()
    end
    local params = new_params()
    train(params)
    local share = accuracy(params)
    if rank == 0 then
        io.stderr:write("\n")
        print(("%.2f%% right on the test set; the loss is in %s"):format(share * 100, plot_path))
    end
end

if mpi then
    mpi.run(main)
else
    main()
end
