-- Copies, casts and assignments, and indexing with brackets.
local core = require("moontensor.core")
local rules = require("moontensor.gradients.rules.define")

local tn, internal = core.module, core.internal
local ipairs, type, unpack = ipairs, type, table.unpack or unpack

local FROM_ZERO = { base = 0 }

---@param g Tensor
---@return Tensor
local function unchanged(g)
    return g
end

rules.add("copy contiguous astype asarray frozen", { by = "x", casts = true, run = unchanged })
rules.add("tensor", { by = "values", casts = true, run = unchanged })
rules.add("full", { by = "fill_value", casts = true, run = unchanged })
rules.add("full_like", { by = "fill_value", ignores = "x", casts = true, run = unchanged })
rules.add("internal.deliver", {
    -- The call itself would free a tensor that it makes a number of, before its step was recorded.
    rewrite = function(a)
        if a.where ~= nil then
            return internal.trace(false, internal.deliver, a.result, { where = a.where }) -- it raises
        end
        return a.result.ndim == 0 and a.result:expand_dims(1)[1] or a.result
    end,
})
rules.add("internal.array internal.stored internal.factor internal.float internal.compared", {
    names = "value name other",
    by = "value",
    ignores = "other",
    casts = true,
    run = unchanged,
})

rules.add("reshape flatten", {
    by = "x",
    run = function(g, a)
        return g:reshape(a.shapes.x)
    end,
})

rules.add("copy_", { assigns = "source" })
rules.add("fill_", { assigns = "value" })

---A key that picks a view with one more axis, so that even one element is a view.
---@param key any
---@return table? key unless it holds a tensor, and so picks a copy
local function viewing(key)
    local entries = type(key) == "table" and key or { key }
    for _, entry in ipairs(entries) do
        if tn.is_tensor(entry) then
            return nil
        end
    end
    return { tn.newaxis, unpack(entries) }
end

---@param shape integer[]
---@param key any
---@return Tensor positions from 0 in row-major order, of the elements that the key picks
local function positions_of(shape, key)
    local size = 1
    for _, length in ipairs(shape) do
        size = size * length
    end
    return tn.asarray(tn.arange(0, size, "int64"):reshape(shape)[key], "int64")
end

rules.add("__index", {
    by = "tensor",
    into = function(sum, g, a)
        local key = viewing(a.key)
        if key then
            sum[key]:add_(g)
            return
        end
        local flat = tn.zeros(sum.size, sum.dtype)
        flat:index_add_(positions_of(sum.shape, a.key):flatten(), g:flatten(), FROM_ZERO)
        sum:add_(flat:reshape(sum.shape))
    end,
})

---@param x Tensor
---@param key any
---@param value any
local function assign(x, key, value)
    local view = viewing(key)
    local part = view and x[view] or positions_of(x.shape, key):expand_dims(1)
    while tn.is_tensor(value) and value.ndim > part.ndim and value:len(1) == 1 do
        value = value:squeeze(1)
    end
    if view then
        part:copy_(value)
    else
        x:put_(part, value, FROM_ZERO)
    end
end

rules.add("__newindex", {
    rewrite = function(a)
        assign(a.x, a.key, a.value)
    end,
})

rules.add("set", {
    rewrite = function(a)
        local key = {}
        while a[#key + 3] ~= nil do
            key[#key + 1] = a[#key + 2]
        end
        if #key ~= a.tensor.ndim then
            error(("needs %d indices and a value"):format(a.tensor.ndim), 0)
        end
        assign(a.tensor, key, a[#key + 2])
    end,
})

-- Both the function and the iterator that it returns.
rules.add("rows", {
    rewrite = function(a)
        if a.index == nil then
            return internal.trace(false, tn.rows, a.x)
        elseif a.index < #a.x then
            return a.index + 1, a.x[a.index + 1]
        end
    end,
})
