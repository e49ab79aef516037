-- MiniLM, a BERT of six layers, written with tn.nn.
local tn = require("moontensor")
local weights = require("weights")

local nn = tn.nn

local LAYERS, HEADS, EPSILON = 6, 12, 1e-12

local function linear(w, name, x)
    return nn.linear(x, w[name .. ".weight"], w[name .. ".bias"])
end

local function norm(w, name, x)
    return nn.layer_norm(x, nil, w[name .. ".weight"], w[name .. ".bias"], EPSILON)
end

local function attend(w, name, x, mask)
    local function heads(part)
        return linear(w, name .. part, x):reshape(#x, x.shape[2], HEADS, -1):moveaxis(3, 2)
    end
    local y = nn.scaled_dot_product_attention(heads(".query"), heads(".key"), heads(".value"), mask)
    return y:moveaxis(2, 3):reshape(x.shape)
end

local function layer(w, name, x, mask)
    local y = attend(w, name .. ".attention.self", x, mask)
    y = linear(w, name .. ".attention.output.dense", y)
    x = norm(w, name .. ".attention.output.LayerNorm", y:add_(x))
    y = linear(w, name .. ".intermediate.dense", x)
    y = linear(w, name .. ".output.dense", nn.gelu(y, y))
    return norm(w, name .. ".output.LayerNorm", y:add_(x))
end

local function embed_tokens(w, ids)
    local x = nn.embedding(ids, w["embeddings.word_embeddings.weight"], { base = 0 })
    x:add_(w["embeddings.token_type_embeddings.weight"][1])
    x:add_(w["embeddings.position_embeddings.weight"]:slice(1, 1, ids.shape[2]))
    return norm(w, "embeddings.LayerNorm", x)
end

---@param folder string a copy of sentence-transformers/all-MiniLM-L6-v2
---@return Encoder
return function(folder)
    local w = tn.load(weights.path(folder, "model.safetensors"), { mmap = true })
    assert(w["embeddings.word_embeddings.weight"], folder .. " does not hold MiniLM")
    return function(ids, mask)
        local x, visible = embed_tokens(w, ids), mask:reshape(#mask, 1, 1, -1)
        for index = 0, LAYERS - 1 do
            x = tn.scope(layer, w, "encoder.layer." .. index, x, visible)
        end
        return x
    end
end
