-- Usage: luajit write_model.lua PATH
-- A network small enough to follow by hand: with h = relu(a - b, b + c - 1), the logits of the
-- features (a, b, c) are (0, h1, h2) * ln 2.
local tn = require "moontensor"

tn.save(arg[1], {
    ["hidden.weight"] = tn.tensor({ { 1, -1, 0 }, { 0, 1, 1 } }, "float32"),
    ["hidden.bias"] = tn.tensor({ 0, -1 }, "float32"),
    ["output.weight"] = tn.tensor({ { 0, 0 }, { 1, 0 }, { 0, 1 } }, "float32") * math.log(2),
})
