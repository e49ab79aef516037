local onnx = require("moontensor.onnx")

local model, last

local function run(path, x)
    model = model or onnx.load(path)
    return model:run({ x = x }).y
end

return {
    run = run,
    run_and_free = function(path, x)
        if last then
            last:free()
        end
        last = run(path, x)
        return last
    end,
}
