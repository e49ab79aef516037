-- For each argument that takes one of several strings, a call that is good but for that string.
local tn = require("moontensor")

local vector, matrix, image = tn.ones({ 4 }), tn.eye(2), tn.ones({ 1, 1, 2, 2 }, "float32")
local choices = {}

local function option(name, key, ...)
    local fn = tn
    for part in name:gmatch("[^.]+") do
        fn = fn[part]
    end
    local arguments = { ... }
    choices[("tn.%s(%s)"):format(name, key)] = function(choice)
        arguments[#arguments + 1] = { [key] = choice }
        local ok, refusal = pcall(fn, (table.unpack or unpack)(arguments))
        arguments[#arguments] = nil
        assert(ok or refusal:find("needs LAPACK", 1, true), refusal)
    end
end

option("convolve", "mode", vector, vector)
option("fft.fft", "norm", vector)
option("linalg.matrix_norm", "ord", matrix)
option("linalg.qr", "mode", matrix)
option("meshgrid", "indexing", vector, vector)
option("nn.conv1d", "padding", image[1], image[1])
option("nn.conv2d", "padding", image, image)
option("nn.gelu", "approximate", vector)
option("nn.interpolate", "mode", image, 2)
option("nn.scaled_dot_product_attention", "is_causal", matrix, matrix, matrix)
option("pad", "mode", vector, 1)
option("plot.line", "format", vector)
option("quantile", "method", vector, 0.5)
option("searchsorted", "side", vector, 1)
option("encode", "decimal", matrix, "tsv")
option("decode", "empty_rows", "1,2", "csv")
option("mmap", "mode", "spec/files/fixtures/grid.npy")
option("load", "mmap", "spec/files/fixtures/grid.npy")

choices["tn.encode(format)"] = function(format)
    local is_named = format == "npz" or format == "safetensors"
    tn.encode(is_named and { x = matrix } or matrix, format)
end

choices["tn.isdtype(kind)"] = function(kind)
    tn.isdtype("int8", kind)
end

choices["tn.to_layout(layout)"] = function(layout)
    image:with_layout("NCHW"):to_layout(layout)
end
for _, key in ipairs({ "xscale", "yscale" }) do
    choices[("tn.plot.line(%s)"):format(key)] = function(choice)
        tn.plot.line(vector, { [key] = choice, format = "text" })
    end
end

return choices
