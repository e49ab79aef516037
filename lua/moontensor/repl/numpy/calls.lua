-- Names and calls of NumPy and Python as ours. The reference says where a keyword argument goes,
-- and the hints give the code for a function that we lack.
local advice = require("moontensor.help.advice")
local catalog = require("moontensor.help.catalog")
local core = require("moontensor.core")
local indices = require("moontensor.repl.numpy.indices")
local look_up = require("moontensor.repl.complete").look_up
local operators = require("moontensor.repl.numpy.operators")
local term = require("moontensor.repl.numpy.term")

local tn = core.module

---@class moontensor.PythonArguments
---@field [integer] moontensor.Term
---@field keywords { name: string, value: moontensor.Term }[]

local ACCUMULATES = { add = "sum", multiply = "prod", minimum = "min", maximum = "max" }
local CONSTANTS = { True = true, False = false, ["true"] = true, ["false"] = false }
local DTYPES = { int = "int64", float = "float64", bool = "bool", complex = "complex128" }
local IS_BUILT_IN = { sum = true, min = true, max = true, any = true, all = true }
local IS_SPACE = { linalg = true, fft = true, random = true, nn = true, optim = true, plot = true }
local IS_TENSOR_PROPERTY, IS_PART = { T = true, mT = true }, { real = true, imag = true }
local RENAMED = { help = "tn.help", abs = "tn.abs", exit = "os.exit", quit = "os.exit" }
local WHERE_TO_LOOK = "?word searches for a function, and ?recipes lists what takes a line"
-- NumPy's functions of these names do something else, or take something else.
local IS_UNLIKE = { put = true, resize = true, view = true, tensordot = true, item = true }

local calls = {}

---@param reading moontensor.Reading
---@param name string
---@return moontensor.Term
function calls.name(reading, name)
    local value = look_up(reading.variables, name)
    if name == "nil" or value == nil and name == "None" then
        return { text = "nil", level = term.LITERAL, kind = "plain" }
    elseif value == nil and CONSTANTS[name] ~= nil then
        return term.known(name:lower(), CONSTANTS[name], term.LITERAL)
    elseif value == nil and (name == "np" or name == "numpy") then
        reading.is_foreign, reading.is_from_zero = true, true
        return { text = "tn", level = term.PREFIX, space = "", is_numpy = true }
    end
    local variable = term.known(name, value)
    variable.space = rawequal(value, tn) and "" or nil
    return variable
end

---@param owner moontensor.Term a library
---@param name string one that it lacks
local function lacking(owner, name)
    local hint = advice.for_module(owner.space, name)
    term.give_up(hint or ("there is no tn.%s%s; %s"):format(owner.space, name, WHERE_TO_LOOK))
end

---@param owner moontensor.Term
---@param name string
---@return moontensor.Term
local function library_field(owner, name)
    local value = look_up({ tn = tn }, "tn." .. owner.space .. name)
    local hint = advice.numpy_hint(name)
    if value == nil and advice.is_dtype(name) then
        return term.known('"' .. name .. '"', name, term.LITERAL)
    elseif value == nil and hint and not hint[2] then
        local level = hint[3]:find("/") and term.PRODUCT or term.PREFIX
        return { text = hint[3], level = level, kind = "plain" }
    elseif value == nil then
        lacking(owner, name)
    end
    local member = term.known(owner.text .. "." .. name, value)
    member.space, member.is_numpy = IS_SPACE[name] and name .. "." or nil, owner.is_numpy
    return member
end

