-- Tensors as the binary formats store them: dense elements in a stated byte order.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local utf8 = require("moontensor.formats.utf8")
local core = require("moontensor.core")
local dtypes = require("moontensor.support.dtypes")

local next_pair = core.internal.next_pair
local internal, tn = core.internal, core.module
local ipairs, type = ipairs, type
local floor, max, min = math.floor, math.max, math.min
local byte, find, format = string.byte, string.find, string.format
local concat, sort = table.concat, table.sort

local MOST_AXES = 32
local PIECE_SIZE = 2 ^ 19 -- small enough to deflate between two polls for an interrupt

---@class moontensor.StoredArray: moontensor.FileEntry
---@field is_big_endian? boolean
---@field is_fortran? boolean
---@field advice? string for one that is no tensor

---@class moontensor.PlacedArray: moontensor.StoredArray
---@field name string
---@field offset integer of its elements

local tensors = {}

---@param bytes any a tensor, which is freed
---@return string
function tensors.into_string(bytes)
    local text = bytes:tobytes()
    bytes:free()
    return text
end

local HOST_IS_BIG_ENDIAN = tensors.into_string(tn.ones({ 1 }, "uint16")) == "\0\1"

---@param dtype string
---@return integer
function tensors.item_size(dtype)
    return floor(dtypes.rows[dtype].bits / 8)
end

---@param shape integer[]
---@param separator string
---@return string
function tensors.join_lengths(shape, separator)
    local texts = {}
    for axis, length in ipairs(shape) do
        texts[axis] = format("%.0f", length)
    end
    return concat(texts, separator)
end

