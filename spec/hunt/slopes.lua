-- Makes each good call of every public function inside tn.grad, in two ways. With its float tensors
-- traced, it must refuse, or give the plain call's value and the slope of differences, as must
-- its derivative. With
-- them saved by an earlier step instead, whatever it writes to them must not reach the gradient.
local guest = require("spec.hunt.guest")
local manners = require("spec.hunt.manners")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local slopes = { targets = require("spec.hunt.surface") }

local SHARE_PER_EFFORT, STEP = 0.1, 1e-6

-- These have a gradient that differences do not show, or leave what only manners.tidy undoes.
local EXEMPT = " stop_gradient round Tensor:round_ configure print_options send "
    .. "Capsule:release ffi:to_managed ffi:to_legacy "

local function is_float(value)
    return values.is_readable(value) and tn.isdtype(value.dtype, "real floating")
end

local function noise(tensor, seed)
    return tn.random.new(seed):uniform(tensor.shape, { low = 0.5, high = 1 })
end

-- A copy of the call, with `change(tensor, position)` for each float tensor.
local function changed(call, change)
    local count = 0
    return values.map(values.clone(call), function(tensor)
        count = count + 1
        return is_float(tensor) and change(tensor, count) or tensor
    end)
end

-- The examples mostly pass tables, which become tensors here if the call takes those too.
local function with_tensors(target, call)
    local function widen(tensor, position)
        return tensor:astype("float64"):add_(noise(tensor, position) / 64)
    end
    for index = 0, call.n do
        local candidate = values.clone(call)
        local ok, tensor = pcall(tn.tensor, call[index], "float64")
        if type(call[index]) == "table" and ok then
            candidate[index] = widen(tensor, 50 + index)
        end
        candidate = index == 0 and changed(candidate, widen) or candidate
        call = manners.succeeds(target, candidate) and candidate or call
    end
    return call
end

local function weighted_sum(value, state)
    if type(value) == "table" then
        for _, key in ipairs(values.sorted_keys(value)) do
            weighted_sum(rawget(value, key), state)
        end
    elseif type(value) == "number" or is_float(value) and value.dtype == "float64" then
        local tensor = tn.asarray(value):astype("float64")
        state.count = state.count + 1
        state.sum = state.sum + tn.sum(tensor * noise(tensor, state.count))
    end
    return state.sum
end

local function move_number(holder, distance, state)
    for _, key in ipairs(values.sorted_keys(holder)) do
        local value = rawget(holder, key)
        if type(value) == "table" then
            move_number(value, distance, state)
        elseif type(value) == "number" and key ~= "n" then
            state.left = state.left - 1
            rawset(holder, key, state.left == 0 and value + distance or value)
        end
    end
end

-- All that the call gives and writes, in float64, as one number that depends on `distance`.
-- So does the number that comes `chosen` among the arguments, if there is one.
local function along_line(target, call, chosen)
    return function(distance)
        local arguments = changed(call, function(tensor, position)
            local is_moved = tensor.dtype == "float64" and not tensor.is_exclusive
            return is_moved and tensor:add_(tn.asarray(noise(tensor, position) * distance))
        end)
        move_number(arguments, distance, { left = chosen })
        local results = { target.run(values.unpack(arguments)) }
        return weighted_sum({ results, arguments }, { count = 0, sum = 0 })
    end
end

local function is_near(a, b, tolerance)
    return math.abs(a - b) <= tolerance * (1 + math.abs(a))
end

local function check_traced(fn)
    local ok, value, slope = pcall(tn.value_and_grad(fn), 0)
    local is_valid, wanted, above, below = pcall(function()
        return tn.scope(fn, 0), tn.scope(fn, STEP), tn.scope(fn, -STEP)
    end)
    if not (is_valid and wanted - wanted == 0) then
        return
    elseif not ok then
        guest.count("calls refused")
        local message = tostring(value)
        local is_clear = message:find("gradient") or message:find("must be a number, got a tensor")
        return is_clear or guest.found("raised " .. message)
    elseif not is_near(wanted, value, 1e-9) then
        return guest.found(("the value is %.17g, not %.17g"):format(value, wanted))
    end
    local right, left = (above - wanted) / STEP, (wanted - below) / STEP
    guest.count("slopes compared")
    if is_near(right, left, 1e-3) and not is_near(right, slope, 1e-2) then
        guest.found(("the slope is %.9g, but the gradient gives %.9g"):format(right, slope))
    end
end

local function check_saved(target, call)
    local arguments, wanted = values.clone(call), 0
    local slope = tn.grad(function(k)
        local sum = 0
        values.map(arguments, function(tensor)
            if values.is_readable(tensor) and pcall(tn.multiply, tensor, k) then
                sum, wanted = sum + tn.sum(tensor * k), wanted + tn.sum(tensor * 1.5) / 1.5
            end
        end)
        manners.tidy(target, pcall(target.run, values.unpack(arguments)))
        return sum
    end)(1.5)
    if wanted - wanted == 0 and not is_near(wanted, slope, 1e-2) then
        guest.found("changed what an earlier step had saved")
    end
end

function slopes.try(target, rng, effort)
    for _, call in ipairs(EXEMPT:find(" " .. target.name .. " ", 1, true) and {} or target.calls) do
        if
            rng:uniform() < SHARE_PER_EFFORT * effort and manners.repeatable_outcome(target, call)
        then
            call = with_tensors(target, call)
            guest.begin(values.describe_call(target.name, call) .. ", saved")
            check_saved(target, call)
            for chosen = 0, 3 do
                local text = values.describe_call(target.name, call) .. ", with number " .. chosen
                local fn = along_line(target, call, chosen)
                guest.begin(text .. ", traced")
                check_traced(fn)
                guest.begin(text .. ", traced twice")
                check_traced(tn.grad(function(distance)
                    return tn.sin(fn(distance) / 64) * 64
                end))
            end
        end
    end
end

return slopes
