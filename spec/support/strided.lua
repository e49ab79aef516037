-- `for _, variant in ipairs(strided(t))` gives writable tensors that equal `t`, each in memory of
-- its own and laid out differently. A variant is {name=, tensor=}.
local tn = require("moontensor")

local function duplicate(t)
    return tn.frombytes(t:tobytes(), { dtype = t.dtype, shape = t.shape })
end

local function transposed(t)
    local order = {}
    for axis = 1, t.ndim do
        order[axis] = t.ndim + 1 - axis
    end
    return duplicate(t:permute_dims(order)):permute_dims(order)
end

local function reversed(t)
    return duplicate(t:flip()):flip()
end

-- Filler lies before each element, so the first is not at the start of the storage either.
local function gapped(t)
    local filler = ("\85"):rep(t.itemsize)
    local bytes = t:tobytes():gsub(("."):rep(t.itemsize), filler .. "%0") .. filler
    local strides, stride = {}, 2 * t.itemsize
    for axis = t.ndim, 1, -1 do
        strides[axis], stride = stride, stride * math.max(1, t:len(axis))
    end
    return tn.frombuffer(
        tn.frombytes(bytes, { dtype = "uint8", shape = { #bytes } }),
        { dtype = t.dtype, shape = t.shape, strides = strides, offset = t.itemsize }
    )
end

return function(t)
    local variants = {
        { name = "contiguous", tensor = duplicate(t) },
        { name = "gapped", tensor = gapped(t) },
    }
    if t.ndim > 0 then
        variants[#variants + 1] = { name = "reversed", tensor = reversed(t) }
    end
    if t.ndim > 1 then
        variants[#variants + 1] = { name = "transposed", tensor = transposed(t) }
    end
    return variants
end