---@param reading moontensor.Reading
---@param owner moontensor.Term
---@param name string
---@return moontensor.Term
function calls.field(reading, owner, name)
    if owner.is_numpy and owner.space and (name == "lib" or name == "stride_tricks") then
        return owner -- the hints know what is in there by its bare name
    elseif owner.space then
        return library_field(owner, name)
    elseif IS_PART[name] and term.is_array(owner) then -- properties in NumPy, and functions here
        reading.is_foreign = true
        return {
            text = ("tn.%s(%s)"):format(name, owner.text),
            level = term.PREFIX,
            kind = owner.kind,
        }
    end
    local text = term.at_level(owner, term.PREFIX) .. "." .. name
    local field = term.known(text, owner.value and look_up({ x = owner.value }, "x." .. name))
    if term.is_array(owner) and not field.kind then
        field.kind = IS_TENSOR_PROPERTY[name] and "tensor" or "plain"
    end
    return field
end

---@param reading moontensor.Reading
---@param name string of a parameter
---@param a moontensor.Term
---@return moontensor.Term
local function argument(reading, name, a)
    if
        name:find("^ax[ie]s%d?$")
        or name == "indices"
        or name == "source"
        or name == "destination"
    then
        return indices.position(reading, a)
    elseif name == "dtype" and not a.kind and DTYPES[a.text] then
        return term.known('"' .. DTYPES[a.text] .. '"')
    end
    return a
end

---@param parameters { name: string }[]
---@param name string
---@return integer?
local function place_of(parameters, name)
    for place, parameter in ipairs(parameters) do
        if parameter.name == name then
            return place
        end
    end
end

---@param entry moontensor.Entry
local function show_signature(entry)
    local other = entry.name == "where" and "; for where(mask), use mask:nonzero()" or ""
    term.give_up("ours is " .. catalog.signature(entry) .. other)
end

---@param entry moontensor.Entry
---@return boolean
local function is_reduction(entry)
    return (entry.options or ""):find("keepdims") ~= nil
end

---@param a moontensor.Term
---@return boolean
local function is_dtype(a)
    return not a.kind and DTYPES[a.text] ~= nil
        or type(a.value) == "string" and advice.is_dtype(a.value)
end

