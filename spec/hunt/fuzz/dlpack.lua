-- The fuzzing target for the validation of DLPack structs. An input lists fields, as in
-- "bits=32 shape=2,3", and `data` points to the middle of a small buffer.
local guest = require("spec.hunt.guest")
local oracles = require("spec.hunt.fuzz.oracles")
local peer = require("dlpack_peer")
local tn = require("moontensor")

local BUFFER = require("spec.files.support").patterned("uint8", { 512 }):tobytes()
local MIDDLE, MOST_READ = 256, 500

local SCALARS = " code bits lanes major minor flags ndim device_type device_id byte_offset address "

-- A real driver would be handed a false address.
local HAS_DRIVER = { [2] = true, [4] = true }

local dlpack = {
    name = "dlpack",
    seeds = {
        "code=2 bits=32 shape=2,3",
        "code=0 bits=16 shape=3,2 strides=-1,4 byte_offset=6 flags=1 major=1 minor=9",
        "code=5 bits=128 lanes=1 shape=2 strides=2 byte_offset=3 legacy",
        "code=6 bits=8 shape=4,0,2 strides=0,1,1 address=0 ndim=3",
        "bits=64 shape=3,3 strides=0,1 device_type=3 device_id=0 copy",
        "shape=5,2 strides=2,-1 address=4096 byte_offset=8 device_type=7 device_id=1",
        "code=4 bits=16 shape=2 strides=-1 address=18446744073709551612 device_type=10",
    },
    words = oracles.words([[,1~,0~,2~-~ legacy~ copy~ ndim=1~ lanes=2~ code=3~ code=10~ bits=4
        strides=1 ~shape=1 ~address=8 ~byte_offset=1 ~device_type=13 ~device_id=-1 ~major=2 ]]),
}

-- Numbers stay strings, since a double cannot hold them all.
local function read_list(text)
    local list = {}
    for numeral in text:gmatch("%-?%d+") do
        list[#list + 1] = #list < 40 and numeral or nil
    end
    return list
end

local function read_fields(input)
    local fields = { legacy = input:find("legacy") ~= nil, skip = MIDDLE }
    for name, text in input:gmatch("([%a_]+)=(%S*)") do
        local list = read_list(text)
        if name == "shape" or name == "strides" then
            fields[name] = list
        elseif SCALARS:find(" " .. name .. " ") then
            fields[name] = list[1]
        end
    end
    fields.bytes = not fields.address and BUFFER or nil
    return fields
end

-- The struct as C holds it. The peer would read as many lengths as `ndim` claims.
local function as_stored(fields, pointer)
    local ndim = tonumber(fields.ndim or "0")
    return ndim >= 0 and ndim <= 40 and peer.inspect(pointer, fields.legacy) or nil
end

-- The bytes that DLPack says the struct describes, or nil if some are outside the buffer.
local function described_bytes(stored)
    local shape, size, steps, count = stored.shape or {}, math.floor(stored.bits / 8), {}, 1
    for axis = #shape, 1, -1 do
        steps[axis] = size * (stored.strides and stored.strides[axis] or count)
        count = count * shape[axis]
    end
    if not (count >= 0 and count <= MOST_READ) then
        return nil
    end
    local pieces = {}
    for element = 0, count - 1 do
        local offset, rest = MIDDLE + stored.byte_offset, element
        for axis = #shape, 1, -1 do
            if shape[axis] > 1 and math.abs(steps[axis]) > #BUFFER then
                return nil
            end
            offset, rest = offset + rest % shape[axis] * steps[axis], math.floor(rest / shape[axis])
        end
        if not (offset >= 0 and offset + size <= #BUFFER) then
            return nil
        end
        pieces[#pieces + 1] = BUFFER:sub(offset + 1, offset + size)
    end
    return table.concat(pieces)
end

local function place_of(tensor)
    local has_address = tensor.device == "cpu" and tensor.size > 0
    local address = has_address and tostring(tensor:data_ptr())
    return { tensor.dtype, tensor.device, tensor.shape, address }
end

local function check_import(tensor, stored, bytes)
    local shape = {}
    for axis, length in ipairs(stored and stored.shape or {}) do
        shape[axis] = length < 2 ^ 53 and tensor:len(axis) or length -- else a number cannot hold it
    end
    if stored then
        oracles.agree("the shape", shape, stored.shape or {})
        oracles.agree("the item size", tensor.itemsize * 8, stored.bits * stored.lanes)
    end
    if bytes and tensor.dtype ~= "bool" and tensor.device == "cpu" then
        oracles.agree("the elements", tensor:tobytes(), bytes)
    end
    local ok, capsule = oracles.judged("to_dlpack", pcall(tn.to_dlpack, tensor, { copy = false }))
    if ok then
        local again = tn.from_dlpack(capsule, { copy = false })
        oracles.agree("a round trip", place_of(again), place_of(tensor))
        again:free()
    end
end

function dlpack.try(input, traced)
    local fields = read_fields(input)
    local device_type = tonumber(fields.device_type or "1")
    if HAS_DRIVER[device_type % 2 ^ 32] or math.abs(device_type) > 2 ^ 53 then
        fields.device_type = nil
    end
    local pointer = peer.make(fields)
    local stored = as_stored(fields, pointer)
    local bytes = stored and fields.bytes and described_bytes(stored)
    -- No consumer can tell a false address from a true one, so only a true one may be read.
    local options = { copy = false }
    if bytes then
        options.copy = input:find("copy") and true or nil
    end
    local capsule = tn.capsule(pointer, fields.legacy and "dltensor" or "dltensor_versioned")
    local ok, tensor = oracles.judged("from_dlpack", traced(tn.from_dlpack, capsule, options))
    if ok then
        check_import(tensor, stored, bytes)
        tensor:free()
    elseif peer.deletions(pointer) == 0 then
        peer.delete(capsule:release(), fields.legacy)
    end
    if peer.deletions(pointer) ~= 1 then
        guest.found(("the deleter ran %d times"):format(peer.deletions(pointer)))
    end
    return ok
end

return { dlpack }
