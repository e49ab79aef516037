-- Hugging Face's .safetensors: the length of a JSON header, the header, then the tensors' bytes
-- with no gap between them.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local choose = require("moontensor.formats.selection")
local dtypes = require("moontensor.support.dtypes")
local faults = require("moontensor.formats.faults")
local json = require("moontensor.formats.json")
local tensors = require("moontensor.formats.tensors")
local utf8 = require("moontensor.formats.utf8")
local next_pair = require("moontensor.core").internal.next_pair

local ipairs, type = ipairs, type
local concat, sort, format, rep = table.concat, table.sort, string.format, string.rep

local METADATA = "__metadata__"
local ALIGNMENT = 64

local DTYPES = {}
for _, row in ipairs(dtypes.rows) do
    if row.safetensors then
        DTYPES[row.safetensors] = row.dtype
    end
end

local safetensors = { read_options = { names = true }, write_options = { metadata = true } }

---@param value any
---@return boolean
local function is_offset(value)
    return type(value) == "number" and value >= 0 and value < 2 ^ 53 and value % 1 == 0
end

---@param name string
---@param record any
---@param start integer where the data begins
---@return moontensor.PlacedArray
local function parse_record(name, record, start)
    if not json.is_object(record) or not json.is_array(record.shape) then
        check.fail("the header gives it no shape")
    elseif type(record.dtype) ~= "string" then
        check.fail("the header gives it no dtype")
    end
    local span = json.is_array(record.data_offsets) and record.data_offsets or {}
    if #span ~= 2 or not is_offset(span[1]) or not is_offset(span[2]) or span[2] < span[1] then
        check.fail("its data_offsets are not two offsets in a file")
    end
    local dtype = DTYPES[record.dtype]
    local array = dtype and tensors.describe(dtype, record.shape)
        or tensors.describe(faults.quote(record.dtype, 30), record.shape, 1)
    ---@cast array moontensor.PlacedArray
    if not dtype then
        array.is_foreign, array.nbytes = true, span[2] - span[1]
    elseif span[2] - span[1] ~= array.nbytes then
        check.fail(
            "the shape (%s) of %s needs %.0f bytes, but its data_offsets are %.0f and %.0f",
            tensors.join_lengths(array.shape, ", "),
            array.dtype,
            array.nbytes,
            span[1],
            span[2]
        )
    end
    array.name, array.offset = name, start + span[1]
    return array
end

---@param source moontensor.Source
---@param arrays moontensor.PlacedArray[]
---@param offset number where the data begins
local function check_places(source, arrays, offset)
    sort(arrays, function(a, b)
        return a.offset < b.offset or a.offset == b.offset and a.nbytes < b.nbytes
    end)
    for _, array in ipairs(arrays) do
        local what = "tensor " .. faults.quote(array.name)
        if array.offset ~= offset then
            local fault = array.offset < offset and "overlaps another" or "comes after a gap"
            check.fail("%s %s, going by its data_offsets", what, fault)
        end
        source:need(offset, array.nbytes, what)
        offset = offset + array.nbytes
    end
    if offset < source.size then
        check.fail("%.0f bytes are left over after the last tensor", source.size - offset)
    end
end

---@param metadata any
---@return table<string, string>
local function copy_metadata(metadata)
    if type(metadata) ~= "table" then
        check.expected(metadata, "metadata", "a table of strings")
    end
    local copy = {}
    for key, value in next_pair, metadata do
        if type(key) ~= "string" or not utf8.is_valid(key) then
            check.expected(key, "each key of metadata", "a string in UTF-8")
        elseif type(value) ~= "string" or not utf8.is_valid(value) then
            check.expected(value, "metadata " .. faults.quote(key), "a string in UTF-8")
        end
        copy[key] = value
    end
    return copy
end