---Whether NumPy's function reads these positional arguments as ours does.
---@param entry moontensor.Entry
---@param count integer
---@param parameters table[]
---@return boolean
local function is_read_alike(entry, count, parameters)
    local has_n_first = entry.name == "diff" or entry.name:find("^fft%.%l*fft$")
    local is_variadic = entry.params:find("...", 1, true) or entry.name == "reshape"
    return not (entry.name == "where" and count == 1)
        and not IS_UNLIKE[entry.name:match("[%w_]+$")]
        and (is_variadic or count <= (has_n_first and 1 or #parameters))
end

---Positional arguments that were written our way are ours already.
---@param reading moontensor.Reading
---@param entry moontensor.Entry
---@param given moontensor.PythonArguments
---@param is_numpy? boolean
---@return moontensor.Term[]
local function arrange(reading, entry, given, is_numpy)
    local parameters, placed, options = catalog.parameters(entry.params), {}, {}
    if entry.name:find("^Tensor:") then
        table.insert(parameters, 1, { name = "self" })
    end
    if #given == #parameters + 1 and is_dtype(given[#given]) then
        table.insert(given.keywords, { name = "dtype", value = table.remove(given) })
    end
    if is_numpy and not is_read_alike(entry, #given, parameters) then
        show_signature(entry)
    end
    for k, a in ipairs(given) do
        placed[k] = is_numpy and parameters[k] and argument(reading, parameters[k].name, a) or a
        reading.is_foreign = reading.is_foreign or a.items ~= nil
    end
    for _, keyword in ipairs(given.keywords) do
        local place = place_of(parameters, keyword.name)
        local a = argument(reading, keyword.name, keyword.value)
        -- A reduction's `where` is not NumPy's, and nothing else takes None for every axis.
        if keyword.name == (is_reduction(entry) and "where" or a.text == "nil" and "axis") then
            show_signature(entry)
        elseif place and place > #given then
            for gap = #placed + 1, place - 1 do
                placed[gap] = term.known("nil")
            end
            placed[place] = a
        elseif place_of(catalog.parameters(entry.options), keyword.name) then
            options[#options + 1] = term.known(keyword.name .. " = " .. a.text)
        else
            show_signature(entry)
        end
    end
    placed[#placed + 1] = options[1] and term.list(options)
    return placed
end

---@param entry moontensor.Entry
---@param placed moontensor.Term[]
---@return string? kind
local function result_kind(entry, placed)
    local is_elementwise = entry.in_place
        or entry.returns == "Tensor|boolean" and not is_reduction(entry)
    if entry.returns == "Tensor" or is_elementwise and placed[1] and placed[1].kind == "tensor" then
        return "tensor"
    elseif #placed == 1 and is_reduction(entry) then
        return "plain"
    end
    return entry.returns:find("^Tensor") and "array" or nil
end

---@param reading moontensor.Reading
---@param entry moontensor.Entry
---@param owner moontensor.Term a library, or the first of the arguments
---@param given moontensor.PythonArguments
---@param name string
---@param is_numpy? boolean
---@return moontensor.Term
local function call_ours(reading, entry, owner, given, name, is_numpy)
    local placed = arrange(reading, entry, given, is_numpy)
    local result = { level = term.PREFIX, kind = result_kind(entry, placed) }
    if is_numpy and (entry.options or ""):find("base: integer") then
        term.note(reading, "the indices that " .. name .. " takes or gives count from 1")
    end
    local head = owner.space and owner.text .. "."
        or term.at_level(table.remove(placed, 1), term.PREFIX) .. ":"
    result.text = head .. name .. "(" .. term.join(placed) .. ")"
    result.is_several = entry.returns:find("[,.]") ~= nil
    result.is_mask = result.kind ~= "plain" and entry.returns == "Tensor|boolean"
    return result
end

---@param reading moontensor.Reading
---@param hint moontensor.Hint
---@param given moontensor.PythonArguments
---@return table<string, moontensor.Term>? bound nil unless the call has just the hint's arguments
local function bind(reading, hint, given)
    local bound, named, count = {}, {}, 0
    for _, keyword in ipairs(given.keywords) do
        named[keyword.name] = keyword.value
    end
    for name in hint[2]:gsub("{a, b}", "tensors"):gmatch("%w+") do
        count = count + 1
        local a = given[count] or named[name]
        if not a or a.text == "nil" then
            return nil
        end
        bound[name] = argument(reading, name, a)
    end
    return count == #given + #given.keywords and bound or nil
end

---Puts a call's arguments into a hint's code.
---@param reading moontensor.Reading
---@param name string
---@param hint moontensor.Hint
---@param given moontensor.PythonArguments
---@return moontensor.Term?
local function call_hinted(reading, name, hint, given)
    -- The rest of the line counts from 1, and has no generator.
    local stands_alone = hint[3]:find("base = 0") or hint[3]:find("tn%.random")
    local code = hint[3]:gsub("{a, b}", "tensors")
    local bound = hint[2]
        and not (stands_alone or code:find("function"))
        and bind(reading, hint, given)
    if not bound then
        return nil
    end
    local text = code:gsub("()([%a_][%w_]*)()", function(first, word, after)
        local before, rest = code:sub(1, first - 1), code:sub(after)
        if not bound[word] or before:find("[.:]$") or rest:find("^ =") then
            return nil
        end
        local is_alone = (before:find("%($") or before:find("[,=] $")) and rest:find("^[,)}]")
        local level = rest:find("^[:.[]") and term.PREFIX or term.LITERAL
        return is_alone and bound[word].text or term.at_level(term.as_tensor(bound[word]), level)
    end)
    if hint.but then
        term.note(reading, ("unlike in NumPy's %s, %s"):format(name, hint.but))
    end
    local is_prefix = not code:gsub("%b()", ""):gsub("%b{}", ""):gsub("%b[]", ""):find("[- ]")
    local kind = code:find("^tn%.tensor") and "tensor" or "array"
    return { text = text, level = is_prefix and term.PREFIX or term.SUM, kind = kind }
end

---@param callee moontensor.Term
---@param given moontensor.PythonArguments
---@return moontensor.Term
local function call_plainly(callee, given)
    if given.keywords[1] then
        term.give_up()
    end
    return term.known(term.at_level(callee, term.PREFIX) .. "(" .. term.join(given) .. ")")
end

---@param reading moontensor.Reading
---@param callee moontensor.Term
---@param given moontensor.PythonArguments
---@return moontensor.Term
function calls.call(reading, callee, given)
    local name = not callee.kind and callee.text
    if name == "len" and #given == 1 then
        reading.is_foreign = true
        return operators.unary("#", given[1])
    elseif name == "range" then
        reading.is_foreign = true
        term.give_up("for range(n), use tn.arange(n), or in a loop, for i = 0, n - 1 do ... end")
    elseif IS_BUILT_IN[name] and #given == 1 and term.is_array(given[1]) then
        reading.is_foreign = true
        term.give_up(("for %s(a), use a:%s(), which also takes an axis"):format(name, name))
    elseif RENAMED[name] then
        reading.is_foreign, callee = true, term.known(RENAMED[name])
    end
    local result = call_plainly(callee, given)
    result.kind = name == "abs" and given[1] and given[1].kind or nil
    return result
end

---@param ufunc string our name for it
---@param method string
---@return string
local function ufunc_advice(ufunc, method)
    local running = method == "accumulate" and ACCUMULATES[ufunc:match("%w*$")]
    if running then
        return ("use a:cumulative_%s(axis); our axes count from 1"):format(running)
    end
    return method == "outer" and ("for vectors, use %s(a:expand_dims(2), b)"):format(ufunc)
        or WHERE_TO_LOOK
end

---A call of `owner.name` or `owner:name`.
---@param reading moontensor.Reading
---@param owner moontensor.Term
---@param separator string
---@param name string
---@param given moontensor.PythonArguments
---@return moontensor.Term
function calls.member(reading, owner, separator, name, given)
    if owner.is_numpy and not owner.space then -- as in np.maximum.accumulate
        term.give_up(ufunc_advice(owner.text, name))
    end
    local is_generator = getmetatable(owner.value) == "moontensor.Generator"
    local is_tensor = term.is_array(owner)
        or not owner.kind and not owner.space and given.keywords[1] and core.methods[name]
    if not (owner.space or is_tensor) then
        local generator_entry = is_generator and catalog.entries["Generator:" .. name]
        if generator_entry and (separator == "." or given.keywords[1]) then
            reading.is_foreign = true
            show_signature(generator_entry)
        end
        return call_plainly(
            term.known(term.at_level(owner, term.PREFIX) .. separator .. name),
            given
        )
    end
    if owner.is_numpy and name == "array" and (given[2] or given.keywords[1]) then
        name = "tensor" -- with a dtype, the two agree
    end
    local is_numpy, full_name = owner.is_numpy, (owner.space or "") .. name
    local entry = catalog.entries[full_name]
    if not owner.space then
        is_numpy = separator == "."
        reading.is_foreign = reading.is_foreign or is_numpy
        if is_numpy and name == "sort" then
            term.give_up("for a.sort(), which sorts in place, use a:copy_(a:sort())")
        end
        table.insert(given, 1, owner)
        entry = core.methods[name] and (entry or catalog.entries["Tensor:" .. name])
    end
    if entry then
        return call_ours(reading, entry, owner, given, name, is_numpy)
    end
    local hint = (is_numpy or given.keywords[1]) and advice.numpy_hint(name)
    return hint and (owner.space or "") ~= "random." and call_hinted(reading, name, hint, given)
        or owner.space and lacking(owner, name)
        or term.give_up(advice.for_tensor(name))
end

return calls
