local tn = require "moontensor"

local nn = tn.nn
local mean = tn.tensor({ 0.485, 0.456, 0.406 }, "float32"):reshape(3, 1, 1)
local deviation = tn.tensor({ 0.229, 0.224, 0.225 }, "float32"):reshape(3, 1, 1)
local normalise = tn.fuse(function(pixels)
    return (pixels:astype("float32") / 255 - mean) / deviation
end)

return {
    prepare_frame = function(frame)
        local crop = frame[{ { 429, 652 }, { 849, 1072 } }]
        return normalise(crop:permute_dims { 3, 1, 2 }):expand_dims(1)
    end,
    search = function(embeddings, query)
        return (embeddings:matmul(query, { dtype = "float32" }):topk(10))
    end,
    perceptron = function(x, w1, b1, w2, b2, w3, b3)
        local hidden = nn.relu(nn.linear(nn.relu(nn.linear(x, w1, b1)), w2, b2))
        return nn.softmax(nn.linear(hidden, w3, b3))
    end,
}
