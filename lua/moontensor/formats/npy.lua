-- NumPy's .npy: a magic string, a version, a Python dictionary as text, then the elements.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.check")
local faults = require("moontensor.formats.faults")
local tensors = require("moontensor.formats.tensors")
local next_pair = require("moontensor.core").internal.next_pair

local tonumber = tonumber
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

local DTYPES = {
    b1 = "bool",
    i1 = "int8",
    i2 = "int16",
    i4 = "int32",
    i8 = "int64",
    u1 = "uint8",
    u2 = "uint16",
    u4 = "uint32",
    u8 = "uint64",
    f2 = "float16",
    f4 = "float32",
    f8 = "float64",
    c8 = "complex64",
    c16 = "complex128",
}
local CODES = {}
for code, dtype in next_pair, DTYPES do
    CODES[dtype] = code
end

local REFUSED = {
    O = "pickled Python objects, as a ragged array does; pickles are never loaded",
    U = "strings, not numbers",
    S = "strings, not numbers",
    M = "dates; save them as int64",
    m = "time spans; save them as int64",
    V = "raw records, which is how NumPy saves bfloat16; save them as .safetensors",
}

local npy = { read_options = {}, write_options = {} }

---@param text string
---@return string dtype
---@return boolean is_big_endian
local function parse_descr(text)
    if find(text, "['\"]descr['\"]%s*:%s*[%[(]") then
        check.fail("it holds a structured array; save each field as an array of its own")
    end
    local descr = match(text, "['\"]descr['\"]%s*:%s*['\"]([^'\"]*)['\"]")
    if not descr then
        check.fail("the header has no valid descr")
    end
    local order, code = match(descr, "^([<>|=]?)(.*)$")
    local refusal = REFUSED[sub(code, 1, 1)]
    if refusal then
        check.fail("it holds %s", refusal)
    elseif not DTYPES[code] then
        check.fail("NumPy's dtype %s is not supported", faults.quote(descr))
    end
    return DTYPES[code], order == ">"
end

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

---@param text string
---@return moontensor.StoredArray
local function parse_dictionary(text)
    local dtype, is_big_endian = parse_descr(text)
    local order = match(text, "['\"]fortran_order['\"]%s*:%s*(%a+)")
    if order ~= "True" and order ~= "False" then
        check.fail("the header has no valid fortran_order")
    elseif not (find(text, "^%s*{") and find(text, "}%s*$")) then
        check.fail("the header is not a whole dictionary")
    end
    local array = tensors.describe(dtype, parse_shape(text))
    array.is_big_endian, array.is_fortran = is_big_endian, order == "True"
    return array
end

---Reads the header, and checks it against the size of the whole.
---@param source moontensor.Readable
---@return moontensor.StoredArray array
---@return integer offset of the elements
function npy.read_header(source)
    local start = source:text(0, 8, "the header")
    local major, minor = byte(start, 7, 8)
    if sub(start, 1, 6) ~= MAGIC then
        local hint = sub(start, 1, 2) == "PK" and ", but like .npz" or ""
        check.fail("it does not begin like .npy data%s", hint)
    elseif major < 1 or major > 3 or minor ~= 0 then
        check.fail("version %d.%d of .npy is not supported; 1.0 to 3.0 are", major, minor)
    end
    local width = major == 1 and 2 or 4
    local length = binary.read(source:text(8, width, "the header"), 0, width)
    if length > LONGEST_HEADER then
        check.fail("the header claims %.0f bytes, and may have %.0f", length, LONGEST_HEADER)
    end
    local array = parse_dictionary(source:text(8 + width, length, "the header"))
    local offset = 8 + width + length
    if array.nbytes ~= source.size - offset then
        check.fail(
            "%s: the shape (%s) of %s needs %.0f bytes, but %.0f follow the header",
            array.nbytes > source.size - offset and "the data is cut short" or "data is left over",
            tensors.join_lengths(array.shape, ", "),
            array.dtype,
            array.nbytes,
            source.size - offset
        )
    end
    return array, offset
end

---@param source moontensor.Source
---@return any tensor
function npy.read(source)
    local array, offset = npy.read_header(source)
    return source:tensor(offset, array)
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
function npy.inspect(source)
    return { tensors.entry((npy.read_header(source))) }
end

---@param tensor any
---@return string
function npy.header_of(tensor)
    local code = CODES[tensor.dtype]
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
