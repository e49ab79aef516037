-- Random chains of views, writes, exports and frees, against a model in plain Lua. A model is
-- {tensor=, cells=, shape=, at=, is_writable=}, where element k in row-major order is cells[at[k]].
local eager = require("spec.hunt.eager")
local guest = require("spec.hunt.guest")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local unpack = runtime.unpack

local chains = {}

local STEPS, MOST_MODELS, MOST_ELEMENTS = 40, 6, 100

local function size_of(shape)
    local size = 1
    for _, length in ipairs(shape) do
        size = size * length
    end
    return size
end

local function index_of(position, shape)
    local index = {}
    position = position - 1
    for axis = #shape, 1, -1 do
        index[axis], position = position % shape[axis] + 1, math.floor(position / shape[axis])
    end
    return index
end

local function position_of(index, shape)
    local position = 0
    for axis, length in ipairs(shape) do
        position = position * length + index[axis] - 1
    end
    return position + 1
end

local function elements(model)
    local list = {}
    for position, cell in ipairs(model.at) do
        list[position] = model.cells[cell]
    end
    return list
end

local function fresh(tensor, shape, cells)
    local at = {}
    for position = 1, #cells do
        at[position] = position
    end
    return { tensor = tensor, shape = shape, cells = cells, at = at, is_writable = true }
end

local function copy_of(model, tensor)
    return fresh(tensor, model.shape, elements(model))
end

-- `origin` turns an index of the view into one of `model`. Without it the order is kept.
local function view_of(model, tensor, shape, origin)
    local at = origin and {} or model.at
    for position = 1, origin and size_of(shape) or 0 do
        at[position] = model.at[position_of(origin(index_of(position, shape)), model.shape)]
    end
    return {
        tensor = tensor,
        shape = shape or model.shape,
        cells = model.cells,
        at = at,
        is_writable = model.is_writable,
    }
end

local function create(rng, dtype, shape)
    if not shape then
        shape = {}
        for axis = 1, rng:integer(1, 5) do
            shape[axis] = rng:integer(1, size_of(shape) > 15 and 1 or 4)
        end
    end
    local cells = rng:integers({ size_of(shape) }, 0, 99)
    return fresh(tn.tensor(cells, dtype):reshape(shape), shape, cells)
end

-- Each takes a model of at least one axis, and may give a new one.
local steps = {}

