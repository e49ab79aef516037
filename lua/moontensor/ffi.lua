-- DLPack structs and raw pointers as LuaJIT cdata.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local dtypes = require("moontensor.support.dtypes")
require("moontensor")

-- Through `within` an error begins with the function's name, not with a position in this file.
local internal, within = core.internal, check.within
if not internal.from_managed then
    error("moontensor.ffi is not available in a sandbox", 0)
end
local has_ffi, ffi = pcall(require, "ffi")
if not has_ffi then
    error("moontensor.ffi needs LuaJIT's FFI; to_dlpack, capsule and wrap work on every Lua", 0)
end

-- The prefix keeps these apart from a script's own declarations of DLPack. A struct can be declared
-- only once, and this file may be loaded again.
if not pcall(ffi.typeof, "moontensor_DLTensor") then
    ffi.cdef([[
    typedef struct moontensor_DLTensor {
        void *data;
        struct { int32_t device_type, device_id; } device;
        int32_t ndim;
        struct { uint8_t code, bits; uint16_t lanes; } dtype;
        int64_t *shape;
        int64_t *strides;
        uint64_t byte_offset;
    } moontensor_DLTensor;

    typedef struct moontensor_DLManagedTensor {
        moontensor_DLTensor dl_tensor;
        void *manager_ctx;
        void (*deleter)(struct moontensor_DLManagedTensor *self);
    } moontensor_DLManagedTensor;

    typedef struct moontensor_DLManagedTensorVersioned {
        struct { uint32_t major, minor; } version;
        void *manager_ctx;
        void (*deleter)(struct moontensor_DLManagedTensorVersioned *self);
        uint64_t flags;
        moontensor_DLTensor dl_tensor;
    } moontensor_DLManagedTensorVersioned;
    ]])
end

local void_pointer = ffi.typeof("void *")
local tensor_pointer = ffi.typeof("moontensor_DLTensor *")
local versioned_pointer = ffi.typeof("moontensor_DLManagedTensorVersioned *")

local MAX_AXES = 32

local M = {}

---What each cdata that we handed out keeps alive.
---@type table<ffi.cdata*, userdata>
local holders = setmetatable({}, { __mode = "k" })

---@param name string
---@param format string
---@param ... any
local function fail(name, format, ...)
    error(name .. ": " .. format:format(...), 0)
end

---The FFI would also take a number, a string or any userdata for an address.
---@param name string
---@param value any
---@return ffi.cdata*
local function address_of(name, value)
    local is_cdata = type(value) == "cdata" and tonumber(value) == nil
    if not is_cdata and not internal.is_light_userdata(value) then
        local is_number = type(value) == "cdata"
        local given = is_number and tostring(ffi.typeof(value)) or check.describe(value)
        fail(name, "pointer must be a pointer cdata or a light userdata, got %s", given)
    end
    return ffi.cast(void_pointer, value)
end

---The FFI will not drop a const. Type names are no guide: a complex one leaves it out.
---@param pointer any
---@return boolean
local function points_to_const(pointer)
    return not pcall(ffi.new, void_pointer, pointer)
end

---@param make fun(...: any): any gives a capsule
---@param ... any
---@return ffi.cdata*
local function export(make, ...)
    local capsule = make(...)
    local pointer = ffi.cast(void_pointer, capsule:pointer())
    capsule:release()
    return pointer
end

---Takes over a `DLManagedTensorVersioned *`. If it raises, the caller still owns the struct.
---@param pointer ffi.cdata*|lightuserdata
---@param ... { copy: boolean? }?
---@return any tensor
function M.from_managed(pointer, ...)
    return internal.from_managed(address_of("from_managed", pointer), ...)
end

---Takes over a `DLManagedTensor *`. If it raises, the caller still owns the struct.
---@param pointer ffi.cdata*|lightuserdata
---@param ... { copy: boolean? }?
---@return any tensor
function M.from_legacy(pointer, ...)
    return internal.from_legacy(address_of("from_legacy", pointer), ...)
end

---Exports a tensor. The result is a `void *`, so it fits any declaration of the struct.
---@param ... any the tensor and the options
---@return ffi.cdata*
function M.to_managed(...)
    return within("to_managed", export, internal.to_managed, ...)
end

---As `to_managed`, for the legacy struct.
---@param ... any the tensor and the options
---@return ffi.cdata*
function M.to_legacy(...)
    return within("to_legacy", export, internal.to_legacy, ...)
end

---Views a plain `DLTensor *`, whose memory `owner` keeps alive.
---@param pointer ffi.cdata*|lightuserdata
---@param owner any
---@param ... nil
---@return any tensor
function M.from_dltensor(pointer, owner, ...)
    return internal.from_dltensor(address_of("from_dltensor", pointer), pointer, owner, ...)
end

---@param name "to_dltensor"|"pointer"|"span"
---@param ... any the tensor
---@return any tensor a `DLTensor`, good while `holder` lives
---@return userdata holder
local function hold(name, ...)
    local holder, managed = internal[name](...)
    return (ffi.cast(versioned_pointer, managed) --[[@as any]]).dl_tensor, holder
end

---Describes a tensor as a `DLTensor *`, which keeps the storage alive.
---@param ... any the tensor
---@return ffi.cdata*
function M.to_dltensor(...)
    local tensor, holder = within("to_dltensor", hold, "to_dltensor", ...)
    local pointer = ffi.cast(void_pointer, tensor)
    holders[pointer] = holder
    return pointer
end

---The size of an array cdata, or -1 for a pointer, whose extent nobody knows.
---@param value any
---@return integer
local function capacity_of(value)
    local name = type(value) == "cdata" and tostring(ffi.typeof(value)) or ""
    local is_array = name:find("%]>$") and not name:find("(*", 1, true)
    return is_array and ffi.sizeof(value) or -1
