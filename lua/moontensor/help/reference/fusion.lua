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
            text = "Returns a function that gives what `fn` gives, in as few passes over memory "
                .. "as it can. As in `scope`, `fn` cannot yield, and the tensors that it makes "
                .. "are freed unless it returns them or gives them to `keep`. Reductions of "
                .. "floats may round differently. Tensors after `fn`'s declared parameters, or "
                .. "the options `out` and `where`, receive the results as by `copy_`.",
            example = [[
local step = tn.fuse(function(p, v, dt) return p:add_(v * dt):sum() end)
step(tn.tensor({1, 2}), tn.tensor({6, 10}), 0.5)]],
            shows = "11",
        },
    },
}
