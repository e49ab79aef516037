local ADAM_OPTIONS = "lr: number, betas: number[], eps: number, weight_decay: number, "
    .. "amsgrad: boolean, maximize: boolean, state: table"

return {
    title = "Optimisers",
    entries = {
        {
            name = "optim.sgd",
            params = "params: Tensor|table",
            options = "lr: number, momentum: number, dampening: number, weight_decay: number, "
                .. "nesterov: boolean, maximize: boolean, state: table",
            returns = "Optimizer",
            text = "Gradient descent on a float tensor, or on nested tables of them, with "
                .. "PyTorch's options. The rate `lr` is 0.001 by default, and `optimizer.lr` may "
                .. "be assigned between steps. The option `state` resumes from what "
                .. "`optimizer:state()` gave. An exclusive tensor must be in a table.",
            example = [[
local w = tn.tensor{1, 2}
tn.optim.sgd(w, {lr = 0.5}):step(tn.tensor{4, 2})
w]],
            shows = "tensor({-1, 1}, shape=(2), dtype=float64)",
        },
        {
            name = "optim.adam",
            params = "params: Tensor|table",
            options = ADAM_OPTIONS,
            returns = "Optimizer",
            text = "As sgd, for Adam. The defaults are PyTorch's: `lr` 0.001, `betas` {0.9, "
                .. "0.999}, `eps` 1e-8, and no weight decay.",
            example = "tn.optim.adam({weight = tn.zeros(3)}, {lr = 0.01})",
            shows = "adam(lr 0.01, step 0)",
        },
        {
            name = "optim.adamw",
            params = "params: Tensor|table",
            options = ADAM_OPTIONS,
            returns = "Optimizer",
            text = "As adam, but `weight_decay`, by default 0.01, shrinks the parameters instead "
                .. "of adding to their gradients.",
            example = [[
local w = tn.tensor{100}
tn.optim.adamw(w, {lr = 1}):step(tn.zeros(1))
w]],
            shows = "tensor({99}, shape=(1), dtype=float64)",
        },
        {
            name = "Optimizer:step",
            params = "gradients: Tensor|table",
            returns = "nil",
            text = "Updates the parameters in place, given gradients under the same keys, as "
                .. "tn.grad gives them. A tensor that is at two places is updated once, by the "
                .. "gradient at the first. A 16-bit parameter is computed in float32 and rounded "
                .. "once, so a change of less than half its last place is lost. "
                .. "A step that is refused has changed nothing, but a lack of memory or an "
                .. "interrupt can leave one half done.",
            example = [[
local params = {w = tn.tensor{3}}
tn.optim.sgd(params, {lr = 0.25}):step(tn.grad(function(p) return p.w:sum() end)(params))
params.w]],
            shows = "tensor({2.75}, shape=(1), dtype=float64)",
        },
        {
            name = "Optimizer:state",
            params = "",
            returns = "table<string, Tensor>",
            text = "A copy of the moments, the count of steps and the rate, as a flat table for "
                .. "tn.save. To resume, pass it as the option `state`, beside the same other "
                .. "options as before. The saved rate then applies, unless the option `lr` has "
                .. "changed. Further entries in the table are ignored, so it can hold the "
                .. "parameters too.",
            example = 'tn.optim.adam({w = tn.ones(2)}):state()["exp_avg.w"]',
            shows = "tensor({0, 0}, shape=(2), dtype=float64)",
        },
        {
            name = "optim.clip_norm_",
            params = "gradients: Tensor|table, limit: number",
            returns = "number",
            text = "Scales the gradients in place so that their joint Euclidean norm is at most "
                .. "`limit`, and returns the norm that they had. If that is NaN or infinite they "
                .. "are left alone, and the step is best skipped.",
            example = "tn.optim.clip_norm_({a = tn.tensor{3}, b = tn.tensor{4}}, 1)",
            shows = "5",
        },
        {
            name = "optim.minimize",
            params = "fn: function, start: Array",
            options = "tolerance: number, max_iterations: integer, history: integer",
            returns = "any, number, table",
            text = "Finds a local minimum of a smooth function by L-BFGS, from `start`, which is "
                .. "an argument as for tn.grad and is left unchanged. Returns the best argument, "
                .. "its value, and a table with `converged` and `iterations`. It stops when "
                .. "rounding prevents progress, when no element of the gradient exceeds "
                .. "`tolerance` (0), or, without converging, after `max_iterations` (10,000). It "
                .. "remembers `history` (10) steps, and backs away from where `fn` is NaN or "
                .. "infinite.",
            example = "tn.round((tn.optim.minimize(function(x) return (x - 3) ^ 2 end, 0)))",
            shows = "3",
        },
    },
}
