-- Assertions about tensors and errors. Each blames the line that called it.
local tn = require("moontensor")

local unpack = require("spec.support.runtime").unpack

local expect = {}

local function show(value)
    if type(value) == "number" then
        return string.format("%.17g", value)
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local parts = {}
    for i, item in ipairs(value) do
        parts[i] = show(item)
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

-- With no tolerance the sign of a zero counts.
local function numbers_match(actual, wanted, tolerance)
    if wanted ~= wanted then
        return actual ~= actual
    elseif actual == wanted then
        return tolerance ~= nil or wanted ~= 0 or 1 / actual == 1 / wanted
    end
    return tolerance ~= nil
        and math.abs(wanted) < math.huge
        and math.abs(actual - wanted) <= tolerance * math.max(1, math.abs(wanted))
end

-- Describes the first difference between two nested sequences, or returns nil.
local function difference(actual, wanted, tolerance, path)
    if type(wanted) == "table" and type(actual) == "table" and #actual == #wanted then
        for i = 1, #wanted do
            local found = difference(actual[i], wanted[i], tolerance, path .. "[" .. i .. "]")
            if found then
                return found
            end
        end
        return nil
    elseif type(wanted) == "number" and type(actual) == "number" then
        if numbers_match(actual, wanted, tolerance) then
            return nil
        end
    elseif rawequal(actual, wanted) then
        return nil
    end
    return path .. " is " .. show(actual) .. ", expected " .. show(wanted)
end

-- As totable, with {re, im} for each complex element.
local function plain(value)
    if not tn.is_tensor(value) then
        return value
    elseif value.dtype:find("^complex") then
        local shape = { unpack(value.shape) }
        shape[#shape + 1] = 2
        local dtype = value.dtype == "complex64" and "float32" or "float64"
        value = tn.frombytes(value:tobytes(), { dtype = dtype, shape = shape })
    end
    return value:totable()
end

local function report(problem)
    if problem then
        error(problem, 3)
    end
end

-- Compares numbers, booleans, nested sequences or a tensor's elements. NaN matches NaN, and a
-- complex element is {re, im}. `tolerance` is relative above 1 and absolute below.
function expect.values(actual, wanted, tolerance)
    report(difference(plain(actual), plain(wanted), tolerance, "value"))
end

-- Checks a tensor's dtype and shape and, if `values` is given, its elements as expect.values does.
function expect.tensor(actual, dtype, shape, values, tolerance)
    report(not tn.is_tensor(actual) and "expected a tensor, got " .. show(actual))
    report(difference(actual.dtype, dtype, nil, "dtype"))
    report(difference(actual.shape, shape, nil, "shape"))
    if values ~= nil then
        report(difference(plain(actual), plain(values), tolerance, "value"))
    end
end

-- Checks that two tensors agree in dtype, shape and elements.
function expect.same(actual, wanted, tolerance)
    report(not tn.is_tensor(actual) and "expected a tensor, got " .. show(actual))
    report(difference(actual.dtype, wanted.dtype, nil, "dtype"))
    report(difference(actual.shape, wanted.shape, nil, "shape"))
    report(difference(plain(actual), plain(wanted), tolerance, "value"))
end

local function lacking(fragments, ok, message)
    if ok then
        return "expected an error, but the call succeeded"
    end
    -- The position would let a fragment match the spec's own file name or line number.
    local text = tostring(message):gsub("^[^\n]-%.lua:%d+: ", "")
    for _, fragment in ipairs(fragments) do
        if not text:find(fragment, 1, true) then
            return ("no %q in: %s"):format(fragment, text)
        end
    end
end

-- Checks that `action` raises a message that holds each plain fragment, and returns the message.
function expect.raises(action, ...)
    local ok, message = pcall(action)
    report(lacking({ ... }, ok, message))
    return tostring(message)
end

-- Checks that the function or method `name` refuses a list of arguments, with a message that names
-- it and holds each plain fragment.
function expect.refused(name, arguments, ...)
    local refuser = rawget(tn, name) or arguments[1][name]
    report(lacking({ name .. ": ", ... }, pcall(refuser, unpack(arguments))))
end

return expect
