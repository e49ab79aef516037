-- Attention. The scores are computed again, for a block of queries at a time. So the whole matrix
-- of them never exists, and a causal block skips the keys that it cannot see.
local check = require("moontensor.support.check")
local layers = require("moontensor.support.layers")
local rules = require("moontensor.gradients.rules.define")
local tn = require("moontensor.core").module

local huge, max, min = math.huge, math.max, math.min

local BLOCK = 64
local KEEP = { keepdims = true }

---@class moontensor.Attention
---@field gradient Tensor of the result; the next three are in its dtype, and have all the heads
---@field query Tensor
---@field key Tensor
---@field value Tensor
---@field mask? Tensor with two axes or more
---@field scale number
---@field lead? integer if it is causal, query i sees the keys up to i + lead
---@field sums table<string, Tensor> the gradients that are wanted, so far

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

---The part of a mask, or of its gradient, for some queries and the first keys.
---@param mask Tensor
---@param first integer
---@param last integer
---@param keys integer
---@return Tensor
local function part_of(mask, first, last, keys)
    mask = mask:len(-2) > 1 and mask:slice(-2, first, last) or mask
    return mask:len(-1) > 1 and mask:slice(-1, 1, keys) or mask
end

---How much each query of a block attends to each key.
---@param work moontensor.Attention
---@param scores Tensor
---@param first integer
---@param last integer
---@return Tensor
local function shares_of(work, scores, first, last)
    local keys = scores:len(-1)
    if work.mask then
        local mask = part_of(work.mask, first, last, keys)
        scores = mask.dtype == "bool" and tn.where(mask, scores, -huge)
            or scores + tn.asarray(mask, scores.dtype)
    end
    if work.lead then
        local seen = tn.ones({ last - first + 1, keys }, "bool"):tril(first - 1 + work.lead)
        scores = tn.where(seen, scores, -huge)
    end
    local is_masked = work.mask or work.lead and first + work.lead < 1
    local is_blind = is_masked and tn.stop_gradient(scores):max(-1, KEEP):eq(-huge)
    if not (is_blind and is_blind:any()) then
        return tn.nn.softmax(scores)
    end
    return tn.where(is_blind, 0, tn.nn.softmax(tn.where(is_blind, 0, scores)))
end

---@param sum Tensor
---@param addends Tensor that `sum` broadcasts to
local function add_reduced(sum, addends)
    local axes = {}
    for back = 1, addends.ndim do
        axes[#axes + 1] = sum:len(-back) ~= addends:len(-back) and -back or nil
    end
    sum:add_(axes[1] and addends:sum(axes, KEEP) or addends)
end

---@param work moontensor.Attention
---@param first integer
---@param last integer
---@param keys integer how many they can see
local function add_block(work, first, last, keys)
    local g, sums = work.gradient:slice(-2, first, last), work.sums
    local query, key = work.query:slice(-2, first, last) * work.scale, work.key:slice(-2, 1, keys)
    local shares = shares_of(work, query:matmul(key.mT), first, last)
    local of_shares = g:matmul(work.value:slice(-2, 1, keys).mT)
    local of_scores = shares * (of_shares - (shares * of_shares):sum(-1, KEEP))
    if sums.query then
        sums.query:slice(-2, first, last):add_(of_scores:matmul(key) * work.scale)
    end
    if sums.key then
        sums.key:slice(-2, 1, keys):add_(of_scores.mT:matmul(query))
    end
    if sums.value then
        sums.value:slice(-2, 1, keys):add_(shares.mT:matmul(g))
    end
    if sums.attn_mask then
        add_reduced(part_of(sums.attn_mask, first, last, keys), of_scores)
    end
end

---@param x Tensor
---@param ndim integer
---@return Tensor
local function with_axes(x, ndim)
    return x.ndim < ndim and with_axes(x:expand_dims(1), ndim) or x
end

---Zeros in the batch of `g`, and with the last two axes of `x`.
---@param g Tensor
---@param x Tensor
---@return Tensor
local function zeros_for(g, x)
    local shape = g.shape
    shape[#shape - 1], shape[#shape] = x:len(-2), x:len(-1)
    return tn.zeros(shape, g.dtype)
end

---@param g Tensor
---@param a moontensor.Arguments
---@param wanted table
---@return moontensor.Attention
local function begin(g, a, wanted)
    local work = { gradient = g, sums = {}, mask = a.attn_mask and with_axes(a.attn_mask, g.ndim) }
    for _, name in ipairs({ "query", "key", "value" }) do
        work[name] = repeat_heads(tn.asarray(a[name], g.dtype), a)
        work.sums[name] = wanted[name] and zeros_for(g, a[name])
    end
    work.sums.attn_mask = wanted.attn_mask and tn.zeros(work.mask.shape, g.dtype)
    work.scale = a.scale or (1 / math.sqrt(max(a.query:len(-1), 1)))
    work.lead = a.is_causal == "end" and a.key:len(-2) - g:len(-2) or a.is_causal and 0 or nil
    return work
end

rules.add("nn.scaled_dot_product_attention", {
    by = "query key value attn_mask",
    needs = "query key value attn_mask",
    run = function(g, a, wanted)
        local work = begin(layers.widened(g), a, wanted)
        local queries, keys, sums = g:len(-2), a.key:len(-2), work.sums
        for first = 1, g.size > 0 and queries or 0, BLOCK do
            local last = min(queries, first + BLOCK - 1)
            local seen = min(keys, last + (work.lead or keys))
            if seen > 0 then
                check.scope(add_block, work, first, last, seen)
            end
        end
        return sums.query,
            sums.key and sum_heads(sums.key, a.key),
            sums.value and sum_heads(sums.value, a.value),
            sums.attn_mask
    end,
})
