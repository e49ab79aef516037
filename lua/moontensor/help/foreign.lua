-- What moontensor has in the place of calls from NumPy, PyTorch and Torch7. A row lists names, then
-- their arguments, then our code for the same arguments. That code gives the same result, or `but`
-- says how it differs. spec/peers/hints/ runs both sides of every row.

---@class moontensor.Hint
---@field [1] string names; one such as "nn.pad" counts in that namespace only
---@field [2] string|false arguments, unless it is no function
---@field [3] string
---@field from? string the library that is meant, where another has that name for something else
---@field but? string
---@field note? string what else is worth knowing

local IN_PLACE = "Torch7's method writes to a, as ours do that end in _"
local OTHER_NUMBERS = "a seed gives other numbers"
local LAST_AXES = "with more than two axes it takes the last two"
local CLAMPS = "a float out of range is clamped, where theirs may wrap"
local WHOLE_ONLY = "a fraction raises"
local KEEPS_INTEGERS = "integers stay integers"
local NO_INDICES = "it gives the values, without their indices"
local BY_SLICES = "each index chooses a whole slice, so they agree only for vectors"

local foreign = {}

---@type moontensor.Hint[]
foreign.hints = {
    -- Making and converting
    { "array", "values", "tn.tensor(values)", but = "whole numbers make float64 too" },
    { "DoubleTensor", "values", "tn.tensor(values)" },
    { "Tensor", "values", 'tn.tensor(values, "float32")', from = "PyTorch" },
    { "Tensor", "values", "tn.tensor(values)", from = "Torch7" },
    { "FloatTensor", "values", 'tn.tensor(values, "float32")' },
    { "LongTensor", "values", 'tn.tensor(values, "int64")', but = WHOLE_ONLY },
    { "IntTensor", "values", 'tn.tensor(values, "int32")', but = WHOLE_ONLY },
    { "ByteTensor", "values", 'tn.tensor(values, "uint8")', but = WHOLE_ONLY },
    { "as_tensor", "a", "tn.asarray(a)" },
    { "from_numpy", "a", "tn.from_dlpack(a)" },
    { "identity", "n", "tn.eye(n)" },
    { "clone", "a", "a:copy()" },
    { "ascontiguousarray", "a", "a:contiguous()" },
    { "float", "a", 'a:astype("float32")', from = "PyTorch" },
    { "double", "a", 'a:astype("float64")' },
    { "half", "a", 'a:astype("float16")' },
    { "long", "a", 'a:astype("int64")' },
    { "int", "a", 'a:astype("int32")', from = "PyTorch" },
    { "short", "a", 'a:astype("int16")' },
    { "byte", "a", 'a:astype("uint8")', from = "PyTorch", but = CLAMPS },
    { "byte", "a", 'a:astype("int8")', from = "NumPy" },
    { "type_as typeAs", "a, b", "a:astype(b.dtype)" },
    { "type", "a", "a.dtype", but = 'it is a name such as "float32"', note = "a:astype converts" },
    { "tolist", "a", "a:totable()" },
    { "cpu", "a", 'a:to("cpu")' },
    { "cuda", "a", 'a:to("cuda")' },
    { "data", "a", "a:data_ptr()", from = "Torch7" },

    -- Facts
    { "numel nElement", "a", "a.size" },
    { "dim nDimension ndim", "a", "a.ndim" },
    { "size", "a", "a.size", from = "NumPy" },
    { "size", "a", "a.shape", from = "PyTorch" },
    { "shape", "a", "a.shape" },
    { "stride", "a", "a.strides", but = "it counts bytes, not elements" },
    { "isContiguous", "a", "a.is_contiguous" },
    { "isTensor", "a", "tn.is_tensor(a)" },

    -- Shapes
    { "transpose", "a", "a.T", from = "NumPy", note = "with more axes use a:permute_dims(axes)" },
    {
        "transpose",
        "a, axis1, axis2",
        "a:moveaxis({axis1, axis2}, {axis2, axis1})",
        from = "PyTorch",
    },
    { "swapaxes", "a, axis1, axis2", "a:moveaxis({axis1, axis2}, {axis2, axis1})" },
    { "t", "a", "a.T" },
    { "permute", "a, axes", "a:permute_dims(axes)" },
    { "ravel", "a", "a:flatten()" },
    { "unsqueeze", "a, axis", "a:expand_dims(axis)" },
    { "expand", "a, shape", "a:broadcast_to(shape)", note = "give each length, never -1" },
    { "expand_as expandAs", "a, b", "a:broadcast_to(b.shape)" },
    { "view_as viewAs", "a, b", "a:reshape(b.shape)" },
    { "fliplr", "a", "a:flip(2)" },
    { "flipud", "a", "a:flip(1)" },
    { "concatenate cat", "{a, b}, axis", "tn.concat({a, b}, axis)" },
    { "append", "a, b", "tn.concat{a:flatten(), b:flatten()}" },
    {
        "column_stack",
        "{a, b}",
        "tn.stack({a, b}, 2)",
        but = "it adds an axis to matrices too, which tn.concat({a, b}, 2) does not",
    },
    {
        "dstack",
        "{a, b}",
        "tn.stack({a, b}, 3)",
        but = "it always adds one axis, so they agree only for matrices",
    },
    { "vsplit", "a, n", "a:split(n, 1)" },
    { "hsplit", "a, n", "a:split(n, math.min(a.ndim, 2))" },
    { "chunk array_split", "a, n, axis", "a:split(n, axis)", but = "unequal parts raise" },
    { "unbind", "a, axis", "a:unstack(axis)" },
    { "sliding_window_view", "a, n, axis", "a:sliding_window(n, axis)" },
    { "unfold", "a, axis, n, step", "a:sliding_window(n, axis, {step = step})" },
    { "repeat", "a, n, axis", "a:repeat_interleave(n, axis)", from = "NumPy" },
    { "repeat", "a, repetitions", "a:tile(repetitions)", from = "PyTorch" },
    { "repeatTensor repmat", "a, repetitions", "a:tile(repetitions)" },
    {
        "nn.pad",
        "a, widths",
        "a:pad(widths)",
        but = "one pair pads every axis, and several pairs go from the first axis",
    },

    -- Indices
    { "narrow", "a, axis, start, n", "a:slice(axis, start + 1, start + n)", from = "PyTorch" },
    { "narrow", "a, axis, first, n", "a:slice(axis, first, first + n - 1)", from = "Torch7" },
    { "select", "a, axis, start", "a:moveaxis(axis, 1)[start + 1]", from = "PyTorch" },
    { "select", "a, axis, first", "a:moveaxis(axis, 1)[first]", from = "Torch7" },
    { "index_select", "a, axis, indices", "a:take(indices, axis, {base = 0})" },
    { "index", "a, axis, places", "a:take(places, axis)", from = "Torch7" },
    { "gather", "a, axis, index", "a:take_along_axis(index, axis, {base = 0})", from = "PyTorch" },
    { "scatter", "a, axis, index, b", "a:put(index, b, axis, {base = 0})", but = BY_SLICES },
    { "scatter_", "a, axis, index, b", "a:put_(index, b, axis, {base = 0})", but = BY_SLICES },
    {
        "put_along_axis",
        "a, index, b, axis",
        "a:put_(index, b, axis, {base = 0})",
        but = BY_SLICES,
    },
    {
        "scatter_add",
        "a, axis, index, b",
        "a:copy():index_add_(index, b, axis, {base = 0})",
        but = BY_SLICES,
    },
    { "indexCopy", "a, axis, places, slices", "a:put_(places, slices, axis)" },
    { "indexAdd", "a, axis, places, slices", "a:index_add_(places, slices, axis)" },
    {
        "index_add",
        "a, axis, indices, slices",
        "a:copy():index_add_(indices, slices, axis, {base = 0})",
    },
    { "masked_select maskedSelect", "a, mask", "a[mask]" },
    { "compress", "flags, a", "a:take(flags:nonzero())" },
    { "masked_fill", "a, mask, value", "tn.where(mask, value, a)" },
    { "masked_fill_ maskedFill", "a, mask, value", "a:fill_(value, {where = mask})" },
    { "fill", "a, value", "a:fill_(value)", from = "NumPy" },
    { "zero_ zero", "a", "a:fill_(0)" },
    { "flatnonzero", "a", "a:flatten():nonzero{base = 0}" },
    { "digitize", "a, edges", 'tn.searchsorted(edges, a, {side = "right", base = 0})' },
    { "bucketize", "a, edges", "tn.searchsorted(edges, a, {base = 0})" },

    -- Elementwise
    { "apply", "a, fn", "a:copy_(a:map(fn))", from = "Torch7" },
    {
        "vectorize",
        "fn",
        "function(x) return x:map(fn) end",
        but = "it keeps the dtype of x",
        note = "tn.fuse is far faster",
    },
    { "cmul", "a, b", "a * b", note = IN_PLACE },
    { "cdiv", "a, b", "a / b", note = IN_PLACE },
    { "csub", "a, b", "a - b", note = IN_PLACE },
    { "cpow", "a, b", "a ^ b", note = IN_PLACE },
    { "cmax", "a, b", "a:maximum(b)", note = IN_PLACE },
    { "cmin", "a, b", "a:minimum(b)", note = IN_PLACE },
    { "true_divide", "a, b", "a / b" },
    { "power", "a, b", "a ^ b" },
    { "mod", "a, b", "a % b", from = "NumPy" },
    { "neg", "a", "-a" },
    { "neg_", "a", "a:negative_()" },
    { "absolute", "a", "a:abs()" },
    { "fabs", "a", "a:abs()", but = KEEPS_INTEGERS },
    { "erfc", "a", "1 - a:erf()", but = "it loses the small values, and is 0 from 6 on" },
    { "clamp", "a, low, high", "a:clip(low, high)" },
    { "clamp_", "a, low, high", "a:clip_(low, high)" },
    { "around", "a", "a:round()" },
    { "rint", "a", "a:round()", but = KEEPS_INTEGERS },
    { "conjugate", "a", "a:conj()" },
    { "invert bitwise_not", "a", "a:bitwise_invert()" },
    { "radians", "a", "a:deg2rad()" },
    { "degrees", "a", "a:rad2deg()" },
    { "arcsin", "a", "a:asin()" },
    { "arccos", "a", "a:acos()" },
    { "arctan", "a", "a:atan()" },
    { "arctan2", "a, b", "tn.atan2(a, b)" },

    -- Reductions and statistics
    { "amax", "a, axis", "a:max(axis)" },
    { "amin", "a, axis", "a:min(axis)" },
    { "average", "a, axis", "a:mean(axis)" },
    { "percentile", "a, q", "a:quantile(q / 100)" },
    { "nanpercentile", "a, q", "a:nanquantile(q / 100)" },
    { "cumsum", "a, axis", "a:cumulative_sum(axis)" },
    { "cumprod", "a, axis", "a:cumulative_prod(axis)" },
    { "cummax", "a, axis", "a:cumulative_max(axis)", note = NO_INDICES },
    { "cummin", "a, axis", "a:cumulative_min(axis)", note = NO_INDICES },
    { "trapz", "a", "tn.trapezoid(a)" },
    {
        "unique",
        "a",
        "a:unique_values()",
        but = "it keeps every NaN",
        from = "NumPy",
        note = "it takes an axis too",
    },
    { "histc", "a, n", "a:histogram(n):astype(a.dtype)" },

    -- Linear algebra and transforms
    { "mm bmm", "a, b", "a:matmul(b)" },
    { "mv", "a, vector", "a:matmul(vector)" },
    { "addmm", "c, a, b", "c + a:matmul(b)" },
    { "outer ger", "a, b", "tn.linalg.outer(a:flatten(), b:flatten())" },
    { "cross", "a, b", "tn.linalg.cross(a, b)", from = "NumPy" },
    { "trace", "a", "tn.linalg.trace(a)", but = LAST_AXES },
    { "diagonal", "a", "tn.linalg.diagonal(a)", but = LAST_AXES },
    { "norm", "a", "tn.linalg.vector_norm(a)", note = "tn.linalg.matrix_norm has other norms" },
    { "inverse", "a", "tn.linalg.inv(a)" },
    {
        "svd",
        "a",
        "tn.linalg.svd(a, {full_matrices = false})",
        from = "PyTorch",
        but = "its last result is v transposed",
    },
    { "gesv", "b, a", "tn.linalg.solve(a, b)" },
    { "gels", "b, a", "tn.linalg.lstsq(a, b)" },
    { "symeig", "a", "tn.linalg.eigvalsh(a, {upper = true})" },
    { "potrf", "a", "tn.linalg.cholesky(a, {upper = true})" },
    { "fft2", "a", "tn.fft.fftn(a, {axes = {-2, -1}})" },
    { "ifft2", "a", "tn.fft.ifftn(a, {axes = {-2, -1}})" },
    { "rfft2", "a", "tn.fft.rfftn(a, {axes = {-2, -1}})" },
    { "irfft2", "a", "tn.fft.irfftn(a, {axes = {-2, -1}})" },
    {
        "hann_window",
        "length",
        'tn.hanning(length + 1, "float32"):slice(1, 1, length)',
        note = "that is the periodic window, for a length above 1",
    },
    { "embedding", "weight, indices", "tn.nn.embedding(indices, weight, {base = 0})" },

    -- Random numbers
    {
        "default_rng seed manual_seed manualSeed",
        "seed",
        "tn.random.new(seed)",
        but = "it gives a generator, whose methods draw, and sets nothing global",
        note = "with no seed it takes one from the system",
    },
    { "rand", "n", "tn.random.new(seed):uniform{n}", but = OTHER_NUMBERS },
    {
        "random.power",
        "exponent, shape",
        "tn.random.new(seed):uniform(shape) ^ (1 / exponent)",
        but = OTHER_NUMBERS,
    },
    { "random.random", "shape", "tn.random.new(seed):uniform(shape)", but = OTHER_NUMBERS },
    { "randn standard_normal", "n", "tn.random.new(seed):normal{n}", but = OTHER_NUMBERS },
    {
        "uniform",
        "low, high, shape",
        "tn.random.new(seed):uniform(shape, {low = low, high = high})",
        but = OTHER_NUMBERS,
    },
    {
        "normal",
        "mean, std, shape",
        "tn.random.new(seed):normal(shape, {mean = mean, std = std})",
        but = OTHER_NUMBERS,
    },
    {
        "exponential",
        "scale, shape",
        "tn.random.new(seed):exponential(shape, {scale = scale})",
        but = OTHER_NUMBERS,
    },
    {
        "poisson",
        "lam, shape",
        "tn.random.new(seed):poisson(shape, {lam = lam})",
        from = "NumPy",
        but = OTHER_NUMBERS,
    },
    {
        "randint integers",
        "low, high, shape",
        "tn.random.new(seed):integers(low, high - 1, shape)",
        but = OTHER_NUMBERS,
    },
    { "randperm permutation", "n", "tn.random.new(seed):permutation(n) - 1", but = OTHER_NUMBERS },
    { "shuffle", "a", "a:copy_(tn.random.new(seed):permutation(a))", but = OTHER_NUMBERS },
    { "choice", "a, shape", "tn.random.new(seed):choice(a, shape)", but = OTHER_NUMBERS },
    {
        "multinomial",
        "weights, n",
        "tn.random.new(seed):choice(#weights, {n}, {weights = weights, replace = false, base = 0})",
        from = "PyTorch",
        but = OTHER_NUMBERS,
    },

    -- Files, settings and plots
    {
        "loadtxt genfromtxt",
        "path",
        "tn.load_csv(path)",
        but = "a single row or column keeps both axes",
    },
    {
        "read_csv",
        "path",
        "tn.load_csv(path)",
        but = "a first row of numbers is data",
        note = "text needs the option dates or categories",
    },
    { "savetxt", "path, a", 'tn.save_csv(path, a, {delimiter = " "})' },
    { "savez", "path, a=a", 'tn.save(path, {a = a}, {format = "npz"})' },
    {
        "savez_compressed",
        "path, a=a",
        'tn.save(path, {a = a}, {format = "npz", compress = true})',
    },
    { "memmap", "path", 'tn.mmap(path, {mode = "r+"})' },
    {
        "set_printoptions",
        "precision=n",
        "tn.print_options{decimals = n}",
        but = "it keeps zeros at the end",
    },
    { "set_num_threads setnumthreads", "n", "tn.configure{threads = n}" },
    { "plot", "a", "tn.plot.line(a)" },
    { "semilogy", "x, y", 'tn.plot.line(x, y, {yscale = "log"})' },
    { "semilogx", "x, y", 'tn.plot.line(x, y, {xscale = "log"})' },
    { "loglog", "x, y", 'tn.plot.line(x, y, {xscale = "log", yscale = "log"})' },
    { "hist", "a, n", "tn.plot.histogram(a, n)" },
    { "imshow imagesc", "a", "tn.plot.image(a)" },

    -- Constants
    { "pi", false, "math.pi" },
    { "inf", false, "math.huge" },
    { "nan", false, "0/0" },
}

-- Functions that we lack. They look like slips for ours, but mean something else.
foreign.lookalikes = [[addr addr_ cond erfc_ expm1x hfftn ihfftn isnat printoptions rrelu selu sgn_
    sinc sinc_]]

return foreign
