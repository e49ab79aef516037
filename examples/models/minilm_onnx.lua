-- MiniLM, run by ONNX Runtime.
local onnx = require("moontensor.onnx")
local tn = require("moontensor")
local weights = require("weights")

---@param folder string a copy of Xenova/all-MiniLM-L6-v2
---@return Encoder
return function(folder)
    local model = onnx.load(weights.path(folder, "onnx/model.onnx"))
    return function(ids, mask)
        local results = model:run({
            input_ids = ids,
            attention_mask = mask:astype("int64"),
            token_type_ids = tn.zeros_like(ids),
        })
        return results.last_hidden_state
    end
end
