-- Distinct values and membership. As in the array API standard, every NaN is
-- distinct and the two zeros are one value.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")

local tn, define = core.module, core.internal.define

local FROM_ZERO = { base = 0 }

---Positions, from 0, that sort one axis. Complex numbers go by their real part first.
---@param flat Tensor
---@return Tensor
local function sorting_order(flat)
    if not dtypes.is_complex(flat.dtype) then
        return flat:argsort(FROM_ZERO)
    end
    local order = flat:imag():argsort(FROM_ZERO)
    return order:take(flat:real():take(order, FROM_ZERO):argsort(FROM_ZERO), FROM_ZERO)
end

---@param flat Tensor
---@return Tensor
local function sorted(flat)
    return dtypes.is_complex(flat.dtype) and flat:take(sorting_order(flat), FROM_ZERO)
        or flat:sort()
end

---Marks each element that differs from the one before it.
---@param values Tensor
---@return Tensor
local function run_starts(values)
    local starts = tn.ones(values.shape, "bool")
    if values.size > 1 then
        tn.ne(values:slice(1, 2, -1), values:slice(1, 1, -2), starts:slice(1, 2, -1))
    end
    return starts
end

---@param starts Tensor
---@return Tensor
local function run_lengths(starts)
    return tn.concat({ starts:nonzero(FROM_ZERO), { starts.size } }):diff()
end

---For each element of the original, the number of its run.
---@param starts Tensor
---@param order Tensor
---@param base integer
---@return Tensor
local function run_numbers(starts, order, base)
    local numbers = starts:cumulative_sum():add_(base - 1)
    return core.internal.unset(numbers.shape, numbers.dtype):put_(order, numbers, FROM_ZERO)
end

---Orders rows as words are. The first few columns mostly settle that, so more are used only until
---no two neighbours first differ beyond them.
---@param rows Tensor
---@return Tensor order from 0
---@return Tensor unequal for each row in that order but the first, whether it differs from the last
local function order_rows(rows)
    local width = 1
    local order, differs
    repeat
        width = width * 4
        order = tn.lexsort(rows:slice(2, 1, width).T:flip(1), FROM_ZERO)
        local ordered = rows:take(order, 1, FROM_ZERO)
        local below, above = ordered:slice(1, 2, -1), ordered:slice(1, 1, -2)
        differs = below:ne(above)
        local settles = below:eq(below):logical_or_(above:eq(above)):logical_and_(differs)
    until width >= rows:len(2) or settles:argmax(2):le(width):all()
    return order, differs:any(2)
end

---@param x Tensor
---@param axis integer
---@return Tensor
local function distinct_slices(x, axis)
    local count = x:len(axis)
    if x.size == 0 then
        return x:slice(axis, 1, math.min(count, 1)):copy()
    end
    local rows = x:moveaxis(axis, 1):reshape(count, -1)
    if dtypes.is_complex(rows.dtype) then
        rows = tn.stack({ rows:real(), rows:imag() }, 3):reshape(count, -1)
    end
    local order, unequal = order_rows(rows)
    return x:take(order[tn.concat({ { true }, unequal })], axis, FROM_ZERO)
end

define({
    name = "unique_values",
    method = true,
    required = "x",
    options = "axis",
    run = function(x, options)
        if options.axis ~= nil then
            x = check.array(x, "x")
            return distinct_slices(x, check.axis(options.axis, x.ndim))
        end
        local values = sorted(tn.flatten(x))
        return values[run_starts(values)]
    end,
})

define({
    name = "unique_counts",
    method = true,
    required = "x",
    run = function(x)
        local values = sorted(tn.flatten(x))
        local starts = run_starts(values)
        return values[starts], run_lengths(starts)
    end,
})

---@param x Array
---@param base integer
---@return Tensor values, Tensor inverse, Tensor starts, Tensor order
local function factorise(x, base)
    local array = tn.asarray(x)
    local flat = array:flatten()
    local order = sorting_order(flat)
    local values = flat:take(order, FROM_ZERO)
    local starts = run_starts(values)
    return values[starts], run_numbers(starts, order, base):reshape(array.shape), starts, order
end

