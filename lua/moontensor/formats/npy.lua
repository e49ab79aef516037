-- NumPy's .npy: a magic string, a version, a Python dictionary as text, then the elements.
-- Saving to an open file several times puts several such arrays in a row.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local choose = require("moontensor.formats.selection")
local descr = require("moontensor.formats.descr")
local faults = require("moontensor.formats.faults")
local tensors = require("moontensor.formats.tensors")
local poll = require("moontensor.core").internal.poll

local ipairs, tonumber = ipairs, tonumber
local unpack = table.unpack or unpack
local byte, find, format, gmatch, gsub, match, rep, sub =
    string.byte,
    string.find,
    string.format,
    string.gmatch,
    string.gsub,
    string.match,
    string.rep,
    string.sub

local MAGIC = "\147NUMPY"
local LONGEST_HEADER = 2 ^ 20
local ALIGNMENT = 64
local MOST_RESULTS = 7900 -- Lua 5.1 and LuaJIT hold 8000 values on a C function's stack

local npy = { read_options = { names = true }, write_options = {} }

---@param text string
---@return number[]
local function parse_shape(text)
    local tuple = match(text, "['\"]shape['\"]%s*:%s*%(([^()]*)%)")
    if not tuple then
        check.fail("the header has no valid shape")
    end
    local lengths = {}
    for item in gmatch(gsub(gsub(tuple, "%s+", " "), ", ?$", "") .. ",", "([^,]*),") do
        local digits = match(item, "^ ?(%d+)L? ?$") -- Python 2 wrote the L
        if not digits and find(tuple, "%S") then
            check.fail("the header's shape %s is not valid", faults.quote("(" .. tuple .. ")"))
        end
        lengths[#lengths + 1] = digits and tonumber(digits)
    end
    return lengths
end

---@param text string the header
---@param lengths number[]
---@return moontensor.StoredArray array
---@return boolean is_sized whether its `nbytes` is known
local function parse_type(text, lengths)
    local name = match(text, "['\"]descr['\"]%s*:%s*u?['\"]([^'\"]*)['\"]")
    if not name and not find(text, "['\"]descr['\"]%s*:%s*[%[(]") then
        check.fail("the header has no valid descr")
    end
    local dtype, is_big_endian = descr.parse(name or "")
    if dtype then
        local array = tensors.describe(dtype, lengths)
        array.is_big_endian = is_big_endian
        return array, true
    end
    local label, advice, item_size = "structured", "save each field as an array of its own", nil
    if name then
        local what
        what, advice, item_size = descr.explain(name)
        label = faults.quote(name, 30) .. (what and " (" .. what .. ")" or "")
    end
    local array = tensors.describe(label, lengths, item_size or 1)
    array.is_foreign, array.advice = true, advice
    return array, item_size ~= nil
end

---@param text string
---@return moontensor.StoredArray array
---@return boolean is_sized
local function parse_dictionary(text)
    local order = match(text, "['\"]fortran_order['\"]%s*:%s*(%a+)")
    if order ~= "True" and order ~= "False" then
        check.fail("the header has no valid fortran_order")
    elseif not (find(text, "^%s*{") and find(text, "}%s*$")) then
        check.fail("the header is not a whole dictionary")
    end
    local array, is_sized = parse_type(text, parse_shape(text))
    array.is_fortran = order == "True"
    return array, is_sized
end

---@param source moontensor.Readable
---@param at integer
---@return boolean
function npy.begins_at(source, at)
    return source.size - at >= #MAGIC and source:text(at, #MAGIC, "the header") == MAGIC
end

---Reads a header, and checks it against the size of the whole. Pickles and structured arrays are
---taken to fill the rest.
---@param source moontensor.Readable
---@param at integer where the header begins
---@param may_repeat? boolean whether another array may follow this one
---@return moontensor.PlacedArray
function npy.read_header(source, at, may_repeat)
    local start = source:text(at, 8, "the header")
    local major, minor = byte(start, 7, 8)
    if sub(start, 1, 6) ~= MAGIC then
        local hint = sub(start, 1, 2) == "PK" and ", but like .npz" or ""
        check.fail("it does not begin like .npy data%s", hint)
    elseif major < 1 or major > 3 or minor ~= 0 then
        check.fail("version %d.%d of .npy is not supported; 1.0 to 3.0 are", major, minor)
    end
    local width = major == 1 and 2 or 4
    local length = binary.read(source:text(at + 8, width, "the header"), 0, width)
    if length > LONGEST_HEADER then
        check.fail("the header claims %.0f bytes, and may have %.0f", length, LONGEST_HEADER)
    end
    local array, is_sized = parse_dictionary(source:text(at + 8 + width, length, "the header"))
    ---@cast array moontensor.PlacedArray
    array.offset = at + 8 + width + length
    local rest = source.size - array.offset
    array.nbytes = is_sized and array.nbytes or rest
    if
        array.nbytes ~= rest
        and not (may_repeat and npy.begins_at(source, array.offset + array.nbytes))
    then
        check.fail(
            "%s: the shape (%s) of %s needs %.0f bytes, but %.0f follow the header",
            array.nbytes > rest and "the data is cut short" or "data is left over",
            tensors.join_lengths(array.shape, ", "),
            array.dtype,
            array.nbytes,
            rest
        )
    end
    return array
end

---@param source moontensor.Source
---@return moontensor.PlacedArray[] arrays named "1", "2" and so on
local function read_headers(source)
    local arrays, at = {}, 0
    repeat
        local name = format("%d", #arrays + 1)
        local array = at == 0 and npy.read_header(source, at, true)
            or check.within("array " .. name, npy.read_header, source, at, true)
        arrays[#arrays + 1], array.name, at = array, name, array.offset + array.nbytes
        poll(10000)
    until at == source.size
    return arrays
end

---@param source moontensor.Source
---@param options table
---@return any ... a result for each array
function npy.read(source, options)
    local arrays, results = read_headers(source), {}
    if #arrays == 1 and arrays[1].is_foreign then
        local advice = arrays[1].advice and "; " .. arrays[1].advice or ""
        check.fail("no tensor can hold its type, %s%s", arrays[1].dtype, advice)
    end
    arrays = choose(arrays, options.names)
    if #arrays > MOST_RESULTS then
        local message = 'cannot return %d arrays, only %d; choose some with names = {"1", "2"}'
        check.fail(message, #arrays, MOST_RESULTS)
    end
    for k, array in ipairs(arrays) do
        results[k] = source:member(array)
    end
    return unpack(results)
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
function npy.inspect(source)
    local arrays, entries = read_headers(source), {}
    for k, array in ipairs(arrays) do
        entries[k] = tensors.entry(array, arrays[2] and array.name)
    end
    return entries
end

---@param tensor any
---@return string
function npy.header_of(tensor)
    local code = descr.code_of(tensor.dtype)
    if not code then
        check.fail("NumPy has no %s; save it as .safetensors, or astype it", tensor.dtype)
    end
    local text = format(
        "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s%s), }",
        tensor.itemsize == 1 and "|" or "<",
        code,
        tensors.join_lengths(tensor.shape, ", "),
        tensor.ndim == 1 and "," or ""
    )
    text = text .. rep(" ", -(#MAGIC + 4 + #text + 1) % ALIGNMENT) .. "\n"
    return MAGIC .. "\1\0" .. binary.pack(2, #text) .. text
end

---@param x any
---@return fun(write: moontensor.Writer)
function npy.prepare(x)
    local tensor = tensors.operand(x, "x")
    local header = npy.header_of(tensor)
    return function(write)
        write(header)
        tensors.write(tensor, write)
    end
end

return npy