end

---`tn.wrap` for cdata. The tensor keeps `pointer` itself alive, beside any owner, and is read-only
---by default if that points to const.
---@param pointer ffi.cdata*|lightuserdata
---@param ... table the options
---@return any tensor
function M.wrap(pointer, ...)
    local address = address_of("wrap", pointer)
    return internal.wrap(address, pointer, capacity_of(pointer), points_to_const(pointer), ...)
end

---Where C has no such type, an element is an integer of its size.
---@param dtype string
---@return string
local function c_type_of(dtype)
    return (dtypes.is_complex(dtype) and "complex " or "") .. dtypes.rows[dtype].c_type
end

---@class moontensor.ElementType
---@field pointer ffi.ctype*
---@field is_const boolean
---@field fits table<string, boolean> by dtype, as far as it has been asked

---Parsing a C type is slow, and each parse can use up one of the FFI's type ids.
---@type table<string, moontensor.ElementType>
local element_types = {}

---@param ctype any
---@return moontensor.ElementType
local function element_type(ctype)
    local key = type(ctype) == "cdata" and tostring(ctype):match("^ctype<(.*)>$") or ctype
    if not element_types[key] then
        local ok, pointer = pcall(ffi.typeof, type(key) == "string" and key .. " *")
        if not ok then
            check.fail('ctype must be a C type such as "const float", got %s', tostring(ctype))
        end
        local is_const = points_to_const(ffi.new(pointer))
        element_types[key] = { pointer = pointer, is_const = is_const, fits = {} }
    end
    return element_types[key]
end

---@param element moontensor.ElementType
---@param dtype string
---@return boolean
local function fits(element, dtype)
    if element.fits[dtype] == nil then
        -- Names, because ffi.istype lets pointers to integers of either sign pass for each other.
        local given = tostring(element.pointer):gsub("const ", "")
        element.fits[dtype] = given == tostring(ffi.typeof(c_type_of(dtype) .. " *"))
    end
    return element.fits[dtype]
end

---@param name "pointer"|"span"
---@param t any
---@param ctype any
---@param ... nil
---@return ffi.cdata*
local function typed_pointer(name, t, ctype, ...)
    check.no_surplus(2, ...)
    local tensor, holder = hold(name, t)
    local element, dtype = element_type(ctype), t.dtype
    if not fits(element, dtype) then
        check.fail("the elements of %s are %s, not %s", dtype, c_type_of(dtype), tostring(ctype))
    elseif not element.is_const and not t.is_writable then
        check.fail('the tensor is read-only, so ask for "const %s"', c_type_of(dtype))
    end
    local pointer = ffi.cast(element.pointer, tensor.data)
    holders[pointer] = holder
    return pointer
end

---A typed pointer to the first element, which keeps the storage alive.
---@param t any
---@param ctype string|ffi.ctype* the element's type, such as "const float"
---@param ... nil
---@return ffi.cdata*
function M.pointer(t, ctype, ...)
    return within("pointer", typed_pointer, "pointer", t, ctype, ...)
end

---@param t any
---@param ... any the C type
---@return ffi.cdata*
---@return integer
local function counted_pointer(t, ...)
    local pointer = typed_pointer("span", t, ...)
    if not t.is_contiguous then
        local layout = ("shape %s with strides %s"):format(tostring(t.shape), tostring(t.strides))
        check.fail("%s is not contiguous; call contiguous first", layout)
    end
    return pointer, t.size
end

---As `pointer`, for contiguous host memory, with the number of elements.
---@param t any
---@param ctype string|ffi.ctype*
---@param ... nil
---@return ffi.cdata*
---@return integer
function M.span(t, ctype, ...)
    return within("span", counted_pointer, t, ctype, ...)
end

---@param list number[]?
---@return string
local function list_text(list)
    return list and "(" .. table.concat(list, ", ") .. ")" or "none"
end

local sequence_metatable = { __tostring = list_text }

---@param array any
---@param count integer
---@return number[]?
local function read_sequence(array, count)
    if array == nil and count > 0 then
        return nil
    end
    local list = setmetatable({}, sequence_metatable)
    for i = 1, count do
        list[i] = tonumber(array[i - 1])
    end
    return list
end

local description_metatable = {
    __tostring = function(d)
        local format = "DLTensor(%s on %s, ndim %d, shape %s, strides %s, byte_offset %.0f)"
        local shape, strides = list_text(d.shape), list_text(d.strides)
        return format:format(d.dtype, d.device, d.ndim, shape, strides, d.byte_offset)
    end,
}

---The fields of a `DLTensor *`, even one that an import would refuse. It reads no element.
---@param pointer ffi.cdata*|lightuserdata
---@param ... nil
---@return table
function M.describe(pointer, ...)
    within("describe", check.no_surplus, 1, ...)
    local address = address_of("describe", pointer)
    local device, dtype = within("describe", internal.describe, address)
    local tensor = ffi.cast(tensor_pointer, address) --[[@as any]]
    local ndim, raw = tensor.ndim, tensor.dtype
    if ndim < 0 or ndim > MAX_AXES then
        fail("describe", "ndim must be from 0 to %d, got %d", MAX_AXES, ndim)
    end
    return setmetatable({
        device = device,
        dtype = dtype or ("code %d, bits %d, lanes %d"):format(raw.code, raw.bits, raw.lanes),
        ndim = ndim,
        shape = read_sequence(tensor.shape, ndim),
        strides = tensor.strides ~= nil and read_sequence(tensor.strides, ndim) or nil,
        byte_offset = tonumber(tensor.byte_offset),
    }, description_metatable)
end

return M
