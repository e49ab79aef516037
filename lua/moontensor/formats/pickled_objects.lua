-- What the names in a checkpoint's pickle stand for. Each name that torch.save writes for plain
-- data has a function here that makes a node of the arguments, and any other name raises.
--
-- A pickle can pass one large argument to many calls, so no call may cost more than a constant,
-- unless it keeps its result for the next time.
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local faults = require("moontensor.formats.faults")
local pickle = require("moontensor.formats.pickle")
local tensors = require("moontensor.formats.tensors")
local poll = require("moontensor.core").internal.poll

local ipairs, setmetatable, type = ipairs, setmetatable, type
local byte, char, find, format, gsub, match =
    string.byte, string.char, string.find, string.format, string.gsub, string.match
local kind_of, NONE = pickle.kind, pickle.NONE

local STORAGE_DTYPES = {
    ["torch.BoolStorage"] = "bool",
    ["torch.ByteStorage"] = "uint8",
    ["torch.CharStorage"] = "int8",
    ["torch.ShortStorage"] = "int16",
    ["torch.IntStorage"] = "int32",
    ["torch.LongStorage"] = "int64",
    ["torch.HalfStorage"] = "float16",
    ["torch.BFloat16Storage"] = "bfloat16",
    ["torch.FloatStorage"] = "float32",
    ["torch.DoubleStorage"] = "float64",
    ["torch.ComplexFloatStorage"] = "complex64",
    ["torch.ComplexDoubleStorage"] = "complex128",
    ["torch.storage.UntypedStorage"] = "uint8",
}

-- The item sizes of PyTorch's dtypes that we lack.
local FOREIGN_DTYPES = {
    complex32 = 4,
    float8_e4m3fnuz = 1,
    float8_e5m2fnuz = 1,
    float8_e8m0fnu = 1,
    float4_e2m1fn_x2 = 1,
    bits8 = 1,
    bits16 = 2,
}

-- Classes that are only ever an argument: of a defaultdict, or of a tensor with attributes.
local INERT = {
    ["builtins.dict"] = true,
    ["builtins.list"] = true,
    ["builtins.int"] = true,
    ["builtins.long"] = true,
    ["builtins.float"] = true,
    ["torch.Tensor"] = true,
}

local ADVICE = {
    { "^numpy.*scalar$", "it is a NumPy scalar, so save its item()" },
    { "^numpy", "it is part of a NumPy array, so save torch.from_numpy() of that" },
    { "^torch.*_sparse_", "it is a sparse tensor, so save its to_dense()" },
    { "^torch.*_qtensor$", "it is a quantized tensor, so save its dequantize()" },
    { "^torch%.q", "it is of a quantized model, so save the dequantize() of each tensor" },
    { "^torch.*_meta_tensor", "it is a tensor on the device meta, which has no elements" },
    { "^argparse%.Namespace$", "save vars() of it" },
    { "", "if it is a whole model, save its state_dict()" },
}

---The bytes of a storage. The file's format says where they lie.
---@class moontensor.Block
---@field key string
---@field nbytes number
---@field item_size integer in which the pickle counts it
---@field dtype? string the widest that a tensor has in it
---@field is_mixed? boolean whether its tensors have several dtypes
---@field [string] any

---@class moontensor.PickledTensor: moontensor.StoredArray
---@field kind "tensor"
---@field block? moontensor.Block
---@field offset? number in bytes, as the strides are
---@field strides? number[]
---@field is_conjugated? boolean
---@field is_negated? boolean
---@field parts? number[] of a complex number, which has no block

---@class moontensor.CheckpointRules: moontensor.PickleRules
---@field blocks moontensor.Block[]
---@field block_of table<string, moontensor.Block>
---@field made table<any, any> the results of costly calls, by argument
local Rules = {}
Rules.__index = Rules

local objects = {}

---@param name string
function objects.refuse(name)
    for _, row in ipairs(ADVICE) do
        if find(name, row[1]) then
            local fault =
                "it holds the Python object %s, and only tensors and plain data are loaded"
            check.fail(fault .. "; %s", faults.quote(name), row[2])
        end
    end
end

---@param holds any
---@param what string
local function require_that(holds, what)
    if not holds then
        check.fail("the pickle is damaged: %s is not as torch.save writes it", what)
    end
end

---@param value any
---@return boolean
local function is_count(value)
    return type(value) == "number" and value >= 0 and value < 2 ^ 53 and value % 1 == 0
end

