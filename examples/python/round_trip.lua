-- Shares one tensor with NumPy and PyTorch, and takes a result back, all without a copy.
-- Usage: luajit round_trip.lua [path/to/python]
local tn = require "moontensor"
local py = require "moontensor.python"

py.start { executable = arg[1] }
local np, torch = py.import "numpy", py.import "torch"

local x = tn.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, "float32")

-- A tensor arrives in Python as a DLPack producer. Python's indices count from 0.
local array = np.from_dlpack(x)
array[{ 0, 0 }] = 3
print("NumPy wrote, and Lua sees", x:get(1, 1))
assert(x:get(1, 1) == 3)

x:set(2, 3, 4)
print("Lua wrote, and NumPy sees", array.item(1, 2))
assert(array.item(1, 2) == 4)

local result = torch.nn.functional.softmax(torch.from_dlpack(x), py.kwargs { dim = -1 })
local probabilities = tn.from_dlpack(result)
print("PyTorch's softmax", probabilities)

local exponentials = x:exp()
assert(tn.allclose(probabilities, exponentials / exponentials:sum(2, { keepdims = true })))
assert(np.from_dlpack(probabilities).ctypes.data == result.data_ptr(), "it was copied")

print(pcall(np.reshape, array, { 4, 4 }))
