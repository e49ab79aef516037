-- Awkward arguments. Each is made afresh, since a call may change or free it.
local dtypes = require("spec.support.dtypes")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local hostile = {}

-- Values, as source, which is also how a finding shows them. There is no pointer among them, no
-- device that has a driver, and no path outside the current folder.
local SOURCES = [[
nil; true; false; os.clock; coroutine.create(function() end); io.stderr
function() error("refused by the callback", 0) end; function(x) return x end
function() return {} end
0; -0.0; 1; -1; 2; 3; -3; 5; 33; 0.5; -1.5; 1e-310; 0 / 0; 1 / 0; -1 / 0; 1e300; 1000; 65537
2 ^ 31 - 1; 2 ^ 31; -2 ^ 31; 2 ^ 32; 2 ^ 40; 2 ^ 53; 2 ^ 62; 2 ^ 63; -2 ^ 63; -2 ^ 62
math.maxinteger or 2 ^ 63 - 1024; math.mininteger or -2 ^ 63; (math.mininteger or 0) + 1
""; "x"; "1"; "%s%n"; "a\0b"; ("x"):rep(2000); "18446744073709551615"; "-9223372036854775808"
"bool"; "uint8"; "int64"; "float16"; "float32"; "complex64"; "float8_e5m2"; "cpu"; "tpu:7"
{}; { {} }; { {}, {} }; { 0 }; { 1 }; { -1 }; { 1, 1 }; { 2, 1 }; { 1, 2, 3 }; { -1, -1 }; { 0, 0 }
{ 0.5 }; { 0 / 0, 0 / 0 }; { 1 / 0, -1 / 0 }; { 2 ^ 31, 2 ^ 31 }; { 2 ^ 62, 2 ^ 62 }
{ 0, 2 ^ 62, 4 }
{ -2 ^ 63 }; { -2 ^ 63, math.maxinteger or 2 ^ 62 }; { math.maxinteger or 2 ^ 62 }; { 2 ^ 40, 0 }
{ true, false }; { "a" }; { 1, "a" }; { 1, nil, 3 }; { 1, x = 2 }; { x = 2 }; { [0] = 1 }
{ [true] = 1 }
{ { 1, 2 }, { 3 } }; { { 1 }, 2 }; { { 1, 2 }, { 2, 1 } }; { { 2 ^ 62, 2 ^ 62 } }
{ { 1, 2, step = 0 } }
{ { step = -2 ^ 63 } }; { { -2 ^ 63, 2 ^ 62, step = 2 ^ 62 } }; { tn.ellipsis, tn.newaxis }
make.cyclic(); make.nested(33); make.nested(300); make.ones(32); make.ones(33); make.trapped()
make.doubling(45); { make.freed() }; { tn.ones({ 2 }), make.revoked() }; { make.huge({ 2 ^ 50 }) }
{ tn.exclusive({ 1, 2 }) }; { make.on_device() }; { tn.ones({ 2, 2 }), tn.ones({ 2, 2 }, "int8") }
make.never_computed(); make.spent_capsule()
tn.newaxis; tn.random.new(1); tn.ones({ 2 }):to_dlpack(); tn.ones({ 2, 2 }).shape
make.freed(); make.revoked(); make.on_device(); make.unsized(); tn.exclusive({ { 1, 2 }, { 3, 4 } })
tn.frozen({ 1, 2 }); tn.ones({ 2, 2 }):readonly(); tn.tensor(2); tn.tensor(true)
tn.tensor(1, "int64")
tn.zeros({ 0 }); tn.zeros({ 0 }, "int64"); tn.zeros({ 0, 0 }); tn.zeros({ 2, 0 })
tn.zeros({ 0, 2 })
tn.zeros({ 2 ^ 50, 0 }); tn.zeros({ 0, 2 ^ 50 }); tn.zeros({ 2 ^ 50, 0, 0 })
tn.zeros({ 2 ^ 25, 2 ^ 25, 0, 2 })
tn.ones(make.ones(32)); tn.ones(make.ones(32), "int64"); tn.ones(make.ones(31), "bool")
make.huge({ 2 ^ 50 }); make.huge({ 2 ^ 25, 2 ^ 25 }); make.huge({ 2 ^ 48, 2, 2 })
make.huge({ 2 ^ 62 }, "uint8")
make.huge({ 2 ^ 50 }, "int64"); make.huge({ 2 ^ 62 }, "bool"); make.huge({ 2, 2 ^ 48 }, "float32")
tn.tensor({ 0 / 0, 1 / 0, -1 / 0 }); tn.full({ 2, 2 }, 0 / 0); tn.tensor({ 1e308, -1e308 })
tn.zeros({ 2, 2 })
tn.tensor({ "9223372036854775807", "-9223372036854775808" }, "int64")
tn.tensor({ 2 ^ 62, 2 ^ 62 }, "int64")
tn.tensor({ "18446744073709551615" }, "uint64"); tn.tensor({ 2, 1 }, "int32")
tn.tensor({ true, false })
tn.tensor({ 255, 2 }, "uint8"):view("bool"); tn.ones({ 2, 2 }, "complex128")
tn.ones({ 2 }, "float8_e4m3fn")
tn.ones({ 2 }); tn.ones({ 3 }, "float16"); tn.ones({ 2, 2 }); tn.ones({ 1, 2, 3, 3 }, "float32")
]]

