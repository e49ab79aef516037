-- Shows that the installed rock works. It writes its own model, which negates a vector.
local onnx = require("moontensor.onnx")

-- A field of a protocol buffer, with under 128 bytes. The numbers are those of onnx.proto.
local function field(number, value)
    if type(value) == "number" then
        return string.char(8 * number, value)
    end
    return string.char(8 * number + 2, #value) .. value
end

local function floats_named(name)
    return field(1, name) .. field(2, field(1, field(1, 1)))
end

local node = field(1, "x") .. field(2, "y") .. field(4, "Neg")
local graph = field(1, node) .. field(11, floats_named("x")) .. field(12, floats_named("y"))
local model = onnx.decode(field(1, 8) .. field(7, graph) .. field(8, field(2, 17)))
assert(model:run({ x = { 1, 2 } }).y:sum() == -3)
print("ONNX Runtime " .. onnx.engine_version)