function steps.slice(model, rng)
    local shape, axis = { unpack(model.shape) }, rng:integer(1, #model.shape)
    local first, last = rng:integer(1, shape[axis]), rng:integer(1, shape[axis])
    local step = rng:integer(1, 2) * (last < first and -1 or 1)
    shape[axis] = math.floor((last - first) / step) + 1
    return view_of(model, model.tensor:slice(axis, first, last, step), shape, function(index)
        index[axis] = first + (index[axis] - 1) * step
        return index
    end)
end

function steps.row(model, rng)
    local row = rng:integer(1, model.shape[1])
    return #model.shape > 1
        and view_of(model, model.tensor[row], { unpack(model.shape, 2) }, function(index)
            return { row, unpack(index) }
        end)
end

function steps.moveaxis(model, rng)
    local shape = { unpack(model.shape) }
    local from, to = rng:integer(1, #shape), rng:integer(1, #shape)
    table.insert(shape, to, (table.remove(shape, from)))
    return view_of(model, model.tensor:moveaxis(from, to), shape, function(index)
        table.insert(index, from, (table.remove(index, to)))
        return index
    end)
end

function steps.reshape(model, rng)
    local shape, left = {}, #model.at
    while left > 1 or #shape == 0 do
        local length = #shape < 6 and rng:integer(1, 5) or left
        if left % length == 0 then
            shape[#shape + 1], left = length, math.floor(left / length)
        end
    end
    local is_view, view = pcall(tn.reshape, model.tensor, shape, { copy = false })
    return is_view and view_of(model, view, shape)
        or fresh(model.tensor:reshape(shape), shape, elements(model))
end

function steps.broadcast(model)
    local shape = { 2, unpack(model.shape) }
    local view = view_of(model, model.tensor:broadcast_to(shape), shape, function(index)
        return { unpack(index, 2) }
    end)
    view.is_writable = false
    return #view.at <= MOST_ELEMENTS and view
end

function steps.readonly(model)
    local view = view_of(model, model.tensor:readonly())
    view.is_writable = false
    return view
end

function steps.take(model, rng)
    local rows = rng:integers({ model.shape[1] }, 1, model.shape[1])
    local taken = view_of(model, nil, model.shape, function(index)
        index[1] = rows[index[1]]
        return index
    end)
    return copy_of(taken, model.tensor[tn.tensor(rows)])
end

function steps.exclusive(model)
    return copy_of(model, tn.exclusive(model.tensor):into_tensor())
end

function steps.ticket(model)
    return view_of(model, tn.receive(tn.send(model.tensor)))
end

-- Through another library and back. An export copies what has a negative stride.
function steps.export(model)
    local is_shared, capsule = pcall(tn.to_dlpack, model.tensor, { copy = false })
    capsule = is_shared and capsule or model.tensor:to_dlpack({ copy = true })
    local tensor = tn.from_dlpack(tn.capsule(peer.relay(capsule:release()), "dltensor_versioned"))
    return is_shared and view_of(model, tensor) or copy_of(model, tensor)
end

function steps.scope(model)
    return view_of(
        model,
        tn.scope(function()
            return model.tensor:flip():flip()
        end)
    )
end

-- `new_value(position, old)` is asked about every element before any changes.
local function write(model, action, new_value)
    local ok, message = pcall(action)
    assert(ok == model.is_writable, message or "wrote to a read-only view")
    local list = ok and elements(model) or {}
    for position, old in ipairs(list) do
        list[position] = new_value(position, old)
    end
    for position, value in ipairs(list) do
        model.cells[model.at[position]] = value
    end
end

function steps.set(model, rng)
    local chosen, value = rng:integer(1, #model.at), rng:integer(0, 99)
    local arguments = index_of(chosen, model.shape)
    arguments[#arguments + 1] = value
    write(model, function()
        model.tensor:set(unpack(arguments))
    end, function(position, old)
        return position == chosen and value or old
    end)
end

function steps.mask(model, rng)
    local bound = rng:integer(0, 99)
    write(model, function()
        model.tensor[model.tensor:gt(bound)] = 7
    end, function(_, old)
        return old > bound and 7 or old
    end)
end

function steps.overlapping_copy(model)
    local source = elements(model)
    write(model, function()
        model.tensor:copy_(model.tensor:flip())
    end, function(position)
        return source[#source + 1 - position]
    end)
end

-- The other operand is a reversed view of this one, or new and perhaps of another dtype.
function steps.minimum(model, rng)
    local other = rng:integer(0, 1) == 0 and create(rng, "uint8", model.shape) or model
    local source = elements(other)
    write(model, function()
        tn.minimum(model.tensor, other.tensor:flip(), model.tensor)
    end, function(position, old)
        return math.min(old, source[#source + 1 - position])
    end)
end

local step_names = require("spec.hunt.values").sorted_keys(steps)

local function verify(model)
    local tensor, wanted = model.tensor, elements(model)
    assert(table.concat(tensor.shape, " ") == table.concat(model.shape, " "), "the shape differs")
    assert(tensor.is_writable == model.is_writable, "is_writable differs")
    for position, value in ipairs(tensor:flatten():totable()) do
        assert(value == wanted[position], "an element differs")
    end
end

-- Either frees the tensor or leaves it to the collector.
local function retire(models, rng)
    local tensor = table.remove(models, rng:integer(1, #models)).tensor
    if rng:integer(0, 1) == 0 then
        tensor:free()
        assert(not tensor.is_valid and not pcall(tn.sum, tensor), "a freed tensor is usable")
    end
end

local function run_chain(dtype, rng, eager_steps)
    local models, history = {}, dtype .. ":"
    for step = 1, STEPS do
        models[1] = models[1] or create(rng, dtype)
        local name, model = rng:choice(step_names), rng:choice(models)
        history = history .. " " .. name
        guest.begin(history)
        if step > STEPS - eager_steps then
            eager.start()
        end
        models[#models + 1] = steps[name](model, rng) or nil
        eager.stop()
        if #models > MOST_MODELS or rng:integer(1, 8) == 1 then
            retire(models, rng)
        end
        for _, survivor in ipairs(models) do
            verify(survivor)
        end
        guest.count("steps")
    end
end

function chains.targets()
    local targets = {}
    for name in ("uint8 int16 float16 int32 float32 int64 float64"):gmatch("%S+") do
        targets[#targets + 1] = { name = name }
    end
    return targets
end

function chains.try(target, rng, effort)
    runtime.collect()
    local before = tn.memory().live
    for chain = 1, 3 * effort do
        run_chain(target.name, rng, chain % 3 == 0 and 4 or 0)
    end
    runtime.collect()
    for _ = 1, STEPS do -- each export in a chain holds the one before it
        collectgarbage()
    end
    assert(tn.memory().live == before and peer.relays() == 0, "memory leaked")
end

return chains
