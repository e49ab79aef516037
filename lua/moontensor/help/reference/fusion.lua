return {
    title = "Applying Lua functions",
    entries = {
        {
            name = "map",
            params = "x: Array, fn: function",
            options = "dtype: DType",
            returns = "Tensor|number",
            text = "Calls `fn` on each element in order, and gives the results in the shape of "
                .. "`x`, and in its dtype unless another is named. `fuse` is far faster where it "
                .. "applies.",
            example = "tn.tensor({1, 2, 3}):map(function(v) return v > 1 and v or 0 end):sum()",
            shows = "5",
        },
        {
            name = "fuse",
            params = "fn: function",
            returns = "function",
            text = "Returns a function that computes the same elementwise expression, with an "
                .. "optional final reduction, in one pass and without temporaries. `fn` is "
                .. "traced once for each combination of dtypes, so what it captures is constant. "
                .. "The result takes outputs after its arguments, or the options `out` and "
                .. "`where`.",
            example = [[
local dot = tn.fuse(function(a, b) return (a * b):sum() end)
dot(tn.tensor({1, 2}), tn.tensor({3, 4}))]],
            shows = "11",
        },
    },
}
