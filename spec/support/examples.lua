-- Every public function, with good calls of it that start from those in the reference's examples.
local tn = require("moontensor")
local catalog = require("moontensor.help.catalog")
local core = require("moontensor.core")
local runtime = require("spec.support.runtime")
local hunt_values = require("spec.hunt.values")

local pack, sorted_keys, unpack = hunt_values.pack, hunt_values.sorted_keys, runtime.unpack
local generator_metatable = debug.getmetatable(tn.random.new(1))

-- These act on more than their arguments, trust an address, or give arbitrary results.
local LEFT_OUT = {}
for name in
    ([[configure print_options memory empty empty_like data_ptr wrap capsule fuse send
    receive discard load load_csv mmap save save_csv help random.new]]):gmatch("%S+")
do
    LEFT_OUT[name] = true
end

local MOST_CALLS = 24 -- of one function, from the examples

local function has_elements(value)
    return tn.is_tensor(value) and value.is_valid and not value.is_unsized
end

-- Rebuilds nested tables, with `change(tensor)` in the place of each tensor that has elements.
local function map(value, change)
    if has_elements(value) then
        return change(value)
    elseif rawequal(debug.getmetatable(value), generator_metatable) then
        return value:copy()
    elseif type(value) ~= "table" then
        return value
    end
    local copy = {}
    for _, key in ipairs(sorted_keys(value)) do
        copy[key] = map(value[key], change)
    end
    return setmetatable(copy, debug.getmetatable(value))
end

local function copy_of(tensor)
    return tensor.is_exclusive and tn.exclusive(tensor) or tensor:copy()
end

local function run_examples()
    local settings, print_options = tn.configure(), tn.print_options()
    for _, topic in ipairs(catalog.topics) do
        for _, entry in ipairs(topic.entries) do
            local prints = entry.name == "help" or entry.name:find("^plot%.")
            local example = not prints and entry.example or "nil"
            local head, last = example:match("^(.-)([^\n]*)%s*$")
            local ok, chunk = pcall(runtime.compile, "local tn = ... " .. head .. "return " .. last)
            pcall(ok and chunk or runtime.compile("local tn = ... " .. example), tn)
            tn.configure(settings)
            tn.print_options(print_options)
        end
    end
end

local function holders()
    local found =
        { [tn] = "", [core.methods] = "Tensor:", [generator_metatable.__index] = "Generator:" }
    for name, value in pairs(tn) do
        if type(value) == "table" then
            found[value] = name .. "."
        end
    end
    return found
end

-- By name: the function, and the arguments of each outermost call that the examples make of it.
local function collect_calls()
    run_examples() -- loads the parts, which would else keep the spies
    local targets, spied, is_busy = {}, {}, false
    local function finish(ok, ...)
        is_busy = false
        if not ok then
            error((...), 0)
        end
        return ...
    end
    for holder, prefix in pairs(holders()) do
        for _, key in ipairs(sorted_keys(holder)) do
            local run = holder[key]
            if type(run) == "function" then
                local name = holder == core.methods and rawget(tn, key) and key or prefix .. key
                targets[name] = targets[name] or { run = run }
                spied[#spied + 1] = { holder, key, run }
                rawset(holder, key, function(...)
                    if is_busy then
                        return run(...)
                    end
                    is_busy = true
                    table.insert(targets[name], map(pack(...), copy_of))
                    return finish(pcall(run, ...))
                end)
            end
        end
    end
    local ok, message = pcall(run_examples)
    for _, place in ipairs(spied) do
        rawset(place[1], place[2], place[3])
    end
    assert(ok, message)
    return targets
end

local function pair(dtype)
    return tn.tensor({ { 4, 1 }, { 1, 3 } }, dtype)
end

local function succeeds(run, arguments)
    return (pcall(run, unpack(map(arguments, copy_of), 1, arguments.n)))
end

-- The examples mostly pass tables. This has a tensor for each that the function takes as one.
local function with_tensors(run, call)
    local arguments = map(call, copy_of)
    for index = 1, call.n do
        local given = arguments[index]
        local ok, tensor = pcall(tn.tensor, given)
        for _, dtype in ipairs(type(given) == "table" and ok and { tensor.dtype, "int64" } or {}) do
            arguments[index] = tensor:astype(dtype)
            if succeeds(run, arguments) then
                break
            end
            arguments[index] = given
        end
    end
    return arguments
end

-- Good calls with tensors, also for a function that no example calls, and with `out` and `where`.
local function calls_of(name, target)
    if LEFT_OUT[name] then
        return {}
    end
    local calls = {}
    local function offer(arguments)
        calls[#calls + 1] = succeeds(target.run, arguments) and arguments or nil
    end
    for index = 1, math.min(#target, MOST_CALLS) do
        offer(with_tensors(target.run, target[index]))
    end
    offer(pack(pair()))
    offer(pack(pair("int32")))
    offer(pack(pair(), pair()))
    offer(pack(pair("int32"), pair("int8")))
    offer(pack(pair(), 1, 2))
    offer(pack(pair():astype("complex128")))
    offer(pack({ pair(), pair() }))
    offer(pack(tn.random.new(1), pair()))
    for index = 1, #calls do
        local call = calls[index]
        local result = target.run(unpack(map(call, copy_of), 1, call.n))
        if has_elements(result) then
            local out, where = tn.ones_like(result), tn.zeros(result.shape, "bool")
            where:reshape(-1):slice(1, 1, math.min(where.size, 1)):fill_(true)
            for _, options in ipairs({
                { out = out },
                { out = out, where = where },
                { where = where },
            }) do
                local longer = map(call, copy_of)
                longer.n = call.n + 1
                longer[longer.n] = options
                offer(longer)
            end
        end
    end
    return calls
end

local function add_other_calls(targets)
    local x = tn.arange(0, 12):reshape(3, 4):astype("float64")
    local rows, mask = tn.tensor({ 3, 1 }, "int32"), x:gt(5)
    for name, run in pairs(debug.getmetatable(x)) do
        if type(run) == "function" and name ~= "__gc" then
            targets["Tensor:" .. name] = { run = run }
        end
    end
    -- Lua never calls these with any other number of arguments.
    for _, name in ipairs({ "Tensor:__unm", "Tensor:__bnot", "Tensor:__index" }) do
        local run = targets[name].run
        targets[name].run = function(first, second)
            return run(first, second or first)
        end
    end
    for _, key in ipairs({
        2,
        "T",
        "mT",
        mask,
        rows,
        { rows, rows },
        { 2, 3 },
        { {}, { step = -2 } },
    }) do
        table.insert(targets["Tensor:__index"], pack(x, key))
        table.insert(targets["Tensor:__newindex"], pack(x, key, 7))
        table.insert(targets["Tensor:__newindex"], pack(x, key, tn.tensor(7)))
    end
    for name, plot in pairs(tn.plot) do
        targets["plot." .. name] = {
            run = function(tensor)
                return plot(tensor, { format = "svg" })
            end,
        }
    end
    targets["rows, iterated"] = {
        run = function(tensor)
            local seen = {}
            for _, row in tensor:rows() do
                for _, element in row:rows() do
                    seen[#seen + 1] = element
                end
            end
            return seen
        end,
    }
end

return {
    calls_of = calls_of,
    copy_of = copy_of,
    has_elements = has_elements,
    map = map,
    targets = function()
        local targets = collect_calls()
        add_other_calls(targets)
        return targets
    end,
}
