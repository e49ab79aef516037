-- The functions that compute nothing: views, facts, scopes and checks.
local rules = require("moontensor.gradients.rules.define")
local tapes = require("moontensor.gradients.tape")
local core = require("moontensor.core")

local trace = core.internal.trace

rules.pass([[alias readonly permute_dims moveaxis matrix_transpose squeeze expand_dims flip
    broadcast_to sliding_window slice linalg.diagonal with_layout __pairs __ipairs
    len __len is_tensor result_type can_cast isdtype finfo iinfo broadcast_shapes dlpack_device
    scope keep free __close fuse borrow memory info configure __lt __le equal]])
rules.pass([[internal.define internal.announce internal.poll internal.unset internal.dtype_rows
    internal.describe internal.expected internal.integer internal.flag
    internal.choice internal.options internal.sequence internal.axis internal.axes
    internal.place_of internal.view_at internal.is_sole internal.set_tracer]])

rules.constant("zeros_like ones_like empty_like __eq")

-- These only show a value.
rules.constant("describe help plot.bar plot.histogram plot.image plot.line plot.scatter")

-- Foreign code is about to run, and may write to any memory that it shares.
rules.add("internal.settle", {
    sees_all = true,
    rewrite = function(_, tape)
        trace(false, tapes.before_write, tape)
        trace(false, core.internal.settle)
    end,
})
