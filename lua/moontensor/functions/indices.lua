-- Functions whose results are indices: of elements, and of an order.
local core = require("moontensor.core")
local check = require("moontensor.support.check")

local tn, internal = core.module, core.internal
local ipairs, tostring, type = ipairs, tostring, type

local FROM_ZERO = { base = 0 }

internal.define({
    name = "argwhere",
    method = true,
    required = "x",
    options = "base",
    run = function(x, options)
        local columns = { tn.nonzero(x, options) }
        return #columns == 1 and columns[1]:expand_dims(2) or tn.stack(columns, 2)
    end,
})

---@param keys any
---@return integer count
---@return fun(k: integer): Tensor
local function sorting_keys(keys)
    if tn.is_tensor(keys) and keys.ndim > 1 then
        keys = keys:contiguous()
        return #keys, function(k)
            return keys[k]
        end
    elseif type(keys) ~= "table" then
        check.expected(keys, "keys", "a list of tensors, or a tensor with two or more axes")
    end
    local list = check.sequence(keys, "keys")
    for k, key in ipairs(list) do
        list[k] = tn.is_tensor(key) and key or check.array(key, "key #" .. k)
        if list[k].ndim == 0 or list[k].shape ~= list[1].shape then
            local shapes = tostring(list[1].shape)
                .. (k > 1 and " and " .. tostring(list[k].shape) or "")
            check.fail("the keys must have one shape, with at least one axis, got %s", shapes)
        end
    end
    return #list, function(k)
        return list[k]
    end
end

---Sorts by one more key. The sort is stable, so its ties keep the order of the keys before it.
---@param order Tensor
---@param key Tensor
---@param axis integer
---@return Tensor
local function reordered(order, key, axis)
    local moves = key:take_along_axis(order, axis, FROM_ZERO):argsort(axis, FROM_ZERO)
    return order:take_along_axis(moves, axis, FROM_ZERO)
end

internal.define({
    name = "lexsort",
    required = "keys",
    options = "axis base",
    run = function(keys, options)
        local base, count, key_at = check.base(options), sorting_keys(keys)
        if count == 0 then
            check.fail("needs at least one key")
        end
        local first = key_at(1)
        local axis = check.axis(check.default(options.axis, -1), first.ndim)
        local order = first:argsort(axis, FROM_ZERO)
        for k = 2, order.size > 0 and count or 0 do
            local before = order
            order = check.scope(reordered, before, key_at(k), axis)
            before:free()
        end
        return order:add_(base)
    end,
})
