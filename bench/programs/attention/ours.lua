-- Causal attention of 4 heads over 128 tokens, with the softmax written out.

local tn = require "moontensor"

local function attend(s)
    local scores = s.q:matmul(s.k.mT) / math.sqrt(s.q:len(3))
    scores = tn.where(s.visible, scores, -1e9)
    local weights = (scores - scores:max(3, { keepdims = true })):exp()
    return (weights / weights:sum(3, { keepdims = true })):matmul(s.v)
end

return {
    start = function(random)
        local shape = { 4, 128, 32 }
        return {
            q = random:normal(shape, "float32"),
            k = random:normal(shape, "float32"),
            v = random:normal(shape, "float32"),
            visible = tn.tril(tn.ones({ 128, 128 }, "bool")),
            attended = tn.zeros(shape, "float32"),
        }
    end,
    step = function(s)
        s.attended = attend(s)
    end,
    in_place = function(s)
        s.attended:copy_(attend(s))
    end,
}