-- NULL is the one pointer that can be told from a true one.
local CDATA_SOURCES = [[
2LL; -1ULL; -0x8000000000000000LL; 2i; { 2LL, 2ULL }; require("ffi").new("void *")
require("ffi").new("float", 2); require("ffi").new("bool"); require("ffi").typeof("double")
]]

-- Every argument of every function meets each of these, whatever the seed.
local ESSENTIALS = [[
nil; true; "x"; 0 / 0; 1e300; -2 ^ 63; { { 1, 2 }, { 3 } }; make.cyclic(); make.freed()
make.revoked(); make.unsized(); tn.ones({ 2, 2 }):readonly(); tn.zeros({ 0 }); make.on_device()
]]

local make = {}

function make.cyclic()
    local list = {}
    list[1] = list
    return list
end

function make.nested(depth)
    return depth == 0 and 1 or { make.nested(depth - 1) }
end

-- A few tables that stand for 2^depth elements.
function make.doubling(depth)
    local half = depth > 1 and make.doubling(depth - 1) or 1
    return { half, half }
end

function make.ones(count)
    local list = {}
    for index = 1, count do
        list[index] = 1
    end
    return list
end

local function spring()
    error("refused by the callback", 0)
end

function make.trapped()
    return setmetatable({ 1 }, { __index = spring, __len = spring, __tostring = spring })
end

function make.freed()
    local tensor = tn.ones({ 2, 2 })
    tensor:free()
    return tensor
end

function make.revoked()
    local kept
    tn.exclusive({ { 1, 2 }, { 3, 4 } }):borrow(function(view)
        kept = view
    end)
    return kept
end

function make.never_computed()
    local kept
    tn.fuse(function()
        kept = tn.ones({ 5000 }) + 1
    end)()
    return kept
end

function make.spent_capsule()
    local capsule = tn.ones({ 2 }):to_dlpack()
    tn.from_dlpack(capsule)
    return capsule
end

function make.unsized()
    return tn.unsized({ -1, 2 })
end

-- It claims to be on a ROCm device, for which we have no driver, at an address that is not mapped.
function make.on_device()
    local fields = { shape = { 2, 2 }, code = 2, bits = 64, address = 4096, device_type = 10 }
    return tn.from_dlpack(tn.capsule(peer.make(fields), "dltensor_versioned"))
end

function make.huge(shape, dtype)
    return tn.ones({}, dtype):broadcast_to(shape)
end

-- Gives a list of {source=, make=}.
local function compile(sources)
    local list = {}
    for source in sources:gmatch("[^;\n]+") do
        local chunk = runtime.compile("local tn, make = ... return (" .. source .. ")")
        list[#list + 1] = {
            source = source:match("%S.*"),
            make = function()
                return chunk(tn, make)
            end,
        }
    end
    return list
end

hostile.values = compile(SOURCES .. (runtime.is_luajit and CDATA_SOURCES or ""))
hostile.essentials = compile(ESSENTIALS)

local function with_axis(tensor, axis, length)
    local shape = tensor.shape
    axis = axis > 0 and axis or #shape + 1 + axis
    shape[axis] = length
    return tensor:slice(axis, 1, 1):broadcast_to(shape)
end

-- Changes for all the tensors of a call, which keep them agreeing with each other.
local changes = {}

function changes.reversed(tensor)
    return tensor:flip():copy():flip()
end

function changes.transposed(tensor)
    return tensor.T:copy().T
end

function changes.exclusive(tensor)
    return tn.exclusive(tensor)
end

function changes.readonly(tensor)
    return tensor:readonly()
end

function changes.of_32_axes(tensor)
    while tensor.ndim < 32 do
        tensor = tensor:expand_dims(1)
    end
    return tensor
end

for _, length in ipairs({ 0, 1, 67, 2 ^ 31 + 1, 2 ^ 44 }) do
    for _, axis in ipairs({ 1, 2, -2, -1 }) do
        changes[("axis %d of %.0f"):format(axis, length)] = function(tensor)
            return with_axis(tensor, axis, length)
        end
    end
    changes[("batch of %.0f"):format(length)] = function(tensor)
        return with_axis(tensor:expand_dims(1), 1, length)
    end
end

for _, dtype in ipairs(dtypes.all) do
    changes[dtype] = function(tensor)
        return tensor:astype(dtype)
    end
end

for _, byte in ipairs({ 0, 0x7F, 0x80, 0xFF }) do
    changes["bytes of " .. byte] = function(tensor)
        local bytes = string.char(byte):rep(math.min(tensor.nbytes, 2 ^ 16))
        return tn.frombytes(bytes, { dtype = tensor.dtype, shape = tensor.shape })
    end
end

hostile.changes = changes

return hostile
