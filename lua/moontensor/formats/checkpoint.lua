-- What torch.save writes: a pickle, whose tensors are views of storages that lie apart from it.
-- Since PyTorch 1.6 the pickle and each storage are members of a zip file. Before that they
-- followed one another in a plain file.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local dtypes = require("moontensor.support.dtypes")
local faults = require("moontensor.formats.faults")
local objects = require("moontensor.formats.pickled_objects")
local pickle = require("moontensor.formats.pickle")
local sources = require("moontensor.formats.source")
local tensors = require("moontensor.formats.tensors")
local tree = require("moontensor.formats.pickled_tree")
local zip = require("moontensor.formats.zip")
local core = require("moontensor.core")

local poll, tn = core.internal.poll, core.module
local ipairs, tostring, type = ipairs, tostring, type
local find, match, sub = string.find, string.match, string.sub
local floor, min = math.floor, math.min

local OLD_MAGIC, OLD_VERSION = "\138\10\108\252\156\70\249\32\106\168\80\25", 1001

-- How other files begin, and what to say of them.
local OTHER_FILES = {
    {
        "^version https://git%-lfs",
        "a Git LFS pointer, not the data; fetch that with `git lfs pull`",
    },
    { '^........{"', 'a .safetensors file; load it with format = "safetensors"' },
    { "^\128[\2-\5]", "a plain pickle, and not from torch.save" },
    {
        "^" .. string.rep(".", 257) .. "ustar",
        "a tar file, as the first versions of PyTorch wrote; load it in PyTorch and save it again",
    },
    { "", "not from torch.save; if it holds bare elements, read them with mmap and frombuffer" },
}

local checkpoint = { read_options = { names = true }, write_options = {} }

