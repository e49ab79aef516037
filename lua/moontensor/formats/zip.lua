-- The records and members of a zip file, ZIP64 included, after PKWARE's APPNOTE.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local internal = require("moontensor.core").internal

local read, pack = binary.read, binary.pack
local ipairs, min, sort = ipairs, math.min, table.sort
local find, rep, sub = string.find, string.rep, string.sub

local LOCAL, CENTRAL, END, END64, LOCATOR = "PK\3\4", "PK\1\2", "PK\5\6", "PK\6\6", "PK\6\7"
local LOCAL_SIZE, CENTRAL_SIZE, END_SIZE, END64_SIZE, LOCATOR_SIZE = 30, 46, 22, 56, 20
local FULL16, FULL32 = 0xFFFF, 0xFFFFFFFF -- a field that is full defers to its ZIP64 twin
local ZIP64_FIELD, PADDING_FIELD = 0x0001, 0xD935
local NAME_IS_UTF8 = 0x800
local FIRST_DAY = 0x21 -- 1 January 1980, so that equal tensors give equal files
local LONGEST_DIRECTORY = 2 ^ 28
local ALIGNMENT = 64
local BEST_RATIO = 1032 -- deflate needs two bits for its longest match, of 258 bytes

---@class moontensor.ZipMember
---@field name string
---@field method integer
---@field crc? integer
---@field size integer
---@field packed_size integer
---@field header_offset integer
---@field is_encrypted? boolean
---@field limit? number the offset of whatever follows it

---@param size number
local function check_directory_size(size)
    if size > LONGEST_DIRECTORY then
        check.fail("the zip directory has %.0f bytes, and may have %.0f", size, LONGEST_DIRECTORY)
    end
end

local zip = { STORED = 0, DEFLATED = 8 }

---@param source moontensor.Source
---@return string record
---@return number offset
local function find_end(source)
    local start = source.size - min(source.size, END_SIZE + FULL16)
    local tail = source:text(start, source.size - start, "the directory")
    local found
    local at = find(tail, END, 1, true)
    while at and at + END_SIZE - 1 <= #tail do
        found = at + END_SIZE - 1 + read(tail, at + 19, 2) <= #tail and at or found
        at = find(tail, END, at + 1, true)
    end
    if not found then
        check.fail("no zip directory ends it: the file is cut short, or is no zip file")
    end
    return sub(tail, found, found + END_SIZE - 1), start + found - 1
end

---@param source moontensor.Source
---@return integer count, integer size, integer offset
local function locate_directory(source)
    local record, at = find_end(source)
    local locator = at >= LOCATOR_SIZE and source:text(at - LOCATOR_SIZE, LOCATOR_SIZE, "the end")
    if not locator or sub(locator, 1, 4) ~= LOCATOR then
        return read(record, 10, 2), read(record, 12, 4), read(record, 16, 4)
    end
    record = source:text(read(locator, 8, 8), END64_SIZE, "the ZIP64 record")
    if sub(record, 1, 4) ~= END64 then
        check.fail("the ZIP64 record is not where the file says")
    end
    return read(record, 32, 8), read(record, 40, 8), read(record, 48, 8)
end

---@param extra string
---@return string
local function zip64_field(extra)
    local at = 0
    while at + 4 <= #extra do
        local length = read(extra, at + 2, 2)
        if read(extra, at, 2) == ZIP64_FIELD then
            return sub(extra, at + 5, at + 4 + length)
        end
        at = at + 4 + length
    end
    return ""
end

local WIDE_FIELDS = { "size", "packed_size", "header_offset" }

---@param member moontensor.ZipMember
---@param extra string
local function widen(member, extra)
    local field, at = zip64_field(extra), 0
    for _, key in ipairs(WIDE_FIELDS) do
        if member[key] == FULL32 and at + 8 <= #field then
            member[key], at = read(field, at, 8), at + 8
        end
    end
end

---@param directory string
---@param at integer
---@return moontensor.ZipMember member
---@return integer next
local function parse_member(directory, at)
    if at + CENTRAL_SIZE > #directory or sub(directory, at + 1, at + 4) ~= CENTRAL then
        check.fail("the zip directory is damaged at its byte %d", at)
    end
    local name_end = at + CENTRAL_SIZE + read(directory, at + 28, 2)
    local extra_end = name_end + read(directory, at + 30, 2)
    local member = {
        name = sub(directory, at + CENTRAL_SIZE + 1, name_end),
        is_encrypted = read(directory, at + 8, 2) % 2 == 1,
        method = read(directory, at + 10, 2),
        crc = read(directory, at + 16, 4),
        packed_size = read(directory, at + 20, 4),
        size = read(directory, at + 24, 4),
        header_offset = read(directory, at + 42, 4),
    }
    widen(member, sub(directory, name_end + 1, extra_end))
    return member, extra_end + read(directory, at + 32, 2)
end

