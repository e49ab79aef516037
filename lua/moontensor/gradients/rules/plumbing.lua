-- The functions that compute nothing: views, facts, scopes and checks.
local rules = require("moontensor.gradients.rules.define")

rules.pass([[alias readonly permute_dims moveaxis matrix_transpose squeeze expand_dims flip
    broadcast_to sliding_window slice linalg.diagonal with_layout __pairs __ipairs
    len __len is_tensor can_cast isdtype finfo iinfo broadcast_shapes dlpack_device
    scope keep free __close fuse borrow memory info configure __eq __lt __le equal]])
rules.pass([[internal.define internal.announce internal.poll internal.unset internal.dtype_rows
    internal.describe internal.is_light_userdata internal.expected internal.integer internal.flag
    internal.choice internal.options internal.sequence internal.axis internal.axes
    internal.place_of internal.view_at internal.is_sole internal.set_tracer internal.settle]])

rules.constant("zeros_like ones_like empty_like result_type")

-- These only show a value.
rules.constant("help plot.bar plot.histogram plot.image plot.line plot.scatter")

-- Its fields are numbers that a script may compute with.
rules.refuse("describe")
