local onnx = require("moontensor.onnx")

local model

return {
    run = function(path, x)
        model = model or onnx.load(path)
        return model:run({ x = x }).y
    end,
}
