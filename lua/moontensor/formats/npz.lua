-- NumPy's .npz: a zip file of .npy members, stored or deflated. Other files may lie among them.
local check = require("moontensor.support.check")
local choose = require("moontensor.formats.selection")
local faults = require("moontensor.formats.faults")
local npy = require("moontensor.formats.npy")
local tensors = require("moontensor.formats.tensors")
local zip = require("moontensor.formats.zip")
local internal = require("moontensor.core").internal

local ipairs, type = ipairs, type
local find, match, sub = string.find, string.match, string.sub

local LAST_BLOCK = "\3\0" -- an empty one, which ends a deflate stream
local LONGEST_NAME = 0xFFFF - #".npy"

local npz = { read_options = { names = true }, write_options = { compress = true } }

---@param source moontensor.Source
---@param member moontensor.ZipMember
---@param start integer where its data lies in the file
---@return moontensor.StoredArray array
---@return integer header_size
local function read_header(source, member, start)
    local function text(_, offset, size, what)
        if offset + size > member.size then
            check.fail("%s is cut short, at %.0f bytes", what, member.size)
        elseif member.method == zip.STORED then
            return source:text(start + offset, size, what)
        end
        local front =
            internal.inflate(source.handle, start, member.packed_size, offset + size, false)
        return sub(tensors.into_string(front), offset + 1)
    end
    local contents = { size = member.size, text = text }
    -- A member of any name may be an array, and one whose name says so must be.
    if not find(member.name, "%.npy$") and not npy.begins_at(contents, 0) then
        return { dtype = "file", nbytes = member.size, is_foreign = true }, 0
    end
    local array = npy.read_header(contents, 0)
    return array, array.offset
end

---@param source moontensor.Source
---@param name string
---@param member moontensor.ZipMember
---@param start integer
---@return any member a tensor, or a placeholder
local function read_member(source, name, member, start)
    local array, header_size = read_header(source, member, start)
    if array.is_foreign then
        if array.shape and not source.mapping then
            zip.read(source, member, start):free() -- damage can make a descr look foreign
        end
        return tensors.placeholder(array, name)
    elseif member.method == zip.DEFLATED then
        local bytes = zip.read(source, member, start)
        if not tensors.is_aligned(header_size, array) then
            bytes, header_size = bytes:slice(1, header_size + 1, member.size):copy(), 0
        end
        return source:settle(tensors.adopt(bytes, array, header_size))
    end
    local view = source:view(start + header_size, array)
    if view then
        return view -- unverified: a checksum would read all that mapping leaves on the disk
    end
    local crc = internal.crc32(source:text(start, header_size, "the header"), 0)
    local bytes = source:bytes(start + header_size, array.nbytes, "the data")
    zip.verify(member, internal.crc32(bytes, crc))
    return source:settle(tensors.adopt(bytes, array))
end

---Archivers add folders, and macOS its own records.
---@param name string
---@return boolean
local function is_clutter(name)
    return find(name, "/$") ~= nil or find(name, "^__MACOSX/") ~= nil
end

---@param source moontensor.Source
---@param names any nil for all
---@param visit fun(name: string, member: moontensor.ZipMember, start: integer)
local function each_member(source, names, visit)
    local items, seen = {}, {}
    for _, member in ipairs(zip.read_directory(source)) do
        local name = match(member.name, "^(.*)%.npy$") or member.name
        if is_clutter(member.name) then
            -- Damage to a name can make it look like clutter, but not in both of its places.
            check.within("member " .. faults.quote(member.name), zip.locate, source, member)
        elseif seen[name] then
            check.fail("member %s: another member has the same name", faults.quote(member.name))
        else
            items[#items + 1], seen[name] = { name = name, member = member }, true
        end
        internal.poll(1000)
    end
    for _, item in ipairs(choose(items, names)) do
        check.within("member " .. faults.quote(item.member.name), function()
            local start = zip.locate(source, item.member)
            zip.check_member(item.member)
            visit(item.name, item.member, start)
        end)
        internal.poll(10000)
    end
end

---@param source moontensor.Source
---@param options table
---@return table<string, any>
function npz.read(source, options)
    zip.check_mode(source)
    local found = {}
    each_member(source, options.names, function(name, member, start)
        found[name] = read_member(source, name, member, start)
    end)
    return found
end

---@param source moontensor.Source
---@return moontensor.FileEntry[]
function npz.inspect(source)
    local entries = {}
    each_member(source, nil, function(name, member, start)
        entries[#entries + 1] = tensors.entry(read_header(source, member, start), name)
    end)
    return tensors.sort_by_name(entries)
end

---A member's header comes first and holds its checksum and size, so the tensor is gone over before
---it is written. Deflated pieces wait in memory meanwhile.
---@param item table its name, tensor and .npy header
---@param compress boolean
---@param offset integer
---@param write moontensor.Writer
---@return moontensor.ZipMember member
---@return integer next_offset
local function write_member(item, compress, offset, write)
    local size, crc, packed_size, pieces = #item.header + item.tensor.nbytes, 0, #LAST_BLOCK, {}
    local function digest(bytes)
        crc = internal.crc32(bytes, crc)
        if compress and (type(bytes) == "string" or bytes.size > 0) then
            local roomy = internal.deflate_piece(bytes)
            pieces[#pieces + 1], packed_size = roomy:copy(), packed_size + roomy.size
            roomy:free()
        end
    end
    digest(item.header)
    tensors.write(item.tensor, digest)
    local member = {
        name = item.name .. ".npy",
        method = compress and zip.DEFLATED or zip.STORED,
        crc = crc,
        size = size,
        packed_size = compress and packed_size or size,
        header_offset = offset,
    }
    local header = zip.local_header(member)
    write(header)
    for _, piece in ipairs(pieces) do
        write(piece)
        piece:free()
    end
    write(compress and LAST_BLOCK or item.header)
    if not compress then
        tensors.write(item.tensor, write)
    end
    return member, offset + #header + member.packed_size
end

---@param x any
---@param options table
---@return fun(write: moontensor.Writer)
function npz.prepare(x, options)
    local items, compress = tensors.named(x), check.flag(options.compress, "compress")
    for _, item in ipairs(items) do
        if
            #item.name > LONGEST_NAME
            or find(item.name, "\0", 1, true)
            or is_clutter(item.name .. ".")
        then
            check.fail("%s cannot be a name in a zip file", faults.quote(item.name))
        end
        item.header = check.within(faults.quote(item.name), npy.header_of, item.tensor)
    end
    return function(write)
        local members, offset = {}, 0
        for k, item in ipairs(items) do
            members[k], offset = write_member(item, compress, offset, write)
        end
        zip.write_directory(members, offset, write)
    end
end

return npz
