-- For the specs of tn.fuse.
local internal = require("moontensor.core").internal

local fusion = {}

-- Has the specs of a file or block record even tiny tensors, which would otherwise run at once.
function fusion.record_everything(before_each, after_each)
    local usual
    before_each(function()
        usual = internal.fusion_threshold(1)
    end)
    after_each(function()
        internal.fusion_threshold(usual)
    end)
end

-- The passes over memory that a call makes, and the bytes that it gives to intermediate results.
function fusion.cost(fn, ...)
    local passes_before, bytes_before = internal.fusion_counts()
    fn(...)
    local passes, bytes = internal.fusion_counts()
    return passes - passes_before, bytes - bytes_before
end

return fusion
