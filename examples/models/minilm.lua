-- Turns sentences into vectors of length 1, whose dot products say how alike they are in meaning.
local tn = require("moontensor")
local weights = require("weights")
local wordpiece = require("wordpiece")

---From (sentences, tokens) ids, and a mask that is false for padding, to a vector for each token.
---@alias Encoder fun(ids: Tensor, mask: Tensor): Tensor

local FEATURES, MOST_TOKENS, BATCH = 384, 256, 32

local function pad(sentences, lengths)
    local ids = tn.zeros({ #sentences, lengths:max() }, "int64")
    for row, sentence in ipairs(sentences) do
        ids[{ row, { 1, #sentence } }] = sentence
    end
    return ids, tn.arange(ids.shape[2]):lt(lengths:reshape(-1, 1))
end

-- A sentence's vector is the sum of its tokens' vectors, scaled to a length of 1.
local function embed_batch(encode, sentences, lengths)
    local ids, mask = pad(sentences, lengths)
    local sums = (encode(ids, mask) * mask:expand_dims(3)):sum(2)
    return sums:div_(tn.linalg.vector_norm(sums, { axis = 2, keepdims = true }))
end

-- Sentences of like length share a batch, so that little work goes into padding.
local function embed_all(encode, sentences, lengths)
    local vectors, order = tn.empty({ #sentences, FEATURES }, "float32"), lengths:argsort()
    for first = 1, #sentences, BATCH do
        tn.scope(function()
            local rows, batch = order:slice(1, first, first + BATCH - 1), {}
            for i = 1, #rows do
                batch[i] = sentences[rows[i]]
            end
            vectors[rows] = embed_batch(encode, batch, lengths[rows])
        end)
    end
    return vectors
end

local minilm = {}

---@param folder string
---@param engine? "nn"|"onnx" what runs the network: tn.nn by default
---@return fun(texts: string[]): Tensor embed gives a row for each text
function minilm.load(folder, engine)
    local encode = require("minilm_" .. (engine or "nn"))(folder)
    local tokenize = wordpiece.load(weights.path(folder, "vocab.txt"), MOST_TOKENS)
    return function(texts)
        local sentences, lengths = {}, tn.empty(#texts, "int64")
        for i, text in ipairs(texts) do
            sentences[i] = tokenize(text)
            lengths[i] = #sentences[i]
        end
        return embed_all(encode, sentences, lengths)
    end
end

return minilm
