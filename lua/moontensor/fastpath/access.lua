-- get, set, len and their metamethods, in Lua that reads the handle through the FFI. Returns false
-- if the handle is not laid out as declared here.
--
-- Only the plain case is handled here. Anything else, every error included, goes to the C function
-- by a tail call: a trace that began in a wrapper then ends cleanly, and the wrapper can still be
-- inlined. The plain case makes no tail call, since a trace may hold only a few.
local bit = require("bit")
local core = require("moontensor.core")
local ffi = require("ffi")

local next_pair = core.internal.next_pair
local select, tonumber, type = select, tonumber, type
local real_metatable = debug.getmetatable
local band, tobit = bit.band, bit.tobit
local abs, floor, huge = math.abs, math.floor, math.huge
local cast, fill = ffi.cast, ffi.fill
local methods, metatable = core.methods, core.metatable

-- mtl_handle. The types have no names, so they cannot clash with a script's own.
local Handle = ffi.typeof([[struct {
    char *data;
    const int32_t *obstacles; /* the first field of the storage */
    int32_t entry;
    uint8_t dtype, ndim, readonly, layout, padding, lent, freer, scope;
    int64_t length1, length2, length3, length4;
    int64_t stride1, stride2, stride3, stride4;
}]])
local HandlePointer = ffi.typeof("const $ *", Handle)
local Signed, Unsigned = ffi.typeof("int64_t"), ffi.typeof("uint64_t")
local Element = ffi.typeof([[union {
    int8_t int8; int16_t int16; int32_t int32; int64_t int64;
    uint8_t uint8; uint16_t uint16; uint32_t uint32; uint64_t uint64;
    float float32; double float64;
}]])
local ElementPointer = ffi.typeof("$ *", Element)

local layout = core.internal.layout()
local BOOL, INT64, UINT64, FLOAT32, FLOAT64, FREED = 0, 4, 8, 11, 12, layout.freed
local INLINE_AXES = 4
local EXACT = 2 ^ 53
local LARGEST_FLOAT32 = 2 ^ 128 - 2 ^ 104
local NAN = 0 / 0

