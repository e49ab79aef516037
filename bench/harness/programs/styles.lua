-- Puts a whole program into one of our styles, beside a host's heap of live tables.

local tn = require "moontensor"

local make_heap = require "harness.heap"

---@alias State table<string, userdata>

---@class Program
---@field start fun(random: userdata): State
---@field step fun(state: State) in the plain style
---@field in_place? fun(state: State) absent if `step` already keeps its state in place

local styles = {}

---@type table<string, fun(program: Program): fun(state: State)>
local STEPS = {
    plain = function(program)
        return program.step
    end,
    generational = function(program)
        collectgarbage("generational")
        return program.step
    end,
    scope = function(program)
        local step = program.in_place or program.step
        return function(state)
            tn.scope(step, state)
        end
    end,
    fused = function(program)
        return tn.fuse(program.in_place or program.step)
    end,
}

---@param name string
---@return Program
local function find_program(name)
    return require("programs." .. name .. ".ours")
end

---@param name string
---@return State
function styles.start(name)
    return find_program(name).start(tn.random.new(1))
end

---@param name string
---@param style string
---@return fun(state: State)
function styles.step(name, style)
    local make = STEPS[style] or error("the styles are plain, generational, scope and fused", 0)
    return make(find_program(name))
end

---Fills the heap with small tables, which stay alive in `styles.heap`.
---@param megabytes number
---@return number seconds that one full collection then takes
function styles.fill_heap(megabytes)
    styles.heap = make_heap(megabytes)
    local start = os.clock()
    collectgarbage()
    return os.clock() - start
end

---Takes at least one step.
---@param step fun(state: State)
---@param state State
---@param seconds number of CPU time
---@return number[] seconds of each step
function styles.run(step, state, seconds)
    local times, now = {}, os.clock()
    local finish = now + seconds
    repeat
        local before = now
        step(state)
        now = os.clock()
        times[#times + 1] = now - before
    until now >= finish
    return times
end

return styles
