-- An operation from every family that can run for long, for the specs and the benchmark. Each entry
-- is a name and a function that prepares inputs of about `n` elements and returns the work.
local tn = require("moontensor")

local function noise(shape, dtype)
    return tn.random.new(1):uniform(shape, dtype or "float32")
end

local function square(n, dtype)
    local side = math.floor(math.sqrt(n))
    return noise({ side, side }, dtype)
end

local function positions(n)
    return tn.random.new(2):integers(1, n, n)
end

local function picture(n)
    local plane = square(n / 8)
    return plane:broadcast_to({ 1, 8, #plane, #plane }):copy()
end

local function definite(n)
    local x = square(n / 4, "float64")
    return (x + x.T):add_(tn.eye(#x) * #x)
end

-- Work that passes one prepared input to the source's `x`.
local operations = {}
local function add(prepare, ...)
    for _, source in ipairs({ ... }) do
        local chunk = assert((loadstring or load)("local tn, x, n = ... return " .. source))
        operations[#operations + 1] = {
            name = source,
            prepare = function(n)
                local x = prepare(n)
                return function()
                    return chunk(tn, x, n)
                end
            end,
        }
    end
end

add(tonumber, "tn.full(n, 3)", "tn.arange(n)", "tn.random.new(1):normal(n)")
add(tonumber, "tn.random.new(1):permutation(n)", "tn.random.new(1):poisson(n, { lam = 99 })")
add(noise, "x + x", "x ^ x", "x:astype('complex128'):tan()", "x:astype('float16')")
add(noise, "tn.fuse(function(a) return (a * a + 1):exp() end)(x)", "x:map(math.abs)")
add(noise, "x:sum()", "x:var()", "x:argmax()", "x:cumulative_sum()", "tn.allclose(x, x)")
add(noise, "x:sort()", "x:argsort()", "x:topk(n / 2)", "x:median()", "x:unique_counts()")
add(noise, "tn.searchsorted(x, x)", "x:histogram(100)", "tn.convolve(x, x[{ { 1, 200 } }])")
add(noise, "x[x:gt(0.5)]", "x:nonzero()", "tn.concat({ x, x })", "x:repeat_interleave(2)")
add(
    noise,
    "tn.fft.fft(x)",
    "tn.fft.rfft(x[{ { 2 } }])",
    "tn.random.new(1):choice(n, n, { weights = x })"
)
add(function(n)
    return tn.ones({ 2, n }, "float32")
end, "x[1] == x[2]")
add(noise, "x:sliding_window(50):max(-1)", "x:nanmedian()", "x:cumulative_max()", "x:polyfit(x, 3)")
add(positions, "x:unravel_index({ n, 7 })", "tn.lexsort({ x, x })")
add(positions, "x:take(x)", "x:index_add_(x:copy(), 0)", "x:bincount()")
add(square, "x.T:copy()", "x:sum(1)", "x:sort(1)", "tn.fft.fftn(x)", "x:totable()")
add(square, "x:matmul(x)", "x:astype('int32'):matmul(x:astype('int32'))")
add(square, "tn.nn.softmax(x)", "tn.nn.layer_norm(x)")
add(square, "tn.nn.scaled_dot_product_attention(x, x, x)")
-- Lua builds the resulting string in one step, which nothing can poll, so these make shorter ones.
add(square, "tn.encode({ x = x[{ { step = 4 } }] }, 'npz', { compress = true })")
add(square, "tn.encode(x[{ { step = 16 } }], 'csv')")
add(picture, "tn.nn.conv2d(x, tn.ones({ 8, 8, 3, 3 }, 'float32'))", "tn.nn.max_pool2d(x, 3, 1)")
add(picture, "tn.nn.conv_transpose2d(x, tn.ones({ 8, 2, 3, 3 }, 'float32'), { stride = 2 })")
add(picture, "tn.nn.interpolate(x, { scale_factor = 2, mode = 'bilinear' })")
add(picture, "tn.nn.group_norm(x, 8)", "tn.nn.rotary_embedding(x:reshape(4, -1, 2), 0)")
add(function(n)
    return (picture(n) * 255):astype("uint8")
end, "tn.nn.interpolate(x, { scale_factor = 2, mode = 'bicubic' })")
add(function(n)
    local weight = noise({ 64, 16 })
    return { noise({ 1, n / 64, 16 }), { weight_ih_l0 = weight, weight_hh_l0 = weight } }
end, "tn.nn.lstm(x[1], x[2])")
add(function(n)
    return noise({ n / 256, 16, 16 }, "float64")
end, "tn.linalg.svd(x)", "tn.linalg.eig(x)")
add(definite, "tn.linalg.inv(x)", "tn.linalg.cholesky(x)", "tn.linalg.qr(x)")
add(function(n)
    return ("0.25,1e3,17,4\n"):rep(n / 4)
end, "tn.decode(x, 'csv')")
add(function(n)
    local ids = tn.encode(tn.range(1, n / 16), "csv")
    return "id,day\n" .. ids:gsub("\n", ",2024-02-29\n")
end, "tn.decode(x, 'csv', { dates = true, categories = 1 })")
add(function(n)
    return tn.encode({ x = noise(n) }, "npz", { compress = true })
end, "tn.decode(x, 'npz')")
add(function(n)
    -- In the older format: three pickles of preamble, a long list, and no storages.
    return "\128\2\138\10\108\252\156\70\249\32\106\168\80\25.\128\2M\233\3.\128\2}.\128\2]"
        .. ("K\1a"):rep(n / 32)
        .. ".\128\2]."
end, "tn.decode(x, 'pt')")

local function adder(list)
    return function(prepare, ...)
        for _, call in ipairs({ ... }) do
            add(prepare, "tn.linalg." .. call)
            table.insert(list, table.remove(operations))
        end
    end
end

-- These are one call into LAPACK for each matrix, and are polled only between matrices.
operations.by_lapack = {}
adder(operations.by_lapack)(definite, "svd(x)", "eigh(x)", "eig(x)", "lstsq(x, x)")

-- A sandbox that has an interrupt does these without LAPACK. They have the square root of `n` rows.
operations.in_sandbox = {}
local add_for_sandbox = adder(operations.in_sandbox)
add_for_sandbox(square, "svd(x)", "eigh(x)", "lstsq(x, x[1])")
add_for_sandbox(function(n)
    local rows = math.floor(math.sqrt(n))
    return noise({ rows, math.floor(rows / 8) }, "float64")
end, "svd(x * 1e300)", "svd(x.T:astype('complex128'))", "pinv(x)", "lstsq(x.T, x.T)")
-- Nothing is left to reduce in these, so the iteration is nearly all of the work.
add_for_sandbox(function(n)
    return square(n):triu():tril(1)
end, "svdvals(x)", "eigvalsh(x.T)")

return operations
