-- Attention, rotary embeddings and the recurrent layers.
local core = require("moontensor.core")
local layers = require("moontensor.support.layers")
local rules = require("moontensor.gradients.rules.define")

local tn = core.module
local linear, sigmoid, widened = tn.nn.linear, tn.nn.sigmoid, layers.widened

local KEEP = { keepdims = true }

---Gives each of the query's heads its own keys or values.
---@param x Tensor
---@param a moontensor.Arguments
---@return Tensor
local function repeat_heads(x, a)
    local heads = a.enable_gqa and a.query.ndim > 2 and a.query:len(-3) or 0
    local own = x.ndim > 2 and x:len(-3) or 1
    return own > 1 and heads > own and x:repeat_interleave(heads / own, -3) or x
end

---Undoes repeat_heads for a gradient.
---@param gradient Tensor
---@param x Tensor
---@return Tensor
local function sum_heads(gradient, x)
    local own = x.ndim > 2 and x:len(-3) or 1
    if own == 1 or own == gradient:len(-3) then
        return gradient
    end
    local shape = gradient.shape
    local last = #shape
    local split = { [last - 2] = own, [last - 1] = shape[last - 2] / own }
    for axis = 1, last do
        split[axis < last - 1 and axis or axis + 1] = axis == last - 2 and own or shape[axis]
    end
    return gradient:reshape(split):sum(-3)
end

---How much each query attends to each key.
---@param scores Tensor
---@param a moontensor.Arguments
---@return Tensor
local function attention_of(scores, a)
    local mask, queries, keys = a.attn_mask, scores:len(-2), scores:len(-1)
    if mask then
        scores = mask.dtype == "bool" and tn.where(mask, scores, -math.huge)
            or scores + tn.asarray(mask, scores.dtype)
    end
    if a.is_causal then
        local seen = tn.ones({ queries, keys }, "bool")
            :tril(a.is_causal == "end" and keys - queries or 0)
        scores = tn.where(seen, scores, -math.huge)
    end
    local is_blind = tn.stop_gradient(scores):max(-1, KEEP):eq(-math.huge)
    if not is_blind:any() then
        return tn.nn.softmax(scores)
    end
    return tn.where(is_blind, 0, tn.nn.softmax(tn.where(is_blind, 0, scores)))
end

rules.add("nn.scaled_dot_product_attention", {
    by = "query key value attn_mask",
    needs = "query key value attn_mask",
    run = function(g, a, wanted)
        if g.size == 0 or a.key:len(-2) == 0 then
            return false, false, false, false
        end
        g = widened(g)
        local scale = a.scale or 1 / math.sqrt(math.max(a.query:len(-1), 1))
        local query = tn.asarray(a.query, g.dtype) * scale
        local key, value = repeat_heads(a.key, a), repeat_heads(a.value, a)
        local shares = attention_of(query:matmul(key.mT), a)
        local of_shares = g:matmul(value.mT)
        local of_scores = shares * (of_shares - (shares * of_shares):sum(-1, KEEP))
        return wanted.query and of_scores:matmul(key) * scale,
            wanted.key and sum_heads(of_scores.mT:matmul(query), a.key),
            wanted.value and sum_heads(shares.mT:matmul(g), a.value),
            of_scores
    end,
})

rules.add("nn.rotary_embedding", {
    by = "x",
    run = function(g, a)
        local positions = tn.asarray(a.positions, "float64")
        positions = positions.ndim == 0 and positions + tn.arange(0, g:len(-2), "float64")
            or positions
        return tn.nn.rotary_embedding(
            g,
            -positions,
            { theta = a.theta, interleaved = a.interleaved }
        )
    end,
})

---@param sums Tensor
---@param count integer of the gates
---@param first integer
---@param last integer
---@return Tensor
local function gates_of(sums, count, first, last)
    local size = sums:len(2) / count
    return sums:slice(2, (first - 1) * size + 1, last * size)
end

---@param from_input Tensor
---@param from_state Tensor
---@param _ Tensor
---@param memory Tensor
---@return Tensor hidden
---@return Tensor memory
local function lstm_cell(from_input, from_state, _, memory)
    local sums = from_input + from_state
    local gates = sigmoid(sums)
    memory = gates_of(gates, 4, 2, 2) * memory
        + gates_of(gates, 4, 1, 1) * tn.tanh(gates_of(sums, 4, 3, 3))
    return gates_of(gates, 4, 4, 4) * tn.tanh(memory), memory
end

---@param from_input Tensor
---@param from_state Tensor
---@param hidden Tensor
---@return Tensor hidden
local function gru_cell(from_input, from_state, hidden)
    local gates = sigmoid(gates_of(from_input, 3, 1, 2) + gates_of(from_state, 3, 1, 2))
    local recalled = gates_of(gates, 2, 1, 1) * gates_of(from_state, 3, 3, 3)
    local new = tn.tanh(gates_of(from_input, 3, 3, 3) + recalled)
    return new + gates_of(gates, 2, 2, 2) * (hidden - new)
end

rules.pass("nn.lstm nn.gru")

rules.add("internal.recur", {
    rewrite = function(a)
        local x, hidden, memory, outputs = a.x, a.hidden, a.memory, {}
        local steps, cell = x:len(2), memory and lstm_cell or gru_cell
        if steps == 0 then
            return tn.zeros({ x:len(1), 0, hidden:len(2) }, x.dtype)
        end
        local bias_ih, bias_hh =
            a.bias_ih and tn.asarray(a.bias_ih, x.dtype),
            a.bias_hh and tn.asarray(a.bias_hh, x.dtype)
        local from_input = linear(x, a.weight_ih, bias_ih):moveaxis(2, 1)
        for step = 1, steps do
            local time = a.reverse and steps + 1 - step or step
            hidden, memory =
                cell(from_input[time], linear(hidden, a.weight_hh, bias_hh), hidden, memory)
            hidden = a.weight_hr and linear(hidden, a.weight_hr) or hidden
            outputs[time] = hidden
        end
        if memory then
            a.memory:copy_(memory)
        end
        return tn.stack(outputs, 2)
    end,
})
