-- LSTMs and GRUs. The names of the weights say how many layers and directions there are, and C runs
-- one direction of one layer.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local layers = require("moontensor.support.layers")

local tn, internal = core.module, core.internal
local ipairs, next_pair, tostring, type = ipairs, internal.next_pair, tostring, type

local ROLES = { "weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr" }
local IS_ROLE =
    { weight_ih = true, weight_hh = true, bias_ih = true, bias_hh = true, weight_hr = true }

---@class moontensor.Recurrent
---@field gates integer 4 in an LSTM, and 3 in a GRU
---@field prefix string
---@field layers integer
---@field directions integer
---@field roles table<string, boolean> which of ROLES each part has
---@field parts table<string, Tensor>[] by role, for each direction of each layer
---@field units integer
---@field width integer of one direction's output

---@param net moontensor.Recurrent
---@param role string
---@param index integer among the parts
---@return string
local function name_of(net, role, index)
    local layer, direction = math.floor((index - 1) / net.directions), (index - 1) % net.directions
    return ("%s%s_l%d%s"):format(net.prefix, role, layer, direction == 1 and "_reverse" or "")
end

---@param net moontensor.Recurrent
---@param name any
local function note_name(net, name)
    local is_text = type(name) == "string"
    if is_text and name:sub(1, #net.prefix) ~= net.prefix then
        return
    end
    local role, layer, rest = (is_text and name or ""):match(
        "^(%l+_%l+)_l(%d+)(.*)$",
        #net.prefix + 1
    )
    local is_known = IS_ROLE[role] and (rest == "" or rest == "_reverse") and not layer:find("^0.")
    if not is_known or (role == "weight_hr" and net.gates == 3) then
        local start = is_text and name:match("^(.*%.)%l+_%l+_l%d")
        local advice = start and ("; pass {prefix = %q}"):format(start) or ""
        check.fail("unknown name among the weights: %s%s", check.describe(name), advice)
    end
    net.roles[role] = true
    net.layers = math.max(net.layers, tonumber(layer) + 1)
    net.directions = rest == "" and net.directions or 2
end

---@param weights any
---@param gates integer
---@param prefix any
---@param x any
---@return moontensor.Recurrent
local function read_weights(weights, gates, prefix, x)
    if type(weights) ~= "table" then
        check.expected(weights, "weights", "a table of tensors by name")
    elseif type(prefix) ~= "string" then
        check.expected(prefix, "prefix", "a string")
    end
    local net = { gates = gates, prefix = prefix, layers = 1, directions = 1, parts = {} }
    net.roles = { weight_ih = true, weight_hh = true }
    for name in next_pair, weights do
        note_name(net, name)
    end
    net.roles.bias_ih = net.roles.bias_ih or net.roles.bias_hh
    net.roles.bias_hh = net.roles.bias_ih
    for index = 1, net.layers * net.directions do
        net.parts[index] = {}
        for _, role in ipairs(ROLES) do
            local name = net.roles[role] and name_of(net, role, index)
            if name and rawget(weights, name) == nil then
                check.fail("the weights lack %s", name)
            end
            net.parts[index][role] = name and check.float(weights[name], name, x)
        end
    end
    return net
end

---Sets the sizes, and returns the dtype that x and the weights promote to.
---@param net moontensor.Recurrent
---@param x Tensor
---@return string
local function measure(net, x)
    local first, dtype = net.parts[1].weight_hh, layers.check_float(x.dtype)
    if first.ndim ~= 2 or first.size == 0 or first:len(1) % net.gates ~= 0 then
        local name, shape = name_of(net, "weight_hh", 1), tostring(first.shape)
        check.fail("%s must have shape (%d * hidden, outputs), got %s", name, net.gates, shape)
    end
    local sums = first:len(1)
    net.units = math.floor(sums / net.gates)
    net.width = net.roles.weight_hr and first:len(2) or net.units
    local shapes = { weight_hh = { sums, net.width }, weight_hr = { net.width, net.units } }
    shapes.bias_ih, shapes.bias_hh = { sums }, { sums }
    for index, part in ipairs(net.parts) do
        shapes.weight_ih =
            { sums, index <= net.directions and x:len(-1) or net.directions * net.width }
        for _, role in ipairs(ROLES) do
            if part[role] then
                layers.check_shape(part[role], name_of(net, role, index), shapes[role])
                dtype = tn.result_type(dtype, part[role].dtype)
            end
        end
    end
    return layers.check_float(dtype)
end

---A new tensor for one part of the state, of shape (parts, batch, width) or without the batch.
---@param net moontensor.Recurrent
---@param value any
---@param name string
---@param x Tensor
---@param width integer
---@return Tensor
local function start_state(net, value, name, x, width)
    local shape = x.ndim == 3 and { #net.parts, x:len(1), width } or { #net.parts, width }
    local state = tn.zeros(shape, x.dtype)
    if value ~= nil then
        value = check.float(value, name, x)
        layers.check_float(value.dtype)
        state:copy_(layers.check_shape(value, name, shape))
    end
    return state
end

---@param net moontensor.Recurrent
---@param index integer
---@param x Tensor of shape (batch, time, features)
---@param state Tensor[] with a batch axis
---@param out? Tensor
---@return Tensor
local function run_part(net, index, x, state, out)
    local part, dtype = net.parts[index], x.dtype
    local hidden, is_reversed = state[1][index], (index - 1) % net.directions == 1
    local function weight(role) -- with no alias, which an exclusive tensor would refuse
        local given = part[role]
        return given and given.dtype ~= dtype and given:astype(dtype) or given
    end
    local result = internal.recur(x, weight("weight_ih"), weight("weight_hh"), hidden, {
        memory = state[2] and state[2][index],
        bias_ih = part.bias_ih,
        bias_hh = part.bias_hh,
        weight_hr = weight("weight_hr"),
        reverse = is_reversed,
        out = out,
    })
    if x:len(2) > 0 then
        local last = is_reversed and 1 or -1
        hidden:expand_dims(2):copy_(result:slice(2, last, last))
    end
    return result
end

---@param net moontensor.Recurrent
---@param x Tensor
---@param state Tensor[] which it brings up to date
---@param out? Tensor for a single direction
---@return Tensor
local function run_layers(net, x, state, out)
    if x.ndim == 2 then
        local batched = { state[1]:expand_dims(2), state[2] and state[2]:expand_dims(2) }
        return run_layers(net, x:expand_dims(1), batched)[1]
    end
    for index = 1, #net.parts, net.directions do
        local y = run_part(net, index, x, state, index == #net.parts and out or nil)
        x = net.directions == 1 and y or tn.concat({ y, run_part(net, index + 1, x, state) }, 3)
    end
    return x
end

---@param net moontensor.Recurrent
---@param x any
---@param given any[] the state
---@param options table
---@return Tensor outputs
---@return Tensor[] state
local function run(net, x, given, options)
    x = check.float(x, "x", net.parts[1].weight_ih)
    if x.ndim ~= 2 and x.ndim ~= 3 then
        local shapes = "(batch, time, features) or (time, features)"
        check.fail("x must have shape %s, got %s", shapes, tostring(x.shape))
    end
    local dtype = layers.promote(measure(net, x), options)
    x = tn.asarray(x, dtypes.widened(dtype))
    local state = { start_state(net, given[1], net.gates == 4 and "h" or "state", x, net.width) }
    state[2] = net.gates == 4 and start_state(net, given[2], "c", x, net.units) or nil
    local out = options.out
    local fits = tn.is_tensor(out)
        and out.dtype == x.dtype
        and dtype == x.dtype
        and options.where == nil
    local y = run_layers(net, x, state, fits and out or nil)
    for k, part in ipairs(state) do
        state[k] = tn.asarray(part, dtype)
    end
    return rawequal(y, out) and y or layers.deliver(tn.asarray(y, dtype), options), state
end

internal.define({
    name = "nn.lstm",
    kind = "opaque",
    required = "x weights",
    optional = "state",
    options = "prefix out where",
    run = function(x, weights, options)
        local state = options.state
        if state ~= nil and (type(state) ~= "table" or #check.sequence(state, "state") ~= 2) then
            check.expected(state, "state", "a list {h, c}")
        end
        local net = read_weights(weights, 4, check.default(options.prefix, ""), x)
        return run(net, x, state or {}, options)
    end,
})

internal.define({
    name = "nn.gru",
    kind = "opaque",
    required = "x weights",
    optional = "state",
    options = "prefix out where",
    run = function(x, weights, options)
        local net = read_weights(weights, 3, check.default(options.prefix, ""), x)
        local y, state = run(net, x, { options.state }, options)
        return y, state[1]
    end,
})
