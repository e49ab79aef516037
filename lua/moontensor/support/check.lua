-- Argument checks for functions written in Lua, worded like those of the C binding.
-- The errors carry no name: `define` puts the function's own in front.
local core = require("moontensor.core")

local next_pair = core.internal.next_pair
local asarray, is_tensor = core.module.asarray, core.module.is_tensor
local error, ipairs, pcall, select = error, ipairs, pcall, select
local tostring, type = tostring, type
local concat, floor = table.concat, math.floor
local format, gsub, match = string.format, string.gsub, string.match

local check = {}

local NARROW_INTEGERS =
    { int8 = true, int16 = true, int32 = true, uint8 = true, uint16 = true, uint32 = true }

---@param message string a format, if there are further arguments
---@param ... any
function check.fail(message, ...)
    error(select("#", ...) > 0 and format(message, ...) or message, 0)
end

---Drops the position and the name that an error from one of our own functions begins with.
---@param message string
---@return string
local function bare(message)
    message = match(message, '^[^"\n]-:%d+: (.*)$') or message
    return match(message, "^[%l%d_]+: (.*)$") or message
end

---@param place string
---@param ok boolean
---@return any ...
local function locate(place, ok, ...)
    if ok then
        return ...
    end
    local problem = ...
    error(type(problem) == "string" and place .. ": " .. bare(problem) or problem, 0)
end

---Calls `action`, and begins any error that it raises with `place`.
---@param place string
---@param action function
---@return any ...
function check.within(place, action, ...)
    return locate(place, pcall(action, ...))
end

---@param value any
---@return boolean
local function is_whole(value)
    return type(value) == "number" and value == floor(value) and value >= -2 ^ 63 and value < 2 ^ 63
end

