-- The text of random expressions. `g` is the generator of generate.lua, which knows the value of
-- each variable. An expression need only be likely to work, since the generator tries it.
local declaration_of = require("declarations")
local dtypes = require("spec.support.dtypes")
local runtime = require("spec.support.runtime")
local values = require("spec.hunt.values")

local expressions = {}

local function words(text)
    local list = {}
    for word in text:gmatch("%S+") do
        list[#list + 1] = word
    end
    return list
end

local function list_of(numbers)
    return "{" .. table.concat(numbers, ", ") .. "}"
end
expressions.words, expressions.list_of = words, list_of

-- Every elementwise function, as {name=, inputs=}.
local rows, functions = {}, values.require("moontensor.help.catalog").functions()
for _, name in ipairs(values.sorted_keys(functions)) do
    local is_declared, declaration = pcall(declaration_of, functions[name])
    if is_declared and declaration.kind == "elementwise" then
        rows[#rows + 1] = { name = name, inputs = #words(declaration.required) }
    end
end
assert(#rows > 70, "the elementwise functions were not found")

local WHOLE = words("0 1 2 2 3 5 7 100 k k (k+1) (-1)")
local FRACTIONS = words("0.5 0.25 0.1 (-0.7) 1.5 (k/3) (-1/inf) 1e30 inf nan")
local COMMON = words("add add sub mul mul div minimum maximum")
local COMPARISONS = words("lt le gt ge eq ne")

local function is_inexact(tensor)
    return not tensor.dtype:find("int") and tensor.dtype ~= "bool"
end

function expressions.number(g, beside)
    return g:pick(is_inexact(beside) and g:chance(0.6) and FRACTIONS or WHOLE)
end

-- A range of `length` positions on an axis of `room`, which may move with each call's `k`.
local function range(g, length, room)
    if length == room then
        return g:chance(0.8) and "{}" or "{step = -1}"
    elseif room - length >= 2 and g:chance(0.2) then
        return ("{k, k + %d}"):format(length - 1)
    end
    local step = (length - 1) * 2 < room and g:integer(1, 2) or 1
    local first = g:integer(1, room - (length - 1) * step)
    local last = first + (length - 1) * step
    if g:chance(0.15) then
        first, last, step = last, first, -step
    end
    return ("{%d, %d%s}"):format(first, last, step == 1 and "" or ", step = " .. step)
end

-- A view of the variable that has the shape, or failing that a copy, or nil.
local function fitted(g, name, shape)
    local tensor, size, ranges = g.values[name], 1, {}
    local skipped = tensor.ndim - #shape
    for axis = 1, skipped do
        ranges[axis] = tensor.shape[axis] > 0 and g:integer(1, tensor.shape[axis]) or nil
    end
    for axis, length in ipairs(shape) do
        local room = skipped >= 0 and tensor.shape[skipped + axis] or -1
        ranges[#ranges + 1] = room >= length and length > 0 and range(g, length, room) or nil
        size = size * length
    end
    if #ranges == tensor.ndim and skipped >= 0 and #shape > 0 then
        local index = list_of(ranges)
        return index:find("[%w]") and name .. "[" .. index .. "]" or name
    elseif tensor.size >= size and size > 0 then
        local index = range(g, size, tensor.size)
        return ("%s:flatten()[{%s}]:reshape(%s)"):format(name, index, list_of(shape))
    end
end

local function broadcastable(g, shape)
    local narrow = { runtime.unpack(shape, g:integer(1, math.max(1, #shape))) }
    for axis, length in ipairs(narrow) do
        narrow[axis] = g:chance(0.4) and 1 or length
    end
    return narrow
end

-- A tensor of the shape. It often overlaps the variable `near`.
function expressions.shaped(g, shape, near)
    local square = #shape == 2 and shape[1] == shape[2] and g:chance(0.15)
    for _ = 1, 5 do
        local text = fitted(g, near and g:chance(0.3) and near or g:variable(), shape)
        if text then
            return square and text .. ".T" or text
        end
    end
    return ("tn.ones(%s, %q)"):format(list_of(shape), g:dtype())
end

-- Something to combine with `tensor`: a tensor, perhaps to be broadcast, a number or a table.
function expressions.operand(g, tensor, near)
    local shape = tensor.shape
    if g:chance(0.25) then
        return expressions.number(g, tensor)
    elseif #shape > 0 and shape[#shape] <= 4 and g:chance(0.05) then
        return list_of(g.rng:integers({ shape[#shape] }, 1, 5))
    end
    return expressions.shaped(g, g:chance(0.25) and broadcastable(g, shape) or shape, near)
end

function expressions.mask(g, tensor, near)
    local shape = g:chance(0.2) and broadcastable(g, tensor.shape) or tensor.shape
    local text = expressions.shaped(g, shape, near)
    if g:evaluate(text).dtype == "bool" then
        return text
    end
    return ("%s:%s(%s)"):format(text, g:pick(COMPARISONS), g:pick(WHOLE))
end

-- Each takes a tensor's text and value.
local VIEWS = {
    function(g, x, tensor)
        local ranges = {}
        for axis, room in ipairs(tensor.shape) do
            local length = g:pick({ room, room - 1, room - 2, g:integer(1, room) })
            ranges[axis] = range(g, math.max(1, length), room)
        end
        return x .. "[" .. list_of(ranges) .. "]"
    end,
    function(g, x, tensor)
        local axis = g:axis(tensor)
        return ("%s:slice(%d, %s)"):format(x, axis, g:pick({ "2", "1, -2", "2, -2", "1, -1, 2" }))
    end,
    function(g, x, tensor)
        local size, axis, step = g:integer(1, 3), g:axis(tensor), g:integer(1, 2)
        return ("%s:sliding_window(%d, %d, {step = %d})"):format(x, size, axis, step)
    end,
    function(g, x, tensor)
        local row = g:integer(1, tensor.shape[1])
        return g:pick({ x .. "[" .. row .. "]", x .. "[{tn.ellipsis, -1}]", x .. "[k]" })
    end,
    function(g, x, tensor)
        local moved = ("%s:moveaxis(%d, %d)"):format(x, g:axis(tensor), g:axis(tensor))
        return g:pick({ moved, x .. ".mT", ("%s:flip(%d)"):format(x, g:axis(tensor)) })
    end,
    function(g, x, tensor)
        local shape = g:pick({ { -1 }, { -1, tensor.shape[1] }, { 2, -1 }, { -1, 3 }, { 1, -1 } })
        return ("%s:reshape(%s)"):format(x, list_of(shape))
    end,
    function(g, x, tensor)
        return x
            .. g:pick({
                (":view(%q)"):format(g:pick(dtypes.numeric)),
                (":view('int%d')"):format(8 * tensor.itemsize),
                (":expand_dims(%d)"):format(g:axis(tensor)),
                (":broadcast_to(%s)"):format(list_of({ 2, runtime.unpack(tensor.shape) })),
                (":with_layout(%q)"):format(g:pick({ "NCHW", "NHWC" })),
                (":slice(%d, 1, 0)"):format(g:chance(0.2) and 1 or 0),
                ":squeeze()",
                ":alias()",
                ":readonly()",
            })
    end,
}

function expressions.view(g, text, tensor)
    return VIEWS[g:chance(0.3) and 1 or g:integer(1, #VIEWS)](g, text, tensor)
end

-- A variable or a view of one: its text, its value and the variable's name.
function expressions.subject(g, name)
    name = name or g:variable()
    local text = g:chance(0.3) and expressions.view(g, name, g.values[name]) or name
    return text, g:evaluate(text), name
end

local EXTRAS = {
    clip = { "(-1), 2", "nil, k", "0" },
    round = { "1", "k", "(-1)" },
    isclose = { "{atol = 2}", "{rtol = 0.5, equal_nan = true}" },
    nan_to_num = { "{nan = k, posinf = 9}" },
    ["nn.leaky_relu"] = { "0.25", "k" },
    ["nn.softplus"] = { "2", "{beta = k, threshold = 1}" },
    ["nn.gelu"] = { "{approximate = 'tanh'}" },
}

-- An elementwise function's name, and its arguments from `x` on.
function expressions.row(g, x, tensor, near)
    local row = g:chance(0.4) and { name = g:pick(COMMON), inputs = 2 } or g:pick(rows)
    if row.name == "where" or g:chance(0.05) then
        local mask = expressions.mask(g, tensor, near)
        return "where", { mask, x, expressions.operand(g, tensor, near) }
    elseif row.name == "clip" and g:chance(0.5) then
        row = { name = "clip", inputs = 3 }
    end
    local arguments = { x }
    for index = 2, row.inputs do
        arguments[index] = expressions.operand(g, tensor, near)
    end
    arguments[#arguments + 1] = row.inputs < 3 and EXTRAS[row.name] and g:pick(EXTRAS[row.name])
        or nil
    return row.name, arguments
end

function expressions.elementwise(g, x, tensor, near)
    if g:chance(0.45) then
        local other, operator = expressions.operand(g, tensor, near), g:pick(words("+ + - * * / %"))
        return ("(%s %s %s)"):format(runtime.unpack(g:pick({
            { x, operator, other },
            { other, operator, x },
        })))
    elseif g:chance(0.15) then
        local dtype = g:chance(0.8) and g:dtype() or g:pick(dtypes.all)
        return ("%s:astype(%q%s)"):format(x, dtype, g:chance(0.2) and ", {saturate = true}" or "")
    end
    local name, arguments = expressions.row(g, x, tensor, near)
    return ("tn.%s(%s)"):format(name, table.concat(arguments, ", "))
end

-- One to three operations in a row.
function expressions.formula(g, x, tensor, near)
    repeat
        x = expressions.elementwise(g, x, tensor, near)
    until g:chance(0.65)
    return x
end

function expressions.movement(g, x, tensor, near)
    local axis, widths = g:axis(tensor), {}
    for index = 1, tensor.ndim do
        widths[index] = list_of({ g:integer(0, 2), g:integer(0, 1) })
    end
    local mode = g:pick(words("constant constant edge reflect symmetric wrap"))
    local fill = mode == "constant" and g:chance(0.5) and ", {constant_values = k}" or ""
    local shift, other =
        g:pick(words("1 -1 k -k 2 0 17")), expressions.shaped(g, tensor.shape, near)
    return g:pick({
        ("%s:roll(%s, %d)"):format(x, shift, axis),
        ("%s:roll(%s, %d)"):format(x, shift, axis),
        ("%s:roll(%s)"):format(x, g:pick({ shift, "{1, " .. shift .. "}, {1, -1}" })),
        ("%s:pad(%s, %q%s)"):format(x, list_of(widths), mode, fill),
        ("%s:pad(1, %q)"):format(x, mode),
        ("tn.concat({%s, %s}, %d)"):format(x, other, axis),
        ("tn.concat({%s:slice(%d, 2), %s:slice(%d, 1, 1)}, %d)"):format(x, axis, x, axis, axis),
        ("tn.stack({%s, %s}, %d)"):format(x, other, g:pick({ axis, -1 })),
        x .. g:pick({ ":copy()", ":contiguous()", ":flatten()", ":diff()", ":tile({2})" }),
        x .. g:pick({ ":copy()", ":frozen()", ":to_layout('NHWC')", ":tril()" }),
    })
end

function expressions.creation(g, x, tensor)
    local shape, dtype = list_of(tensor.shape), g:dtype()
    return g:pick({
        ("tn.zeros(%s, %q)"):format(shape, dtype),
        ("tn.full(%s, k, %q)"):format(shape, dtype),
        ("tn.%s_like(%s)"):format(g:pick({ "zeros", "ones" }), x),
        ("tn.empty_like(%s):copy_(%s)"):format(x, expressions.operand(g, tensor)),
        ("tn.arange(%d):reshape(%s):astype(%q)"):format(tensor.size, shape, dtype),
        ("rng:%s(%s, 'float32')"):format(g:pick({ "uniform", "normal" }), shape),
    })
end

function expressions.axes(g, tensor)
    local axis = g:axis(tensor)
    local axes = g:pick({ "nil", axis, axis, -1, list_of({ axis, g:axis(tensor) }) })
    return axes .. (g:chance(0.4) and ", {keepdims = true}" or "")
end

local ORDERLESS = words("min max argmin argmax any all count_nonzero")

-- A reduction whose result no order of summing can change.
function expressions.reduction(g, x, tensor)
    local axes = expressions.axes(g, tensor):gsub("^nil,? ?", "")
    if not is_inexact(tensor) then
        return ("%s:%s(%s)"):format(
            x,
            g:pick(g:chance(0.5) and { "sum", "prod" } or ORDERLESS),
            axes
        )
    elseif g:chance(0.5) then
        local name = g:pick(words("sum sum mean nansum"))
        return ("%s:nan_to_num():clip(-9, 9):round():%s(%s)"):format(x, name, axes)
    end
    local name = g:pick(ORDERLESS)
    -- Which zero or which NaN is the least depends on the order too.
    local settled = (name == "min" or name == "max") and "(" .. x .. " + 0):nan_to_num()" or x
    return ("%s:%s(%s)"):format(settled, name, axes)
end

-- What runs by itself, in order.
function expressions.opaque(g, x, tensor)
    local axis = g:axis(tensor)
    local indices = list_of(g.rng:integers({ g:integer(1, 4) }, 1, tensor.shape[axis]))
    local right = expressions.shaped(g, { tensor.shape[tensor.ndim], g:integer(1, 3) })
    return g:pick({
        ("%s:matmul(%s)"):format(x, right),
        ("%s:%s(%d)"):format(x, g:pick(words("sort argsort cumulative_sum")), axis),
        ("%s:take(%s, %d)"):format(x, indices, axis),
        ("%s[%s]"):format(x, expressions.mask(g, tensor)),
        ("tn.nn.softmax(%s, %d)"):format(x, axis),
    })
end

return expressions
