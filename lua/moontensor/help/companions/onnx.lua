local OPTIONS = "threads: integer, match_axes: boolean"

return {
    title = "ONNX models, with the rock moontensor-onnx",
    classes = {
        Model = {
            "input_names string[]",
            "output_names string[]",
            "inputs table<string, Tensor|string>",
            "outputs table<string, Tensor|string>",
        },
    },
    fields = { "engine_version string" },
    entries = {
        {
            name = "onnx.load",
            params = "path: string",
            options = OPTIONS,
            returns = "Model",
            text = 'Opens a model with ONNX Runtime; first require "moontensor.onnx". Printing the '
                .. "model shows what it takes and gives. Its fields input_names and output_names "
                .. "are lists, and inputs and outputs have an unsized tensor under each name. It "
                .. "uses the state's number of threads, or at most threads. With match_axes = "
                .. "false, axes that the model names alike may differ in length.",
        },
        {
            name = "onnx.decode",
            params = "bytes: string",
            options = OPTIONS,
            returns = "Model",
            text = "As onnx.load, for a model in a string.",
        },
        {
            name = "Model:run",
            params = "inputs: table<string, Array>",
            options = "outputs: string[]",
            returns = "table<string, Tensor>",
            text = "Computes a model's outputs, by name, from its inputs, by name. A tensor must "
                .. "have the dtype that the model declares, and a number or table is given it. "
                .. "With outputs, only those are returned. The results outlive the model.",
        },
        {
            name = "Model:free",
            params = "",
            returns = "nil",
            text = "Releases a model's memory and threads now, instead of when it is collected.",
        },
    },
}