-- By dtype. A uint64 in the plain range reads the same as an int64.
local FIELDS = { "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "int64" }
local LOWEST = { -2 ^ 7, -2 ^ 15, -2 ^ 31, -EXACT, 0, 0, 0, 0 }
local HIGHEST =
    { 2 ^ 7 - 1, 2 ^ 15 - 1, 2 ^ 31 - 1, EXACT, 2 ^ 8 - 1, 2 ^ 16 - 1, 2 ^ 32 - 1, EXACT }

---@return boolean
local function matches_c()
    local offsets = {
        data = "data",
        storage = "obstacles",
        dtype = "dtype",
        ndim = "ndim",
        readonly = "readonly",
        shape = "length1",
        strides = "stride1",
    }
    for c_name, name in next_pair, offsets do
        if layout[c_name] ~= ffi.offsetof(Handle, name) then
            return false
        end
    end
    return layout.size == ffi.sizeof(Handle) and ffi.abi("le")
end

if not matches_c() then
    return false
end

local is_direct = cast("const int32_t *", core.internal.state)
local scratch = ffi.new("char[1]")

---Whether the elements can be touched now. The interpreter allocates for FFI operations, and that,
---like leaving a trace, can run a finaliser which frees the tensor. So this comes directly before
---every access; within a trace the repeats cost nothing.
---@param handle any
---@param dtype integer as read earlier; freeing changes it
---@param obstacles any
---@return boolean
local function is_reachable(handle, dtype, obstacles)
    return is_direct[0] ~= 0 and handle.dtype == dtype and obstacles[0] == 0
end

---ffi.cast would take any userdata or string for a handle.
---@param tensor any
---@return any handle or false
local function handle_of(tensor)
    return type(tensor) == "userdata"
        and real_metatable(tensor) == metatable
        and cast(HandlePointer, tensor)
end

---The fields come by name, so that the compiler can fold each load into its one use.
---@param address any or false, which is passed on
---@param index any
---@param handle any
---@param length string
---@param stride string
---@return any address false unless `index` is whole and in range
local function advance(address, index, handle, length, stride)
    if address and type(index) == "number" and tobit(index) == index then
        -- Unsigned, so that one comparison checks both ends.
        local position = cast(Unsigned, cast(Signed, index) - 1)
        if position < handle[length] then
            return address + position * handle[stride]
        end
        return index < 0
            and -index <= handle[length]
            and address + (handle[length] + index) * handle[stride]
    end
    return false
end

---@param handle any or false
---@param count integer of indices
---@param i any
---@param j any
---@param k any
---@param l any
---@return any element or false
local function locate(handle, count, i, j, k, l)
    if not handle or count < 1 or count > INLINE_AXES or handle.ndim ~= count then
        return false
    end
    local address = advance(handle.data, i, handle, "length1", "stride1")
    if count > 1 then
        address = advance(address, j, handle, "length2", "stride2")
    end
    if count > 2 then
        address = advance(address, k, handle, "length3", "stride3")
    end
    if count > 3 then
        address = advance(address, l, handle, "length4", "stride4")
    end
    return address and cast(ElementPointer, address)
end

---@param handle any
---@param obstacles any
---@param element any
---@param dtype integer
---@return number?
local function load_integer(handle, obstacles, element, dtype)
    local field = FIELDS[dtype]
    if not (field and is_reachable(handle, dtype, obstacles)) then
        return nil
    end
    local value = element[field]
    if dtype ~= INT64 and dtype ~= UINT64 then
        return value
    end
    return value >= LOWEST[dtype] and value <= EXACT and tonumber(value) or nil
end

-- LuaJIT keeps its other types in NaNs, so none may be loaded, and another thread can write one at
-- any moment. So an element is read once, as bits, which become a float in a cell of our own.
-- The compiler assumes that storing a float cannot change those bits, and would use them again. The
-- store to the cell stops it, as does `fill` where there is no such store.
local cell32, cell64 = Element(), Element()
local TWICE_INFINITY = Unsigned(0x7FF) * 2 ^ 53 -- doubling drops the sign

---@param bits any
---@param is_nan boolean
---@param cell any
---@param bits_field string
---@param float_field string
---@return number? value nil if a finaliser or hook used the cell meanwhile
local function as_float(bits, is_nan, cell, bits_field, float_field)
    if is_nan then
        fill(scratch, 1)
        return NAN
    end
    cell[bits_field] = bits
    local value = cell[float_field]
    return cell[bits_field] == bits and value or nil
end

---@param handle any
---@param element any
---@return number|boolean|nil value nil when C must decide
local function load(handle, element)
    local dtype, obstacles = handle.dtype, handle.obstacles
    if dtype == FLOAT32 and is_reachable(handle, dtype, obstacles) then
        local bits = element.int32
        return (as_float(bits, band(bits, 0x7FFFFFFF) > 0x7F800000, cell32, "int32", "float32"))
    elseif dtype == FLOAT64 and is_reachable(handle, dtype, obstacles) then
        local bits = element.uint64
        return (as_float(bits, bits + bits > TWICE_INFINITY, cell64, "uint64", "float64"))
    elseif dtype == BOOL and is_reachable(handle, dtype, obstacles) then
        return element.uint8 ~= 0
    end
    return (load_integer(handle, obstacles, element, dtype))
end

---The field that holds `value` exactly as C would store it.
---@param dtype integer
---@param value any
---@return string? field
---@return number? stored
local function representation(dtype, value)
    if type(value) ~= "number" then
        return dtype == BOOL and type(value) == "boolean" and "uint8" or nil, value and 1 or 0
    elseif dtype == FLOAT32 then
        return not (abs(value) > LARGEST_FLOAT32 and abs(value) < huge) and "float32" or nil, value
    elseif dtype == FLOAT64 then
        return "float64", value
    end
    local field = FIELDS[dtype]
    if field and value >= LOWEST[dtype] and value <= HIGHEST[dtype] and floor(value) == value then
        return field, value
    end
end

---@param count integer of indices
---@param tensor any
---@param i any
---@param j? any
---@param k? any
---@param l? any
---@return number|boolean|nil value nil when C must decide
local function read(count, tensor, i, j, k, l)
    local handle = handle_of(tensor)
    local element = locate(handle, count, i, j, k, l)
    if element then
        return (load(handle, element))
    end
end

---@param count integer of indices
---@param value any
---@param tensor any
---@param i any
---@param j? any
---@param k? any
---@param l? any
---@return boolean written false when C must decide
local function write(count, value, tensor, i, j, k, l)
    local handle = handle_of(tensor)
    local element = locate(handle, count, i, j, k, l)
    if not element or handle.readonly ~= 0 then
        return false
    end
    local dtype = handle.dtype
    local field, stored = representation(dtype, value)
    if not (field and is_reachable(handle, dtype, handle.obstacles)) then
        return false
    end
    element[field] = stored
    -- A barrier: the compiler assumes that a view of another dtype cannot see this store.
    fill(scratch, 1)
    return true
end

local LENGTHS = { "length1", "length2", "length3", "length4" }

---@param tensor any
---@param axis any
---@return number? length nil when C must decide
local function length_of(tensor, axis)
    local handle = handle_of(tensor)
    local dtype = handle and type(axis) == "number" and handle.dtype or FREED
    if dtype == FREED or not is_reachable(handle, dtype, handle.obstacles) then
        return nil
    end
    local ndim = handle.ndim
    local field = axis <= ndim
        and ndim <= INLINE_AXES
        and LENGTHS[axis < 0 and axis + ndim + 1 or axis]
    return field and handle[field] <= EXACT and tonumber(handle[field]) or nil
end

local compiled = { methods = {}, metatable = {} }
local c_get, c_set, c_len = methods.get, methods.set, methods.len
local c_index, c_newindex, c_length = metatable.__index, metatable.__newindex, metatable.__len

---@param ... any the tensor and its indices
---@return any
function compiled.methods.get(...)
    local value = read(select("#", ...) - 1, ...)
    if value ~= nil then
        return value
    end
    return c_get(...)
end

---@param ... any the tensor, its indices and the value
function compiled.methods.set(...)
    local count = select("#", ...)
    if count < 3 or not write(count - 2, (select(count, ...)), ...) then
        return c_set(...)
    end
end

---@param ... any the tensor and an axis
---@return number
function compiled.methods.len(...)
    local length = select("#", ...) == 2 and length_of(...)
    if length then
        return length
    end
    return c_len(...)
end

---@param tensor any
---@param key any
---@return any
function compiled.metatable.__index(tensor, key)
    local value
    if type(key) == "string" then
        value = methods[key]
    else
        value = read(1, tensor, key)
    end
    if value ~= nil then
        return value
    end
    return c_index(tensor, key)
end

---@param tensor any
---@param key any
---@param value any
function compiled.metatable.__newindex(tensor, key, value)
    if not write(1, value, tensor, key) then
        return c_newindex(tensor, key, value)
    end
end

---@param tensor any
---@return number
function compiled.metatable.__len(tensor)
    local length = length_of(tensor, 1)
    if length then
        return length
    end
    return c_length(tensor)
end

return compiled
