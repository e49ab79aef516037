-- L-BFGS, as in Nocedal and Wright's "Numerical Optimization".
--
-- No fixed tolerance suits every scale of value and argument, so by default a *round* goes on until
-- rounding stops its progress. Unknowns of very different sizes can stop it early, so the next
-- round starts afresh and measures each unknown by its own size, and the one after is plain again.
-- The search ends with a round that gains nothing. It has converged if the slope turns upwards
-- close by, which it does not at the edge of a function's domain, or on a descent without end.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local line_search = require("moontensor.optim.line_search")
local new_objective = require("moontensor.optim.objective")

local tn, internal = core.module, core.internal
local abs, huge, type = math.abs, math.huge, type

local PATIENCE = 3 -- iterations in a row that gain nothing
local CLOSE_BY = 1e-2 -- of the largest size that an unknown has had

---@class moontensor.Search
---@field objective moontensor.Objective
---@field point moontensor.Point the lowest so far
---@field reach Tensor the largest size that each unknown has had
---@field iterations integer
---@field max_iterations integer
---@field history integer
---@field tolerance number

---@class moontensor.Curvature
---@field move Tensor
---@field change Tensor of the gradient
---@field product number of those two

---@param gradient Tensor
---@param units Tensor|number
---@return Tensor direction of length 1 in those units
local function steepest(gradient, units)
    local scaled = gradient * units
    return scaled / -tn.linalg.vector_norm(scaled) * units
end

---@param gradient Tensor
---@param memory moontensor.Curvature[] the oldest first
---@param units Tensor|number
---@return Tensor direction to the least of the quadratic that the memory describes
local function quasi_newton(gradient, memory, units)
    local direction, weights, last = -gradient, {}, memory[#memory]
    for k = #memory, 1, -1 do
        weights[k] = memory[k].move:dot(direction) / memory[k].product
        direction:subtract_(memory[k].change * weights[k])
    end
    local norm = tn.linalg.vector_norm(last.change * units)
    direction:multiply_(units):multiply_(last.product / norm / norm):multiply_(units)
    for k = 1, #memory do
        local weight = weights[k] - memory[k].change:dot(direction) / memory[k].product
        direction:add_(memory[k].move * weight)
    end
    return direction
end

---@param search moontensor.Search
---@return boolean
local function is_flat(search)
    return search.point.gradient:abs():le(search.tolerance):all()
end

---Takes the search to a point that is no higher.
---@param search moontensor.Search
---@param point moontensor.Point
---@param memory moontensor.Curvature[]
---@return boolean has_gained more than rounding could
---@return boolean is_curved upwards, as a quadratic with a least value is
local function advance(search, point, memory)
    local from, epsilon = search.point, search.objective.epsilon
    local move, change = point.x - from.x, point.gradient - from.gradient
    local product = move:dot(change)
    memory[#memory + 1] = { move = move, change = change, product = product }
    if #memory > search.history then
        table.remove(memory, 1)
    end
    search.point, search.iterations = point, search.iterations + 1
    search.reach:maximum_(point.x:abs())
    -- The second test ends an approach to a value of 0 at 0, where rounding is ever finer.
    local has_gained = from.value - point.value > epsilon * abs(from.value)
        and move:abs():gt(search.reach * (epsilon * epsilon)):any()
    return has_gained, product > 0 and product < huge
end

---@param search moontensor.Search
---@param units Tensor|number
---@return boolean has_gained
local function run_round(search, units)
    local memory, idle, has_gained = {}, 0, false
    while idle < PATIENCE and search.iterations < search.max_iterations and not is_flat(search) do
        local gradient = search.point.gradient
        local direction = memory[1] and tn.scope(quasi_newton, gradient, memory, units)
            or steepest(gradient, units)
        local point = tn.scope(line_search, search.objective, search.point, direction)
        if not point then
            break
        end
        local gains, is_curved = advance(search, point, memory)
        idle, has_gained = gains and 0 or idle + 1, has_gained or gains
        if not is_curved then
            break
        end
    end
    return has_gained
end

---@param sizes Tensor
---@return Tensor
local function units_of(sizes)
    return tn.where(sizes:gt(0), sizes, 1)
end

---@param search moontensor.Search
---@return boolean
local function turns_close_by(search)
    local point, epsilon = search.point, search.objective.epsilon
    local direction, step = steepest(point.gradient, units_of(search.reach)), epsilon
    repeat
        step = step * 32
        local probe = search.objective.at(point.x + direction * step)
        if not probe.is_finite or probe.gradient:dot(direction) >= 0 then
            return probe.is_finite
        end
    until step >= CLOSE_BY
    return false
end

---@param search moontensor.Search
---@return boolean converged
local function run_rounds(search)
    run_round(search, 1)
    local is_relative = true
    while run_round(search, is_relative and units_of(search.point.x:abs()) or 1) do
        is_relative = not is_relative
    end
    return is_flat(search) or search.iterations < search.max_iterations and turns_close_by(search)
end

---@param read fun(value: any, name: string): number
---@param options table
---@param name string
---@param default number
---@param least number
---@return number
local function option(read, options, name, default, least)
    local value = read(check.default(options[name], default), name)
    return value >= least and value or check.expected(value, name, "at least " .. least)
end

---@param fn any
---@param start any
---@param options table
---@return moontensor.Search
local function new_search(fn, start, options)
    if type(fn) ~= "function" then
        check.expected(fn, "fn", "a function")
    end
    return {
        max_iterations = option(check.integer, options, "max_iterations", 10000, 0),
        history = option(check.integer, options, "history", 10, 1),
        tolerance = option(check.number, options, "tolerance", 0, 0),
        objective = new_objective(fn, start),
        iterations = 0,
    }
end

internal.define({
    name = "optim.minimize",
    required = "fn start",
    options = "tolerance max_iterations history",
    calls_back = true,
    run = function(fn, start, options)
        local search = check.within(nil, new_search, fn, start, options)
        local first = search.objective.at(search.objective.start)
        if not first.is_finite then
            local value = check.describe(first.value)
            check.fail("start, its value and its gradient must be finite; the value is %s", value)
        end
        search.point, search.reach = first, first.x:abs()
        local outcome = { converged = run_rounds(search) }
        outcome.iterations = search.iterations
        return search.objective.argument(search.point.x), search.point.value, outcome
    end,
})
