-- One line of ours for each thing that NumPy or pandas has a function for, and we leave out. Hints
-- and ?recipes show them, `make docs` writes them into docs/from-numpy.md, and
-- spec/peers/hints/lines_spec.lua runs both sides of each.

---@class moontensor.Recipe
---@field [1] string what it does, to follow "to"
---@field [2] string the Python
---@field [3] string our code
---@field name? string another library's function, whose hint it is

local recipes = {}

recipes.legend = "`a` and `b` are matrices, `x` and `y` are vectors, and `m` and `n` are "
    .. "vectors of booleans. `groups` has a code from 1 for each element of `x`, as `tn.load_csv` "
    .. "gives for categories, and `keys` has any numbers. `bytes` is a vector of `uint8`."

---@type moontensor.Recipe[]
recipes.all = {
    {
        "put one matrix above another",
        "np.vstack([a, b])",
        "tn.concat({a, b}, 1)",
        name = "vstack",
    },
    { "make rows of vectors", "np.vstack([x, x])", "tn.stack{x, x}", name = "vstack" },
    { "put matrices side by side", "np.hstack([a, b])", "tn.concat({a, b}, 2)", name = "hstack" },
    { "join vectors end to end", "np.hstack([x, y])", "tn.concat{x, y}", name = "hstack" },
    { "rotate a matrix to the left", "np.rot90(a)", "a:flip(2).T", name = "rot90" },
    { "rotate a matrix to the right", "np.rot90(a, -1)", "a:flip(1).T", name = "rot90" },
    { "delete the second row", "np.delete(a, 1, 0)", "a[tn.range(1, #a):ne(2)]", name = "delete" },
    {
        "delete the first and third columns",
        "np.delete(a, [0, 2], 1)",
        "a[{{}, tn.range(1, a:len(2)):isin({1, 3}, {invert = true})}]",
        name = "delete",
    },
    {
        "insert after the second element",
        "np.insert(x, 2, y)",
        "tn.concat{x:slice(1, 1, 2), y, x:slice(1, 3)}",
        name = "insert",
    },
    {
        "pack bits into bytes",
        "np.packbits(m)",
        'm:pad{0, -#m % 8}:reshape(-1, 8):matmul{128, 64, 32, 16, 8, 4, 2, 1}:astype("uint8")',
        name = "packbits",
    },
    {
        "unpack bits from bytes",
        "np.unpackbits(bytes)",
        "bytes:expand_dims(2):bitwise_right_shift{7, 6, 5, 4, 3, 2, 1, 0}:flatten() % 2",
        name = "unpackbits",
    },
    {
        "take the union of sets",
        "np.union1d(x, y)",
        "tn.concat{x, y}:unique_values()",
        name = "union1d",
    },
    {
        "take the intersection of sets",
        "np.intersect1d(x, y)",
        "x[x:isin(y)]:unique_values()",
        name = "intersect1d",
    },
    {
        "take the difference of sets",
        "np.setdiff1d(x, y)",
        "x[x:isin(y, {invert = true})]:unique_values()",
        name = "setdiff1d",
    },
    {
        "take what is in just one of two sets",
        "np.setxor1d(x, y)",
        "tn.concat{x[x:isin(y, {invert = true})], y[y:isin(x, {invert = true})]}:unique_values()",
        name = "setxor1d",
    },
    {
        "take group means",
        "pd.Series(x).groupby(groups).mean()",
        "groups:bincount(x) / groups:bincount()",
        name = "groupby",
    },
    {
        "take group means, passing over NaN",
        "pd.Series(x).groupby(groups).mean()",
        "groups:bincount(tn.where(x:isnan(), 0, x)) / groups:bincount(x:eq(x))",
        name = "groupby",
    },
    { "take group sums", "pd.Series(x).groupby(groups).sum()", "groups:bincount(x)" },
    { "count each group's members", "pd.Series(x).groupby(groups).size()", "groups:bincount()" },
    {
        "make groups from keys",
        "np.unique_inverse(keys)[1] + 1",
        "select(2, keys:unique_inverse())",
    },
    {
        "take a rolling mean, or moving average",
        "pd.Series(x).rolling(3).mean()[2:]",
        "x:sliding_window(3):mean(-1)",
        name = "rolling",
    },
    {
        "take a rolling standard deviation",
        "pd.Series(x).rolling(3).std()[2:]",
        "x:sliding_window(3):std(-1, {ddof = 1})",
    },
    {
        "take a rolling median",
        "pd.Series(x).rolling(3).median()[2:]",
        "x:sliding_window(3):median(-1)",
    },
    {
        "take a rolling maximum",
        "pd.Series(x).rolling(3).max()[2:]",
        "x:sliding_window(3):max(-1)",
    },
    {
        "take a rolling mean as long as x",
        "pd.Series(x).rolling(3).mean()",
        "tn.concat{{0/0, 0/0}, x:sliding_window(3):mean(-1)}",
    },
    { "combine masks: both", "m & n", "m:logical_and(n)" },
    { "combine masks: either", "m | n", "m:logical_or(n)" },
    { "combine masks: only the first", "m & ~n", "m:logical_and(n:logical_not())" },
    { "select by two masks", "x[(x > 0) & (x < 3)]", "x[x:gt(0):logical_and(x:lt(3))]" },
}

return recipes