---@param node any
---@param key string
---@return boolean
local function has_flag(node, key)
    if node == nil or node == NONE then
        return false
    end
    require_that(kind_of(node) == "dict" and #node <= 4, "a tensor's metadata")
    for k = 1, #node, 2 do
        require_that(node[k] == "conj" or node[k] == "neg", "a tensor's metadata")
    end
    return node[1] == key and node[2] == true or node[3] == key and node[4] == true
end

---@param block moontensor.Block
---@param dtype string
local function note_dtype(block, dtype)
    local widest = block.dtype or dtype
    block.is_mixed = block.is_mixed or widest ~= dtype
    block.dtype = tensors.item_size(dtype) > tensors.item_size(widest) and dtype or widest
end

---@param storage moontensor.PickleNode
---@param dtype string
---@param offset any in elements, as the strides are
---@param shape any
---@param strides any
---@return moontensor.PickledTensor
local function tensor_in(storage, dtype, offset, shape, strides)
    require_that(is_count(offset), "a tensor's offset")
    require_that(kind_of(shape) == "tuple", "a tensor's shape")
    require_that(kind_of(strides) == "tuple" and #strides == #shape, "a tensor's list of strides")
    local size = (FOREIGN_DTYPES[dtype] or tensors.item_size(dtype)) + 0.0
    local tensor = tensors.describe(dtype, shape, size) --[[@as moontensor.PickledTensor]]
    local bytes, reach = {}, (offset + 1) * size
    for axis, length in ipairs(tensor.shape) do
        require_that(is_count(strides[axis]), "a tensor's stride")
        bytes[axis] = strides[axis] * size
        reach = reach + (length - 1) * bytes[axis]
    end
    if tensor.nbytes > 0 and reach > storage.nbytes then
        check.fail(
            "a tensor of shape (%s) with strides (%s) and offset %.0f reaches outside its storage "
                .. "of %.0f bytes",
            tensors.join_lengths(shape, ", "),
            tensors.join_lengths(strides, ", "),
            offset,
            storage.nbytes
        )
    elseif tensor.nbytes > 0 then
        tensor.offset, tensor.strides = storage.offset + offset * size, bytes
    end
    tensor.kind, tensor.block = "tensor", storage.block
    if FOREIGN_DTYPES[dtype] then
        tensor.is_foreign = true
    else
        note_dtype(storage.block, dtype)
    end
    return tensor
end

---A storage that was saved by itself is a tensor of one axis.
---@param storage moontensor.PickleNode
---@return moontensor.PickledTensor
function objects.tensor_of(storage)
    local length = storage.nbytes / tensors.item_size(storage.dtype)
    return tensor_in(storage, storage.dtype, 0, { kind = "tuple", length }, { kind = "tuple", 1 })
end

---@param arguments moontensor.PickleNode a storage, offset, shape and strides, and then more
---@param dtype? string
---@param flags any
---@return moontensor.PickledTensor
local function rebuild_tensor(arguments, dtype, flags)
    local storage = arguments[1]
    require_that(kind_of(storage) == "storage", "a tensor's storage")
    local tensor =
        tensor_in(storage, dtype or storage.dtype, arguments[2], arguments[3], arguments[4])
    tensor.is_conjugated, tensor.is_negated = has_flag(flags, "conj"), has_flag(flags, "neg")
    return tensor
end

---@alias moontensor.Maker fun(arguments: table, rules: moontensor.CheckpointRules): any

---For a class that is no more to us than its first argument.
---@param kind string
---@param default? any
---@return moontensor.Maker
local function same_as(kind, default)
    return function(arguments)
        local value = arguments[1] or default
        return kind_of(value) == kind and value or nil
    end
end

---@param character string two bytes of UTF-8
---@return string
local function latin1_byte(character)
    return char((byte(character) - 0xC2) * 0x40 + byte(character, 2))
end

---Python 2 gave an OrderedDict its items as a list of pairs.
---@param pairs moontensor.PickleNode
---@return moontensor.PickleNode
local function dict_of(pairs)
    local dict = { kind = "dict" }
    for k, pair in ipairs(pairs) do
        require_that(kind_of(pair) == "list" and #pair == 2, "an item of an OrderedDict")
        dict[2 * k - 1], dict[2 * k] = pair[1], pair[2]
    end
    return dict
end

---Each gives nil for arguments that do not fit.
---@type table<string, moontensor.Maker>
local MAKERS = {
    ["builtins.set"] = same_as("list"),
    ["builtins.frozenset"] = same_as("list"),
    ["builtins.bytes"] = same_as("string", ""),
    ["builtins.bytearray"] = same_as("string", ""),
    ["collections.Counter"] = same_as("dict"),
    ["torch.Size"] = same_as("tuple"),
    ["torch.torch_version.TorchVersion"] = same_as("string"),
    ["torch._utils._rebuild_parameter"] = same_as("tensor"),
    ["torch._utils._rebuild_parameter_with_state"] = same_as("tensor"),
    ["collections.defaultdict"] = function()
        return { kind = "dict" }
    end,
    ["collections.OrderedDict"] = function(arguments, rules)
        local pairs = arguments[1]
        if kind_of(pairs) == "list" then
            rules.made[pairs] = rules.made[pairs] or dict_of(pairs)
            return rules.made[pairs]
        end
        return pairs == nil and { kind = "dict" } or nil
    end,
    -- Protocol 2 has no bytes, so it writes each as the character of that number.
    ["_codecs.encode"] = function(arguments, rules)
        local text = arguments[1]
        if type(text) == "string" and arguments[2] == "latin1" then
            poll(#text)
            rules.made[text] = rules.made[text] or gsub(text, "[\194\195][\128-\191]", latin1_byte)
            return rules.made[text]
        end
    end,
    ["builtins.complex"] = function(arguments)
        if type(arguments[1]) == "number" and type(arguments[2]) == "number" then
            local tensor = tensors.describe("complex128", {}) --[[@as moontensor.PickledTensor]]
            tensor.kind, tensor.parts = "tensor", { arguments[1], arguments[2] }
            return tensor
        end
    end,
    ["torch.device"] = function(arguments)
        local name, index = arguments[1], arguments[2]
        if type(name) == "string" and #name < 100 then
            return index == nil and name
                or is_count(index) and format("%s:%.0f", name, index)
                or nil
        end
    end,
    ["torch._utils._rebuild_tensor"] = function(arguments)
        return rebuild_tensor(arguments)
    end,
    ["torch._utils._rebuild_tensor_v2"] = function(arguments)
        return rebuild_tensor(arguments, nil, arguments[7])
    end,
    ["torch._utils._rebuild_tensor_v3"] = function(arguments)
        local dtype = kind_of(arguments[7]) == "dtype" and arguments[7].name
        return dtype and rebuild_tensor(arguments, dtype, arguments[8]) or nil
    end,
    -- A tensor with attributes. Its class is Tensor, as the name of any subclass has raised.
    ["torch._tensor._rebuild_from_type_v2"] = function(arguments, rules)
        local callee, inner = arguments[1], arguments[3]
        local is_rebuild = kind_of(callee) == "global" and find(callee.name, "_rebuild_tensor")
        return is_rebuild and kind_of(inner) == "tuple" and rules:call(callee, inner) or nil
    end,
}

---@param name string
---@return moontensor.PickleNode
function Rules.global(_, name)
    name =
        gsub(gsub(name, "^__builtin__%.", "builtins."), "^torch%.cuda%.(%w+Storage)$", "torch.%1")
    local dtype = match(name, "^torch%.([%w_]+)$")
    if dtype and (dtypes.rows[dtype] or FOREIGN_DTYPES[dtype]) then
        return { kind = "dtype", name = dtype }
    elseif not (MAKERS[name] or STORAGE_DTYPES[name] or INERT[name]) then
        objects.refuse(name)
    end
    return { kind = "global", name = name }
end

---@param callee any
---@param arguments moontensor.PickleNode
---@return any
function Rules:call(callee, arguments)
    require_that(kind_of(callee) == "global", "a call")
    local make = MAKERS[callee.name] or objects.refuse(callee.name)
    local result = make(arguments, self)
    require_that(result, callee.name)
    poll(1000)
    return result
end

---@param key string
---@param nbytes number
---@param item_size integer
---@return moontensor.Block
function Rules:block(key, nbytes, item_size)
    local block = self.block_of[key]
    poll(1000 + #key)
    if not block then
        block = { key = key, nbytes = nbytes, item_size = item_size }
        self.block_of[key], self.blocks[#self.blocks + 1] = block, block
    elseif block.nbytes ~= nbytes then
        check.fail("the pickle is damaged: it gives the storage %s two sizes", faults.quote(key))
    end
    return block
end

---An id has the word "storage", a class, a key, a device and a length. In the older format it goes
---on to None or, for a part of that storage, to another key, an offset and a length.
---@param id any
---@return moontensor.PickleNode
function Rules:persistent(id)
    require_that(kind_of(id) == "tuple" and id[1] == "storage", "a storage")
    local dtype = kind_of(id[2]) == "global" and STORAGE_DTYPES[id[2].name]
    require_that(dtype and type(id[3]) == "string" and is_count(id[5]), "a storage")
    local part, offset, length = id[6], 0, id[5]
    if part ~= nil and part ~= NONE then
        require_that(kind_of(part) == "tuple", "a part of a storage")
        offset, length = part[2], part[3]
        local is_inside = is_count(offset) and is_count(length) and offset + length <= id[5]
        require_that(is_inside, "a part of a storage")
    end
    local size = tensors.item_size(dtype --[[@as string]])
    return {
        kind = "storage",
        dtype = dtype,
        block = self:block(id[3], (id[5] + 0.0) * size, size),
        offset = (offset + 0.0) * size,
        nbytes = (length + 0.0) * size,
    }
end

---@return moontensor.CheckpointRules
function objects.rules()
    return setmetatable({ blocks = {}, block_of = {}, made = {} }, Rules)
end

return objects
