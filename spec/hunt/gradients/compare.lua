-- compare(source) differentiates the function `loss` that a program defines. It describes the first
-- fault, or gives nil and what became of the program. The value and the writes must be as in a
-- plain call, the gradient must agree with central differences, and no memory may stay in use.
local internal = require("spec.hunt.values").core.internal
local tn = require("moontensor")

local STEPS = { 1e-5, 1e-7, 1e-3, 1e-9 }

local function data(seed, shape)
    return tn.random.new(seed):uniform(shape, { low = -1, high = 1 })
end

local START = { a = data(1, { 4, 4 }), b = data(2, { 4 }), k = 0.7 }
local DIRECTION = { a = data(3, { 4, 4 }), b = data(4, { 4 }), k = -0.6 }
local BUFFERS = {
    c1 = data(5, { 4, 4 }),
    c2 = data(6, { 4, 4 }),
    exclusive = data(7, { 4, 4 }),
    mask = data(8, { 4, 4 }):gt(0),
    rows = tn.tensor({ 3, 1, 3, 2 }, "int64"),
}

local function new_globals(source)
    local globals = {
        tn = tn,
        frozen = tn.frozen(data(9, { 4, 4 })),
        weights = data(10, { 5, 4, 4 }),
        threshold = internal.fusion_threshold,
        custom = tn.custom_grad(tn.multiply, function(gradient, _, x, y)
            return gradient * y, gradient * x
        end),
    }
    for name, values in pairs(BUFFERS) do
        globals[name] = name == "exclusive" and tn.exclusive(values) or values:copy()
    end
    globals.bits = globals.c1:view("int64")
    -- Once exported, a buffer takes no traced value.
    globals.imported = source:find("imported") and tn.from_dlpack(globals.c2:to_dlpack())
    return setmetatable(globals, { __index = _G })
end

-- Calls `fn` at a distance from the start, with the buffers as they were at first.
local function call_at(globals, fn, distance)
    for name, values in pairs(BUFFERS) do
        globals[name]:copy_(values)
    end
    local a = START.a + DIRECTION.a * distance
    local b, k = START.b + DIRECTION.b * distance, START.k + DIRECTION.k * distance
    return fn({ a = a, tied = a, b = { b }, k = k })
end

local function value_at(globals, distance)
    return tn.scope(call_at, globals, globals.loss, distance)
end

local function written(globals)
    return tn.stack({ globals.c1, globals.c2, globals.exclusive })
end

local function differentiate(globals)
    local function same(fn)
        return fn
    end
    local fn = (globals.around or same)(tn.value_and_grad((globals.inside or same)(globals.loss)))
    local value, found = call_at(globals, fn, 0)
    local slope = (found.a * DIRECTION.a):sum() + (found.b[1] * DIRECTION.b):sum()
    return value, slope + found.k * DIRECTION.k
end

local function is_near(a, b, tolerance)
    return math.abs(a - b) <= tolerance * (1 + math.abs(a))
end

-- One step may cross a kink, or be too long or too short, so any of them may agree. Two that agree
-- with each other, on both sides, show a fault.
local function judge_slope(globals, value, slope)
    local smooth
    for _, step in ipairs(STEPS) do
        local above, below = value_at(globals, step) - value, value - value_at(globals, -step)
        local central = (above + below) / (2 * step)
        if is_near(central, slope, 1e-6) then
            return nil, "compared"
        end
        smooth = smooth or step == 1e-7 and is_near(above / step, below / step, 1e-4) and central
    end
    if smooth and not is_near(smooth, slope, 1e-4) then
        return ("the slope is %.9g, but the gradient gives %.9g"):format(smooth, slope)
    end
    return nil, "not smooth"
end

local function judge(globals, attempt)
    local is_valid, wanted = pcall(value_at, globals, 0)
    if not (is_valid and type(wanted) == "number" and math.abs(wanted) < 1e4) then
        return nil, "invalid"
    end
    local buffers, live = written(globals), tn.memory().live
    local ok, value, slope = attempt(tn.scope, differentiate, globals)
    if tn.memory().live > live or internal.open_tape() then
        return "memory stays in use after " .. (ok and "the call" or tostring(value))
    elseif not ok then
        local message = tostring(value)
        local is_cut_short = message:find("not enough memory") or message:find("interrupted")
        local is_refused = message:find("no gradient can pass")
        return not (is_cut_short or is_refused) and "raised " .. message or nil,
            is_refused and "refused" or "cut short"
    elseif not is_near(wanted, value, 1e-9) then
        return ("the value is %.17g, not %.17g"):format(value, wanted)
    elseif not tn.allclose(written(globals), buffers) then
        return "a buffer differs"
    end
    return judge_slope(globals, value, slope)
end

local function compare(source, attempt)
    local globals = new_globals(source)
    local chunk = assert((loadstring or load)(source, "=program", "t", globals))
    chunk = setfenv and setfenv(chunk, globals) or chunk
    chunk()
    return judge(globals, attempt)
end

-- `attempt` stands for pcall, and may make the call fail.
return function(source, attempt)
    local usual = internal.fusion_threshold(1)
    local fault, outcome = tn.scope(compare, source, attempt or pcall)
    internal.fusion_threshold(usual)
    return fault, outcome
end