---The members in the order in which they lie.
---@param source moontensor.Source
---@return moontensor.ZipMember[]
function zip.read_directory(source)
    local count, size, offset = locate_directory(source)
    source:need(offset, size, "the zip directory")
    check_directory_size(size)
    local directory, members, at = source:text(offset, size, "the zip directory"), {}, 0
    while at < size do
        members[#members + 1], at = parse_member(directory, at)
        internal.poll(1000)
    end
    if at > size or #members % (FULL16 + 1) ~= count % (FULL16 + 1) and count ~= FULL16 then
        check.fail(
            "the zip directory is damaged: it does not hold the %.0f members it claims",
            count
        )
    end
    sort(members, function(a, b)
        return a.header_offset < b.header_offset
    end)
    for k, member in ipairs(members) do
        member.limit = members[k + 1] and members[k + 1].header_offset or offset
    end
    return members
end

---Where a member's data begins. Members may not overlap, or a small file could fill any memory.
---@param source moontensor.Source
---@param member moontensor.ZipMember
---@return integer offset
function zip.locate(source, member)
    local header = source:text(member.header_offset, LOCAL_SIZE + #member.name, "its header")
    if sub(header, 1, 4) ~= LOCAL or sub(header, LOCAL_SIZE + 1) ~= member.name then
        check.fail("it is not at offset %.0f, where the zip directory says", member.header_offset)
    end
    local offset = member.header_offset + LOCAL_SIZE + read(header, 26, 2) + read(header, 28, 2)
    if member.packed_size > member.limit - offset then
        check.fail("its %.0f bytes overlap what follows it", member.packed_size)
    end
    return offset
end

---@param member moontensor.ZipMember
function zip.check_member(member)
    if member.is_encrypted then
        check.fail("it is encrypted")
    elseif member.method ~= zip.STORED and member.method ~= zip.DEFLATED then
        check.fail("zip method %d is not supported; stored and deflated are", member.method)
    elseif
        member.method == zip.STORED and member.size ~= member.packed_size
        or member.size / BEST_RATIO > member.packed_size
    then
        check.fail(
            "it declares %.0f bytes, which %.0f cannot give",
            member.size,
            member.packed_size
        )
    end
end

---@param member moontensor.ZipMember
---@param crc integer
function zip.verify(member, crc)
    if crc ~= member.crc then
        check.fail("the checksum is wrong: the data is damaged")
    end
end

---@param source moontensor.Source
---@param member moontensor.ZipMember
---@param start integer
---@return any bytes all of the member, verified if it has a checksum
function zip.read(source, member, start)
    local bytes = member.method == zip.STORED and source:bytes(start, member.size, "the data")
        or internal.inflate(source.handle, start, member.packed_size, member.size, true)
    if member.crc then
        zip.verify(member, internal.crc32(bytes, 0))
    end
    return bytes
end

---@param source moontensor.Source
function zip.check_mode(source)
    if source.mode == "r+" then
        check.fail(
            "a write would leave its checksum wrong, and the archive unreadable; map it with "
                .. '"r" or "c", or save it as .safetensors'
        )
    end
end

---@param member moontensor.ZipMember
---@return boolean
local function needs_zip64(member)
    return member.size >= FULL32 or member.packed_size >= FULL32 or member.header_offset >= FULL32
end

---The fields that a member's two headers share.
---@param member moontensor.ZipMember
---@param extra string
---@return string
local function common_fields(member, extra)
    local is_wide = needs_zip64(member)
    return pack(2, is_wide and 45 or 20, 2, NAME_IS_UTF8, 2, member.method, 2, 0, 2, FIRST_DAY)
        .. pack(4, member.crc, 4, is_wide and FULL32 or member.packed_size)
        .. pack(4, is_wide and FULL32 or member.size, 2, #member.name, 2, #extra)
end

---Padded, so that a stored member can be mapped where it lies.
---@param member moontensor.ZipMember
---@return string
function zip.local_header(member)
    local extra = needs_zip64(member)
            and pack(2, ZIP64_FIELD, 2, 16, 8, member.size, 8, member.packed_size)
        or ""
    if member.method == zip.STORED then
        local gap = -(member.header_offset + LOCAL_SIZE + #member.name + #extra + 6) % ALIGNMENT
        extra = extra .. pack(2, PADDING_FIELD, 2, 2 + gap, 2, ALIGNMENT) .. rep("\0", gap)
    end
    return LOCAL .. common_fields(member, extra) .. member.name .. extra
end

---@param member moontensor.ZipMember
---@return string
local function central_header(member)
    local extra, offset = "", member.header_offset
    if needs_zip64(member) then
        extra = pack(2, ZIP64_FIELD, 2, 24, 8, member.size, 8, member.packed_size, 8, offset)
        offset = FULL32
    end
    local place = pack(2, 0, 2, 0, 2, 0, 4, 0, 4, offset) -- no comment, disk or attributes
    return CENTRAL .. pack(2, 45) .. common_fields(member, extra) .. place .. member.name .. extra
end

---@param members moontensor.ZipMember[]
---@param offset integer where the directory begins
---@param write moontensor.Writer
function zip.write_directory(members, offset, write)
    local count, size = #members, 0
    for _, member in ipairs(members) do
        local header = central_header(member)
        size = size + #header
        write(header)
    end
    check_directory_size(size)
    if count >= FULL16 or offset + size >= FULL32 then
        write(END64 .. pack(8, END64_SIZE - 12, 2, 45, 2, 45, 4, 0, 4, 0))
        write(pack(8, count, 8, count, 8, size, 8, offset))
        write(LOCATOR .. pack(4, 0, 8, offset + size, 4, 1))
    end
    count, size, offset = min(count, FULL16), min(size, FULL32), min(offset, FULL32)
    write(END .. pack(4, 0, 2, count, 2, count, 4, size, 4, offset, 2, 0))
end

return zip
