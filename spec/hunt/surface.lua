-- Every public function, found by walking the module, with good calls of it to start from. These
-- are the calls that the reference's examples and spec/hunt/workloads.lua make.
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local core = values.core

-- These trust a pointer, and a changed argument would make a true one false.
local TRUSTING = { wrap = true, capsule = true }

-- These only ever raise, to say what to use instead.
local REFUSING = { equal = true, ["Tensor:__le"] = true, ["Tensor:__lt"] = true }

local LARGEST_CALL = 2 ^ 17

local function add_functions(targets, prefix, holder)
    for _, key in ipairs(values.sorted_keys(holder)) do
        local value = rawget(holder, key)
        local is_twin = holder == core.methods and rawget(tn, key) ~= nil
        if type(value) == "function" then
            local name = (is_twin and "" or prefix) .. key
            local target = targets[name] or { name = name, run = value, calls = {}, places = {} }
            target.places[holder] = key
            targets[#targets + 1] = not targets[name] and target or nil
            targets[name] = target
        elseif type(value) == "table" and holder == tn then
            add_functions(targets, key .. ".", value)
        end
    end
end

local function add_object(targets, prefix, object)
    local metatable = debug.getmetatable(object)
    add_functions(targets, prefix, metatable)
    if type(metatable.__index) == "table" then
        add_functions(targets, prefix, metatable.__index)
    end
end

local function walk()
    local targets = {}
    add_functions(targets, "", tn)
    add_functions(targets, "Tensor:", core.methods)
    add_object(targets, "Tensor:", tn.zeros({ 1 }))
    add_object(targets, "Shape:", tn.zeros({ 1 }).shape)
    add_object(targets, "Generator:", tn.random.new(1))
    add_object(targets, "Capsule:", tn.zeros({ 1 }):to_dlpack())
    return targets
end

local function read_reference()
    local entries = {}
    for _, topic in ipairs(require("moontensor.help.topics")) do
        local name = "moontensor.help.reference." .. topic
        for _, entry in ipairs(require(name).entries or {}) do
            entries[#entries + 1] = entry
        end
        package.loaded[name] = nil
    end
    return entries
end

local function compile_example(text)
    local head, last = text:match("^(.-)([^\n]*)%s*$")
    local prefix = "local tn = ... "
    local ok, chunk = pcall(runtime.compile, prefix .. head .. "return " .. last)
    return ok and chunk or runtime.compile(prefix .. text)
end

local function place(target, value)
    for holder, key in pairs(target.places) do
        rawset(holder, key, value)
    end
end

-- A call is kept for good, so a large one would leave the others little of the host's memory.
local function is_small(arguments)
    local bytes = 0
    values.map(arguments, function(tensor)
        bytes = bytes + (tensor.is_valid and not tensor.is_unsized and tensor.nbytes or 0)
    end)
    return bytes <= LARGEST_CALL
end

-- Runs `action`, and notes each outermost call that succeeds.
local function record(targets, action)
    local is_busy = false
    local function leave(was_busy, ...)
        is_busy = was_busy
        return ...
    end
    local function finish(target, arguments, ok, ...)
        local text = values.describe_call(target.name, arguments)
        local is_wanted = not target.calls[text]
            and not TRUSTING[target.name]
            and is_small(arguments)
        is_busy = false
        if not ok then
            error((...), 0)
        end
        if is_wanted then
            target.calls[text], target.calls[#target.calls + 1] = true, arguments
        end
        local made = ...
        if target.name:find("grad$") then
            -- The calls that it makes are given the tape itself, and traced tensors.
            return function(...)
                local was_busy = is_busy
                is_busy = true
                return leave(was_busy, made(...))
            end
        end
        return ...
    end
    for _, target in ipairs(targets) do
        if not target.name:find(":__") then
            place(target, function(...)
                if is_busy then
                    return target.run(...)
                end
                is_busy = true
                return finish(target, values.clone(values.pack(...)), pcall(target.run, ...))
            end)
        end
    end
    action()
    for _, target in ipairs(targets) do
        place(target, target.run)
    end
end

local function pair()
    return tn.tensor({ { 4, 1 }, { 1, 3 } })
end

-- For a function that no example calls.
local function guess_call(target)
    local guesses = {
        values.pack(pair(), pair()),
        values.pack(pair()),
        values.pack(pair(), 1, 2),
        values.pack(pair():astype("int32"), pair():astype("int8")),
        values.pack(pair():astype("int32")),
        values.pack(pair():to_dlpack()),
        values.pack(tn.random.new(1)),
    }
    for _, arguments in ipairs(guesses) do
        if manners.succeeds(target, arguments) then
            return arguments
        end
    end
    local lacks_lapack = target.name:find("^linalg%.eig") and not pcall(tn.linalg.eigvals, pair())
    local is_excused = TRUSTING[target.name] or REFUSING[target.name] or lacks_lapack
    assert(is_excused, "no good call of " .. target.name)
    return guesses[1]
end

local function names_in(text, list)
    for name in (text or ""):gmatch("([%a_][%w_]*)%??:") do
        list[#list + 1] = name
    end
    return list
end

local function describe(target, entry)
    local parameters = names_in(entry.params, {})
    target.arity = #parameters + (target.name:find(":") and 1 or 0)
    target.options = names_in(entry.options, names_in((entry.params or ""):match("%w+%?.*"), {}))
    target.words = {}
    local text = entry.text .. (entry.params or "") .. (entry.options or "")
    for word in text:gmatch('"([%w_]+)"') do
        target.words[#target.words + 1] = word
    end
end

-- Gives a list of {name=, run=, calls=, arity=, options=, words=}.
return function()
    local targets, entries = walk(), read_reference()
    local settings_before = tn.configure()
    local function run_examples()
        for _, entry in ipairs(entries) do
            pcall(compile_example(entry.example or "nil"), tn)
            tn.configure(settings_before)
        end
    end
    run_examples() -- loads the parts, which would else keep recorders in place of functions
    -- Compiled by LuaJIT, a recorder now and then loses its copy of the arguments.
    guest.interpreting(record, targets, function()
        run_examples()
        require("spec.hunt.workloads")(targets)
    end)
    require("spec.hunt.offshoots")(targets)
    for _, entry in ipairs(entries) do
        for _, name in ipairs({ entry.name, "Tensor:" .. entry.name .. "_" }) do
            describe(targets[name] or { name = name }, entry)
        end
    end
    for _, target in ipairs(targets) do
        target.calls[1] = target.calls[1] or guess_call(target)
        target.arity = target.arity or target.calls[1].n
        target.options, target.words = target.options or {}, target.words or {}
    end
    assert(guest.live_bytes() < 2 ^ 20, "the good calls hold too much memory")
    return targets
end
