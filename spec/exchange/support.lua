-- Shorthand for the specs of exchange, over spec/native/dlpack_peer.c.
local peer = require("dlpack_peer")
local tn = require("moontensor")

local support = {
    READ_ONLY = 1,
    IS_COPIED = 2,
    -- Nothing is ever mapped at this address, so reading it would end the process.
    UNMAPPED = 4096,
}

-- DLPack's code and bits for each dtype, from dlpack.h.
support.types = {
    bool = { 6, 8 },
    int8 = { 0, 8 },
    int16 = { 0, 16 },
    int32 = { 0, 32 },
    int64 = { 0, 64 },
    uint8 = { 1, 8 },
    uint16 = { 1, 16 },
    uint32 = { 1, 32 },
    uint64 = { 1, 64 },
    float16 = { 2, 16 },
    bfloat16 = { 4, 16 },
    float32 = { 2, 32 },
    float64 = { 2, 64 },
    complex64 = { 5, 64 },
    complex128 = { 5, 128 },
    float8_e4m3fn = { 10, 8 },
    float8_e5m2 = { 12, 8 },
}

-- The bytes 1 to `count`.
function support.counting(count)
    local bytes = {}
    for i = 1, count do
        bytes[i] = string.char(i % 256)
    end
    return table.concat(bytes)
end

-- A capsule of a foreign struct, the struct, and its data. The default is the uint8s 1 to 6.
function support.foreign(fields)
    fields = fields or { shape = { 2, 3 }, bytes = support.counting(6) }
    local struct, data = peer.make(fields)
    return tn.capsule(struct, fields.legacy and "dltensor" or "dltensor_versioned"), struct, data
end

function support.import(fields, options)
    return tn.from_dlpack((support.foreign(fields)), options or {})
end

-- The fields of an export, and the capsule that keeps it alive.
function support.export(t, options)
    local capsule = t:to_dlpack(options or {})
    return peer.inspect(capsule:pointer(), options and options.legacy), capsule
end

function support.address(t)
    return peer.address(t:data_ptr())
end

-- Lua source for a light userdata, for a chunk that runs in another state.
function support.literal(pointer)
    return ("peer.pointer(%.0f)"):format(peer.address(pointer))
end

support.PRELUDE = [[
local tn, peer = require("moontensor"), require("dlpack_peer")
local runtime = require("spec.support.runtime")
]]

-- Runs `source` on another thread, in a Lua state that is then closed.
function support.elsewhere(source, ...)
    return peer.run(support.PRELUDE .. source:format(...))
end

-- The process's resident memory in bytes, or nil where the system does not tell it.
function support.resident()
    local file = io.open("/proc/self/status")
    if not file then
        return nil
    end
    local kilobytes = file:read("*a"):match("VmRSS:%s*(%d+)")
    file:close()
    return kilobytes * 1024
end

return support