---@param text string
---@return string
local function quoted(text)
    return format('"%s%s"', gsub(text:sub(1, 60), "%c", "?"), #text > 60 and "..." or "")
end

---A value as a message shows it, the same on every Lua and in every locale.
---@param value any
---@return string
function check.describe(value)
    if is_whole(value) then
        return format("%.0f", value)
    elseif type(value) == "number" then
        return value ~= value and "nan" or (gsub(format("%.15g", value), "[^%w+-]+", "."))
    elseif type(value) == "string" then
        return "the string " .. quoted(value)
    elseif is_tensor(value) and value.is_valid then
        return format("a tensor of shape %s and dtype %s", tostring(value.shape), value.dtype)
    elseif value == nil or type(value) == "boolean" then
        return tostring(value)
    elseif type(value) == "userdata" and core.internal.placeholder_text(value) then
        return tostring(value)
    end
    return is_tensor(value) and "a tensor that is no longer valid" or "a " .. type(value)
end

---@param value any
---@param name string
---@param expected string
function check.expected(value, name, expected)
    check.fail("%s must be %s, got %s", name, expected, check.describe(value))
end

---Unlike `or`, this lets a false through to be refused.
---@param value any
---@param default any
---@return any
function check.default(value, default)
    return value == nil and default or value
end

---For a function that reads its own options.
---@param options table
---@param known string names separated by spaces
---@param caller? string begins the error, where no `define` will put a name
function check.options(options, known, caller)
    local prefix = caller and caller .. ": " or ""
    for key in next_pair, options do
        if type(key) ~= "string" then
            check.fail(
                "%soptions are named by strings, got the key %s",
                prefix,
                check.describe(key)
            )
        end
        local nearest, best = nil, 0
        for name in known:gmatch("%S+") do
            local closeness = key == name and 3 or core.internal.closeness(key, name)
            if closeness > best then
                nearest, best = name, closeness
            end
        end
        if nearest ~= key then
            local guess = nearest and format('did you mean "%s"? The', nearest) or "the"
            local message = "%sunknown option %s; %s options are: %s"
            check.fail(message, prefix, quoted(key), guess, (gsub(known, " ", ", ")))
        end
    end
end

---For a function that no `define` stands in front of.
---@param caller string
---@param count integer of its parameters
---@param ... any what came after those
function check.no_surplus(caller, count, ...)
    for k = 1, select("#", ...) do
        local value = select(k, ...)
        if type(value) ~= "nil" then
            check.fail("%s: surplus argument #%d (%s)", caller, count + k, check.describe(value))
        end
    end
end

---@param value any
---@param name string
---@return integer
function check.integer(value, name)
    if not is_whole(value) then
        check.expected(value, name, "a whole number")
    end
    return floor(value)
end

---@param value any
---@param name string
---@return number
function check.number(value, name)
    if type(value) ~= "number" then
        check.expected(value, name, "a number")
    end
    return value
end

---@param value any
---@param name string
---@param default? boolean
---@return boolean
function check.flag(value, name, default)
    if value == nil then
        return default or false
    elseif type(value) ~= "boolean" then
        check.expected(value, name, "true or false")
    end
    return value
end

---@param value any
---@param name string
---@param choices string[]
---@return string
function check.choice(value, name, choices)
    for _, choice in ipairs(choices) do
        if value == choice then
            return choice
        end
    end
    local listed =
        format('"%s" or "%s"', concat(choices, '", "', 1, #choices - 1), choices[#choices])
    check.expected(value, name, #choices > 1 and listed or format('"%s"', choices[1]))
    return value
end

---As asarray, but an error names the caller's argument.
---@param value any
---@param name string
---@param dtype? string
---@return Tensor
function check.array(value, name, dtype)
    local ok, result = pcall(asarray, value, dtype)
    if not ok and type(result) == "string" then
        result = gsub(result, "^(.-asarray: )x%f[^%w_]", function(start)
            return start .. name -- which may hold a %
        end)
    end
    return ok and result or error(result, 0)
end

---A tensor as it is, or a Lua value in the dtype of the tensor beside it.
---@param value any
---@param name string
---@param other any
---@return Tensor
function check.beside(value, name, other)
    if is_tensor(value) then
        return value
    end
    local adopts = is_tensor(other) and other.dtype ~= "bool"
    return check.array(value, name, adopts and other.dtype or nil)
end

---As `beside`, for a factor in a sum of products. Those soon outgrow a narrow integer, so beside
---one a Lua value is int64.
---@param value any
---@param name string
---@param other? any
---@return Tensor
function check.operand(value, name, other)
    local widens = not is_tensor(value) and is_tensor(other) and NARROW_INTEGERS[other.dtype]
    local x = widens and check.array(value, name, "int64") or check.beside(value, name, other)
    if x.dtype:find("^float8") then
        check.fail("cannot compute with %s; convert with astype", x.dtype)
    end
    return x
end

---@param value any an axis, from 1 or back from -1
---@param ndim integer
---@return integer axis from 1 to `ndim`
function check.axis(value, ndim)
    local axis = check.integer(value, "axis")
    if axis == 0 then
        check.fail("there is no axis 0: counting starts at 1, and -1 is the last")
    elseif axis > ndim or axis < -ndim then
        check.fail(
            "axis %.0f is out of range for %d %s",
            axis,
            ndim,
            ndim == 1 and "axis" or "axes"
        )
    end
    return axis > 0 and axis or axis + ndim + 1
end

---A copy of a table that has the keys 1 to n and no other, read without metamethods.
---@param value any
---@param name string
---@return any[]
function check.sequence(value, name)
    if type(value) ~= "table" then
        check.expected(value, name, "a sequence")
    end
    local copy, count, highest = {}, 0, 0
    for key, item in next_pair, value do
        if not is_whole(key) or key < 1 then
            check.fail("%s must be a sequence, but has a key that is %s", name, check.describe(key))
        end
        copy[key], count, highest = item, count + 1, key > highest and key or highest
    end
    if highest ~= count then
        check.fail("%s must be a sequence, but has a hole before entry %.0f", name, highest)
    end
    return copy
end

---@param value any nil for every axis, one axis, or a sequence of distinct ones
---@param ndim integer
---@return integer[] axes in the order given, each from 1 to `ndim`
function check.axes(value, ndim)
    local axes, seen = {}, {}
    if value == nil then
        for axis = 1, ndim do
            axes[axis] = axis
        end
        return axes
    end
    if type(value) ~= "table" and not is_whole(value) then
        check.expected(value, "axis", "a whole number or a sequence of them")
    end
    local list = type(value) == "table" and check.sequence(value, "axis") or { value }
    for k, given in ipairs(list) do
        local axis = check.axis(given, ndim)
        list[k] = check.describe(given)
        if seen[axis] then
            check.fail(
                "axis %d is repeated in (%s%s)",
                axis,
                concat(list, ", ", 1, k),
                k < #list and ", ..." or ""
            )
        end
        axes[k], seen[axis] = axis, true
    end
    return axes
end

return check