---@param source moontensor.Source
---@return moontensor.PlacedArray[] arrays in the order in which they lie
---@return table<string, string>? metadata
function safetensors.read_header(source)
    local prefix = source:text(0, 8, "the header")
    local length = binary.read(prefix, 0, 8)
    if prefix == "version " then
        check.fail("it is a Git LFS pointer, not the data; fetch that with `git lfs pull`")
    elseif length > json.LONGEST then
        check.fail(
            "the header claims %.0f bytes, and may have %d: it is damaged, or not .safetensors",
            length,
            json.LONGEST
        )
    end
    local header, arrays = json.parse_object(source:text(8, length, "the header")), {}
    for name, record in next_pair, header do
        if name ~= METADATA then
            arrays[#arrays + 1] = check.within(
                "tensor " .. faults.quote(name),
                parse_record,
                name,
                record,
                8 + length
            )
        end
    end
    check_places(source, arrays, 8 + length)
    local metadata = header[METADATA]
    return arrays, metadata ~= nil and metadata ~= json.null and copy_metadata(metadata) or nil
end

---@param source moontensor.Source
---@param array moontensor.PlacedArray
---@return any member
function safetensors.read_array(source, array)
    local place = "tensor " .. faults.quote(array.name)
    return check.within(place, source.member, source, array)
end

---@param source moontensor.Source
---@param options table
---@return table<string, any> tensors
---@return table<string, string>? metadata
function safetensors.read(source, options)
    local arrays, metadata = safetensors.read_header(source)
    local found = {}
    for _, array in ipairs(choose(arrays, options.names)) do
        found[array.name] = safetensors.read_array(source, array)
    end
    return found, metadata
end

---@param source moontensor.Source
---@return moontensor.FileEntry[] entries
---@return table<string, string>? metadata
function safetensors.inspect(source)
    local arrays, metadata = safetensors.read_header(source)
    local entries = {}
    for k, array in ipairs(arrays) do
        entries[k] = tensors.entry(array, array.name)
    end
    return tensors.sort_by_name(entries), metadata
end

---@param metadata any
---@return string
local function metadata_field(metadata)
    local fields, checked = {}, copy_metadata(metadata)
    for key, value in next_pair, checked do
        fields[#fields + 1] = json.quote(key) .. ":" .. json.quote(value)
    end
    sort(fields, tensors.comes_before)
    return format('"%s":{%s}', METADATA, concat(fields, ","))
end

---@param name string
---@param tensor any
---@param offset number
---@return string
local function tensor_field(name, tensor, offset)
    if name == METADATA then
        check.fail("the name %s is reserved; use the option metadata", METADATA)
    elseif not dtypes.rows[tensor.dtype].safetensors then
        check.fail("%s: safetensors has no %s; save it as .npz", faults.quote(name), tensor.dtype)
    end
    return json.quote(name)
        .. format(
            ':{"dtype":"%s","shape":[%s],"data_offsets":[%.0f,%.0f]}',
            dtypes.rows[tensor.dtype].safetensors,
            tensors.join_lengths(tensor.shape, ","),
            offset,
            offset + tensor.nbytes
        )
end

---@param x any
---@param options table
---@return fun(write: moontensor.Writer)
function safetensors.prepare(x, options)
    local items, offset = tensors.named(x), 0
    -- With the widest elements first, each tensor is aligned though the format allows no gaps.
    sort(items, function(a, b)
        local difference = a.tensor.itemsize - b.tensor.itemsize
        return difference > 0 or difference == 0 and tensors.comes_before(a.name, b.name)
    end)
    local fields = { options.metadata ~= nil and metadata_field(options.metadata) or nil }
    for _, item in ipairs(items) do
        fields[#fields + 1] = tensor_field(item.name, item.tensor, offset)
        offset = offset + item.tensor.nbytes
    end
    local header = "{" .. concat(fields, ",") .. "}"
    header = header .. rep(" ", -(8 + #header) % ALIGNMENT)
    if #header > json.LONGEST then
        check.fail("the header would have %d bytes, and may have %d", #header, json.LONGEST)
    end
    return function(write)
        write(binary.pack(8, #header) .. header)
        for _, item in ipairs(items) do
            tensors.write(item.tensor, write)
        end
    end
end

return safetensors
