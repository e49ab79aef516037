-- Lua source that makes a value again in another state, where `tn` is the module. What cannot be
-- made again, such as a pointer, becomes nil.
local runtime = require("spec.support.runtime")
local tn = require("moontensor")
local values = require("spec.hunt.values")

-- What these hold is reached by its path.
local HOLDERS = {
    "tn",
    "debug.getmetatable(tn.zeros({ 1 }))",
    "debug.getmetatable(tn.zeros({ 1 }).shape)",
    "debug.getmetatable(tn.random.new(1))",
    "debug.getmetatable(tn.zeros({ 1 }):to_dlpack())",
    'package.preload["moontensor.ffi"]("moontensor.core").methods',
}

-- An object is made afresh from the first of these that has its metatable.
local SAMPLES = { "tn.random.new(1)", "tn.ones({ 2 }):to_dlpack()", "tn.ones({ 2, 3 }).shape" }

local recipe = {}

function recipe.follow(source)
    return runtime.compile("local tn = ... return " .. source)(tn)
end

local known = {}

local function learn(path, value, depth)
    local kind = type(value)
    if not known[value] and (kind == "table" or kind == "function" or kind == "userdata") then
        known[value] = path
        for key, item in next, kind == "table" and depth > 0 and value or {} do
            if type(key) == "string" then
                learn(("%s[%q]"):format(path, key), item, depth - 1)
            end
        end
    end
end

for _, path in ipairs(HOLDERS) do
    learn(path, recipe.follow(path), 2)
end
learn("_G", _G, 0)
learn("math", math, 1)

local function for_tensor(tensor)
    if not values.is_readable(tensor) then
        return "tn.ones({ 2 })"
    end
    local shape = {}
    for axis = 1, tensor.ndim do
        shape[axis] = tensor.shape[axis]
    end
    local source = ("tn.frombytes(%q, %q):reshape(%s)"):format(
        tensor:tobytes(),
        tensor.dtype,
        recipe.of(shape)
    )
    if tensor.layout == "NCHW" or tensor.layout == "NHWC" then
        source = ("%s:with_layout(%q)"):format(source, tensor.layout)
    end
    return tensor.is_exclusive and "tn.exclusive(" .. source .. ")" or source
end

local function for_table(value)
    local parts = {}
    for index, key in ipairs(values.sorted_keys(value)) do
        parts[index] = ("[%s] = %s"):format(recipe.of(key), recipe.of(rawget(value, key)))
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

local function for_callback(callback)
    local ok, code = pcall(string.dump, callback)
    if not ok then
        return "nil"
    end
    local steps = { ("local f = (loadstring or load)(%q)"):format(code) }
    for index = 1, debug.getinfo(callback, "u").nups do
        local _, value = debug.getupvalue(callback, index)
        local source = type(value) ~= "function" and recipe.of(value) or known[value] or "nil"
        steps[#steps + 1] = ("debug.setupvalue(f, %d, %s)"):format(index, source)
    end
    return "(function() " .. table.concat(steps, " ") .. " return f end)()"
end

local function for_number(number)
    if number ~= number or number == math.huge or number == -math.huge then
        return number ~= number and "0 / 0" or number > 0 and "1 / 0" or "-1 / 0"
    end
    return ("%.17g"):format(number)
end

local function for_object(object)
    for _, source in ipairs(SAMPLES) do
        if rawequal(debug.getmetatable(object), debug.getmetatable(recipe.follow(source))) then
            return source
        end
    end
    return "nil"
end

local BY_TYPE = {
    boolean = tostring,
    number = for_number,
    string = function(text)
        return ("%q"):format(text)
    end,
    table = for_table,
    ["function"] = for_callback,
}

function recipe.of(value)
    return known[value]
        or tn.is_tensor(value) and for_tensor(value)
        or (BY_TYPE[type(value)] or for_object)(value)
end

return recipe