---Checks a header's shape. Sizes stay under 2^53, where every Lua counts exactly.
---@param dtype string
---@param lengths any[]
---@param item_size? number of a type that is none of our dtypes
---@return moontensor.StoredArray
function tensors.describe(dtype, lengths, item_size)
    if #lengths > MOST_AXES then
        check.fail("the shape has %d axes, and a tensor may have %d", #lengths, MOST_AXES)
    end
    local shape, span, is_empty = {}, (item_size or tensors.item_size(dtype)) + 0.0, false
    for axis, length in ipairs(lengths) do
        if type(length) ~= "number" or length < 0 or length ~= floor(length) then
            check.expected(length, "each length of the shape", "a whole number from 0 up")
        end
        shape[axis], span = floor(length), span * max(length, 1)
        is_empty = is_empty or length == 0
    end
    if span >= 2 ^ 53 then
        check.fail("the shape (%s) is too large", tensors.join_lengths(shape, ", "))
    end
    return { dtype = dtype, shape = shape, nbytes = is_empty and 0 or floor(span) }
end

---@param array moontensor.StoredArray
---@param name? string
---@return moontensor.FileEntry
function tensors.entry(array, name)
    local entry = { name = name, shape = array.shape, dtype = array.dtype, nbytes = array.nbytes }
    entry.is_foreign = array.is_foreign
    return entry
end

---Stands for a member that is no tensor, and raises when it is used.
---@param array moontensor.StoredArray
---@param name string
---@return userdata
function tensors.placeholder(array, name)
    return internal.placeholder(
        "the entry " .. faults.quote(name, 60) .. " of type " .. array.dtype
    )
end

---Compares bytes, since `<` follows the host's locale.
---@param a string
---@param b string
---@return boolean
function tensors.comes_before(a, b)
    for k = 1, min(#a, #b) do
        if byte(a, k) ~= byte(b, k) then
            return byte(a, k) < byte(b, k)
        end
    end
    return #a < #b
end

---@param entries moontensor.FileEntry[]
---@return moontensor.FileEntry[]
function tensors.sort_by_name(entries)
    sort(entries, function(a, b)
        return tensors.comes_before(a.name, b.name)
    end)
    return entries
end

---@param array moontensor.StoredArray
---@return boolean
local function needs_swapping(array)
    return (array.is_big_endian or false) ~= HOST_IS_BIG_ENDIAN
        and tensors.item_size(array.dtype) > 1
end

---@param offset number
---@param array moontensor.StoredArray
---@return boolean
function tensors.is_aligned(offset, array)
    local parts = find(array.dtype, "^complex") and 2 or 1
    return offset % (tensors.item_size(array.dtype) / parts) == 0
end

---@param offset number
---@param array moontensor.StoredArray
---@return boolean
function tensors.is_usable_at(offset, array)
    return tensors.is_aligned(offset, array) and not needs_swapping(array)
end

---@param bytes any a uint8 tensor
---@param offset number
---@param array moontensor.StoredArray
---@return any tensor
function tensors.view(bytes, offset, array)
    local layout = { dtype = array.dtype, shape = array.shape, offset = offset }
    if array.is_fortran then
        local strides, stride = {}, tensors.item_size(array.dtype)
        for axis, length in ipairs(array.shape) do
            strides[axis], stride = stride, stride * max(length, 1)
        end
        layout.strides = strides
    end
    return tn.frombuffer(bytes, layout)
end

---As `view`, for bytes of our own, which it puts in the host's order.
---@param bytes any
---@param array moontensor.StoredArray
---@param offset? number
---@return any tensor
function tensors.adopt(bytes, array, offset)
    if needs_swapping(array) then
        internal.swap_bytes(tn.frombuffer(bytes, { dtype = array.dtype, offset = offset }))
    end
    return tensors.view(bytes, offset or 0, array)
end

---A tensor to save. A number, boolean or nested table becomes one.
---@param value any
---@param name string
---@return any tensor
function tensors.operand(value, name)
    if not tn.is_tensor(value) then
        local is_array = type(value) == "number" or type(value) == "boolean"
        if not (is_array or type(value) == "table" and value[1] ~= nil) then
            check.expected(value, name, "a tensor")
        end
        return check.array(value, name)
    elseif value.device ~= "cpu" then
        check.fail('%s is on %s; bring it over with to("cpu")', name, value.device)
    elseif value.is_unsized then
        check.fail("%s is unsized, and has no elements to save", name)
    end
    check.within(name, tensors.describe, value.dtype, value.shape) -- or it would not load again
    return value
end

---The tensors of a table, in order of name.
---@param x any
---@return { name: string, tensor: any, header: string? }[]
function tensors.named(x)
    if type(x) ~= "table" then
        check.expected(x, "x", "a table of tensors by name")
    end
    local list = {}
    for name, value in next_pair, x do
        if type(name) ~= "string" or not utf8.is_valid(name) then
            check.expected(name, "each key of x", "a name in UTF-8")
        end
        list[#list + 1] = { name = name, tensor = tensors.operand(value, faults.quote(name)) }
    end
    return tensors.sort_by_name(list)
end

---Cuts a tensor, in C order, into views of at most `most` elements.
---@param tensor any
---@param most number
---@param visit fun(part: any)
local function each_part(tensor, most, visit)
    if tensor.size <= most then
        return visit(tensor)
    end
    local length = tensor:len(1)
    local step = max(1, floor(most / (tensor.size / length)))
    for first = 1, length, step do
        local part = length == 1 and tensor:squeeze(1) or tensor:slice(1, first, first + step - 1)
        each_part(part, most, visit)
        part:free()
    end
end

---Writes a tensor's elements in C order and little-endian, in pieces, so that a strided tensor is
---never copied whole. Each piece is freed after `write` returns.
---@param tensor any
---@param write moontensor.Writer
function tensors.write(tensor, write)
    if tensor.is_exclusive then
        return tensor:borrow(function(lent)
            check.within(nil, tensors.write, lent, write)
        end)
    end
    each_part(tensor, PIECE_SIZE / tensor.itemsize, function(part)
        local piece = HOST_IS_BIG_ENDIAN and part:copy() or part:contiguous()
        if HOST_IS_BIG_ENDIAN then
            internal.swap_bytes(piece)
        end
        write(piece)
        piece:free()
    end)
end

return tensors
