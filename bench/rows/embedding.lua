-- Each figure is taken inside a host, spec/embed/host.c, which `make bench` builds and names.
local checkout = assert(os.getenv("MOONTENSOR_BENCH_CHECKOUT"), "run the benchmark through make")
local run = assert(package.loadlib(assert(os.getenv("MOONTENSOR_BENCH_HOST")), "luaopen_host"))()

local FRAMES = [[
    local position, velocity = tn.ones({ 10000, 2 }, "float32"), tn.ones({ 10000, 2 }, "float32")
    local gravity, turn = tn.tensor({ 0, -0.1 }, "float32"), tn.eye(2, "float32")
    local change, is_below = tn.empty_like(position), tn.empty(10000, "bool")
    local height, climb = position.T[2], velocity.T[2]
    local below, centre = { where = is_below }, { axis = 1, out = tn.empty(2, "float32") }
    local function frames(count)
        for _ = 1, count do
            velocity:add_(gravity)
            position:add_(tn.mul(velocity, 1 / 64, change))
            tn.lt(height, 0, is_below)
            climb:mul_(-1, below)
            height:abs_()
            tn.matmul(position, turn, change)
            change:mean(centre)
        end
    end
    local function allocated()
        return select(2, host.allocated()) + collectgarbage("count") * 1024
    end
    collectgarbage("stop")
    for _ = 1, 3 do
        frames(200)
    end
    local before = allocated()
    frames(1000)
    return (allocated() - before) / 1000
]]

local INTERRUPTS = [[
    local size, patience, worst = %d, %f, 0
    for _, operation in ipairs(dofile(%q)%s) do
        tn.scope(function()
            local gap, message = host.longest_gap(operation.prepare(size), patience)
            assert(not message or message:find("interrupted"), message)
            if gap > 0.05 then
                io.stderr:write(("%%6.0f ms unpolled: %%s\n"):format(1e3 * gap, operation.name))
            end
            worst = math.max(worst, gap)
        end)
        collectgarbage()
    end
    return 1e3 * worst
]]

local function longest_gap(list, size, patience, sandboxed)
    local operations = checkout .. "/spec/embed/long_operations.lua"
    local source = INTERRUPTS:format(size, patience, operations, list)
    return tonumber(run({ threads = 1, sandboxed = sandboxed }, source))
end

return {
    ---Calls to the host's allocator, plus bytes of Lua's heap.
    frame_allocations = function()
        return tonumber(run({ allocator = true, threads = 1 }, FRAMES))
    end,

    interrupt_delay = function(size, patience)
        return longest_gap("", size, patience)
    end,

    sandbox_delay = function(size, patience)
        return longest_gap(".in_sandbox", size, patience, true)
    end,

    lapack_delay = function(size, patience)
        return longest_gap(".by_lapack", size, patience)
    end,
}