---The members in the archive's folder, by their names within it.
---@param source moontensor.Source
---@return table<string, moontensor.ZipMember>
local function members_of(source)
    local directory, members, folder = zip.read_directory(source), {}, nil
    for _, member in ipairs(directory) do
        folder = folder or match(member.name, "^([^/]*/)data%.pkl$")
    end
    if not folder then
        check.fail("it is a zip file with no data.pkl, so it is not from torch.save")
    end
    for _, member in ipairs(directory) do
        local name = sub(member.name, #folder + 1)
        if sub(member.name, 1, #folder) == folder then
            if members[name] then
                check.fail("two members are named %s", faults.quote(member.name))
            end
            members[name] = member
        end
        member.crc = member.crc ~= 0 and member.crc or nil -- torch.save can be told to skip them
        poll(1000)
    end
    return members
end

---@param source moontensor.Source
---@param member moontensor.ZipMember
---@return integer offset
local function locate(source, member)
    zip.check_member(member)
    return zip.locate(source, member)
end

---@param source moontensor.Source
---@param member moontensor.ZipMember
---@return string
local function text_of(source, member)
    return check.within("member " .. faults.quote(member.name), function()
        if member.size > pickle.LONGEST then
            check.fail("it has %.0f bytes, and may have %.0f", member.size, pickle.LONGEST)
        end
        return tensors.into_string(zip.read(source, member, locate(source, member)))
    end)
end

---@param source moontensor.Source
---@param rules moontensor.CheckpointRules
---@return any root
local function open_zip(source, rules)
    zip.check_mode(source)
    local members = members_of(source)
    if members["constants.pkl"] then
        check.fail(
            "it is a TorchScript program, and only tensors and plain data are loaded; save "
                .. "torch.jit.load(path).state_dict() with torch.save"
        )
    end
    local order = members.byteorder and text_of(source, members.byteorder) or "little"
    if order ~= "little" and order ~= "big" then
        check.fail("its byte order is %s, not little or big", faults.quote(order))
    end
    local root = pickle.read(sources.of_string(text_of(source, members["data.pkl"])), 0, rules)
    for _, block in ipairs(rules.blocks) do
        local member, what = members["data/" .. block.key], "storage " .. faults.quote(block.key)
        if not member then
            check.fail("%s is missing", what)
        elseif member.size ~= block.nbytes then
            check.fail("%s should have %.0f bytes, and has %.0f", what, block.nbytes, member.size)
        end
        block.offset = check.within(what, locate, source, member)
        block.member, block.is_big_endian = member, order == "big"
    end
    return root
end

---Five pickles: a magic number, a version, facts about the writer, the object, and the keys of its
---storages. Then each of those, after its length. They are little-endian, whoever wrote them.
---@param source moontensor.Source
---@param rules moontensor.CheckpointRules
---@return any root
local function open_plain(source, rules)
    local values, offset = {}, 0
    for k = 1, 5 do
        values[k], offset = pickle.read(source, offset, k == 4 and rules or objects.rules())
        if k == 2 and values[k] ~= OLD_VERSION then
            check.fail("it is not in version %d of torch.save's older format", OLD_VERSION)
        end
    end
    local keys = values[5]
    if pickle.kind(keys) ~= "list" or #keys ~= #rules.blocks then
        check.fail("its list of storages is damaged")
    end
    for _, key in ipairs(keys) do
        local block = rules.block_of[key]
        if not block or block.offset then
            check.fail("its list of storages is damaged")
        end
        local what = "storage " .. faults.quote(key)
        local nbytes = (binary.read(source:text(offset, 8, what), 0, 8) + 0.0) * block.item_size
        if nbytes ~= block.nbytes then
            check.fail("%s should have %.0f bytes, and has %.0f", what, block.nbytes, nbytes)
        end
        source:need(offset + 8, nbytes, what)
        block.offset, offset = offset + 8, offset + 8 + floor(nbytes)
    end
    return values[4]
end

---Reads the pickle, and finds the storages without reading them.
---@param source moontensor.Source
---@return any root
local function open(source)
    local front = source:text(0, min(source.size, 262), "the header")
    if find(front, "^PK") then
        return tree.check(open_zip(source, objects.rules()))
    elseif find(front, "^\128") and find(sub(front, 1, 24), OLD_MAGIC, 1, true) then
        return tree.check(open_plain(source, objects.rules()))
    end
    for _, row in ipairs(OTHER_FILES) do
        if find(front, row[1]) then
            check.fail("it is %s", row[2])
        end
    end
end

---@param source moontensor.Source
---@param block moontensor.Block
---@return any bytes mapped if they can be, and in the host's order
local function read_block(source, block)
    local member, elements = block.member, tensors.describe(block.dtype, { 0 })
    elements.is_big_endian = block.is_big_endian
    local is_stored = not member or member.method == zip.STORED
    if source.mapping and is_stored and tensors.is_usable_at(block.offset, elements) then
        return source:view(block.offset, tensors.describe("uint8", { block.nbytes }))
    elseif block.is_mixed and block.is_big_endian then
        check.fail("it is big-endian and holds several dtypes, so no order of bytes suits them all")
    end
    local bytes = member and zip.read(source, member, block.offset)
        or source:bytes(block.offset, block.nbytes, "the data")
    tensors.adopt(bytes, elements) -- which swaps them in place
    return source:settle(bytes)
end

---PyTorch conjugates and negates by a flag on a view. We do it to a copy of the storage, which the
---views with those flags share: a copy of each view could be far larger than the file.
---@param source moontensor.Source
---@param tensor moontensor.PickledTensor
---@return any bytes that the tensor is a view of
local function bytes_for(source, tensor)
    local block, dtype = tensor.block, tensor.dtype
    ---@cast block moontensor.Block
    block.bytes = block.bytes
        or check.within("storage " .. faults.quote(block.key), read_block, source, block)
    local is_conjugated = tensor.is_conjugated and dtypes.is_complex(dtype)
    if not is_conjugated and not tensor.is_negated then
        return block.bytes
    end
    local variant = dtype
        .. (is_conjugated and " conj" or "")
        .. (tensor.is_negated and " neg" or "")
    if not block[variant] then
        local elements = tn.frombuffer(block.bytes, { dtype = dtype })
        elements = is_conjugated and elements:conj() or elements
        elements = tensor.is_negated and tn.negative(elements) or elements
        block[variant] = source:settle(elements:view("uint8"))
    end
    return block[variant]
end

---@param source moontensor.Source
---@param tensor moontensor.PickledTensor
---@param key any
---@return any member a tensor, or a placeholder
local function read_tensor(source, tensor, key)
    poll(10000)
    if tensor.is_foreign then
        local has_name = type(key) == "string" or type(key) == "number"
        return tensors.placeholder(tensor, has_name and tostring(key) or "-")
    elseif tensor.parts then
        return tn.tensor(tensor.parts, "float64"):view("complex128"):reshape({})
    end
    return tn.frombuffer(bytes_for(source, tensor), {
        dtype = tensor.dtype,
        shape = tensor.shape,
        strides = tensor.strides,
        offset = tensor.offset,
    })
end

---@param source moontensor.Source
---@param options table
---@return any
function checkpoint.read(source, options)
    return tree.convert(open(source), function(tensor, key)
        return read_tensor(source, tensor, key)
    end, options.names)
end

---@class moontensor.CheckpointEntry: moontensor.FileEntry
---@field tensor moontensor.PickledTensor

---@param source moontensor.Source
---@return moontensor.CheckpointEntry[] entries named by their paths
function checkpoint.read_header(source)
    local entries = {}
    tree.each_tensor(open(source), function(path, tensor)
        local entry = tensors.entry(tensor, path) --[[@as moontensor.CheckpointEntry]]
        entries[#entries + 1], entry.tensor = entry, tensor
    end)
    return entries
end

---@param source moontensor.Source
---@param entry moontensor.CheckpointEntry
---@return any member
function checkpoint.read_array(source, entry)
    return read_tensor(source, entry.tensor, entry.name)
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
function checkpoint.inspect(source)
    return tensors.sort_by_name(checkpoint.read_header(source))
end

return checkpoint
