return {
    title = "Gradients",
    entries = {
        {
            name = "grad",
            params = "fn: function",
            returns = "function",
            text = "A function that gives the gradient of fn's first result, which has one "
                .. "element, by fn's first argument: a number, a float tensor, or nested tables "
                .. "of them. The gradient has the same structure and dtypes, and further results "
                .. "of fn follow it. As in tn.scope, the tensors that fn makes are freed unless "
                .. "it returns them.",
            example = "tn.grad(function(x) return x * x end)(3)",
            shows = "6",
        },
        {
            name = "value_and_grad",
            params = "fn: function",
            returns = "function",
            text = "As grad, but the function gives fn's first result before the gradient.",
            example = "(tn.value_and_grad(function(x) return x * x end)(3))",
            shows = "9",
        },
        {
            name = "stop_gradient",
            params = "x: any",
            returns = "any",
            text = "The same value as a constant, through which no gradient passes. Within "
                .. "tn.grad it copies a tensor that depends on the argument, and gives a number "
                .. "for a scalar. It takes nested tables too.",
            example = "tn.grad(function(x) return x * tn.stop_gradient(x) end)(3)",
            shows = "3",
        },
        {
            name = "custom_grad",
            params = "forward: function, backward: function",
            returns = "function",
            text = "A function that calls forward, and whose gradient comes from "
                .. "backward(gradient, result, ...). That gets the gradient of forward's first "
                .. "result, the result and forward's arguments, and returns a gradient for each "
                .. "argument.",
            example = "tn.grad(tn.custom_grad(math.sqrt, function(g, y) return g / y / 2 end))(4)",
            shows = "0.25",
        },
    },
}