define({
    name = "unique_inverse",
    method = true,
    required = "x",
    options = "base",
    run = function(x, options)
        local values, inverse = factorise(x, check.base(options))
        return values, inverse
    end,
})

define({
    name = "unique_all",
    method = true,
    required = "x",
    options = "base",
    run = function(x, options)
        local base = check.base(options)
        local values, inverse, starts, order = factorise(x, base)
        return values, order[starts]:add_(base), inverse, run_lengths(starts)
    end,
})

local ENDS = { int64 = { -2 ^ 63, 2 ^ 63 }, uint64 = { 0, 2 ^ 64 } }

---Membership goes by value, so a Lua value is exact beside integers and rounds beside floats.
---@param value Array
---@param name string
---@param other Array
---@return Tensor
---@return Tensor? fits false for the numbers that no 64-bit integer beside them can equal
local function beside(value, name, other)
    local dtype = not tn.is_tensor(value) and tn.is_tensor(other) and other.dtype
    if dtype and dtypes.is_inexact(dtype) then
        return check.compared(value, name, other)
    elseif not ENDS[dtype] then
        return check.array(value, name)
    end
    -- Most tables fit, and `compared` would walk them twice to find that out.
    local ok, result = core.internal.attempt(check.stored, value, name, other)
    if ok or type(result) ~= "string" or not result:find("does not fit", 1, true) then
        return ok and result --[[@as Tensor]] or error(result, 0)
    end
    -- A fraction is no member, but no mistake either.
    local numbers = check.array(value, name)
    local flat = numbers:flatten()
    local is_in_range = flat:ge(ENDS[dtype][1]):logical_and_(flat:lt(ENDS[dtype][2]))
    return numbers:astype(other.dtype), is_in_range:logical_and_(flat:eq(flat:floor()))
end

local INDEX_LIKE = { "signed integer", "uint8", "uint16", "uint32" }

---Looks integers up in a table of the members' range, unless that would be too long.
---@param flat Tensor
---@param members Tensor
---@return Tensor?
local function contains_by_table(flat, members)
    if not (tn.isdtype(flat.dtype, INDEX_LIKE) and tn.isdtype(members.dtype, INDEX_LIKE)) then
        return nil
    end
    -- A false entry at each end stands for everything beyond it.
    local before, after = members:min("float64") - 1, members:max("float64") + 1
    if after - before > 8 * (flat.size + members.size) or before < -2 ^ 52 or after > 2 ^ 52 then
        return nil
    end
    local is_member = tn.zeros(after - before + 1, "bool")
    is_member:put_(members:astype("int64"):sub_(before), true, FROM_ZERO)
    return is_member:take(tn.asarray(flat, "int64"):clip(before, after):sub_(before), FROM_ZERO)
end

---@param flat Tensor
---@param members Tensor of one axis, not empty
---@return Tensor
local function contains(flat, members)
    if dtypes.is_complex(flat.dtype) or dtypes.is_complex(members.dtype) then
        -- Complex numbers have no order to search by, but their numbers among the distinct do.
        local _, numbers = factorise(tn.concat({ flat, members }), 0)
        local count = flat.size
        return contains(numbers:slice(1, 1, count), numbers:slice(1, count + 1, -1))
    end
    local found = contains_by_table(flat, members)
    if found then
        return found
    end
    local ordered = members:sort()
    local places = ordered:slice(1, 1, #ordered - 1):searchsorted(flat, FROM_ZERO)
    return ordered:take(places, FROM_ZERO):eq(flat)
end

define({
    name = "isin",
    method = true,
    required = "x members",
    options = "invert",
    run = function(x, members, options)
        local inverts = check.flag(options.invert, "invert", false)
        local array, can_be_member = beside(x, "x", members)
        local list, is_member = beside(members, "members", x)
        list = is_member and list:flatten()[is_member] or list:flatten()
        local found = list.size == 0 and tn.zeros(array.size, "bool")
            or contains(array:flatten(), list)
        found = (can_be_member and found:logical_and_(can_be_member) or found):reshape(array.shape)
        if array.ndim == 0 then
            return found:item() ~= inverts
        end
        return inverts and found:logical_not() or found
    end,
})
