-- Scratch folders and sample tensors for the specs on files.
local tn = require("moontensor")
local child = require("spec.support.child")
local dtypes = require("spec.support.dtypes")

local support = {}

function support.read(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read("*a")
    file:close()
    return bytes
end

function support.write(path, bytes)
    local file = assert(io.open(path, "wb"))
    assert(file:write(bytes))
    assert(file:close())
    return path
end

-- Runs a tool, without the sanitizer that would fail it for its own leaks.
function support.shell(command, ...)
    local words = { ... }
    for k, word in ipairs(words) do
        words[k] = child.quote(word)
    end
    command = "unset LD_PRELOAD; " .. command .. " " .. table.concat(words, " ")
    local output, status = child.shell(command)
    assert(status == 0, output)
    return output
end

-- A new folder. Calling it gives the path of a file inside, and writes the file if given bytes.
function support.folder()
    local scratch = require("spec.support.scratch") -- not at the top: the fuzzers run without lfs
    local root = scratch.make()
    local folder = { root = root }
    function folder.list()
        return scratch.list(root)
    end
    function folder.remove()
        scratch.remove(root)
    end
    return setmetatable(folder, {
        __call = function(_, name, bytes)
            local path = root .. "/" .. name
            return bytes and support.write(path, bytes) or path
        end,
    })
end

-- Gives each test of the enclosing `describe` a new folder, behind one value that works as one.
function support.folder_for_each_test()
    local busted, current = require("busted"), nil
    busted.before_each(function()
        current = support.folder()
    end)
    busted.after_each(function()
        current.remove()
    end)
    return setmetatable({}, {
        __index = function(_, key)
            return current[key]
        end,
        __call = function(_, ...)
            return current(...)
        end,
    })
end

-- The sample files in ../shared/data, or nil and the reason to skip.
function support.shared_files()
    local ok, output =
        pcall(support.shell, "find ../shared/data/ -name '*.np[yz]' -o -name '*.safetensors*'")
    if not ok then
        assert(os.getenv("CI") ~= "true", "CI needs the sample files in ../shared/data")
        return nil, "the sample files in ../shared/data are absent"
    end
    local paths = {}
    for path in output:gmatch("[^\n]+") do
        paths[#paths + 1] = path
    end
    table.sort(paths)
    assert(#paths > 0, "../shared/data holds no sample")
    return paths
end

-- A tensor whose bytes count up in steps of 37, so that no two neighbours are alike.
function support.patterned(dtype, shape)
    local size, bytes = dtypes.size[dtype], {}
    for _, length in ipairs(shape) do
        size = size * length
    end
    for k = 1, size do
        bytes[k] = string.char(k * 37 % (dtype == "bool" and 2 or 251))
    end
    return tn.frombytes(table.concat(bytes), { dtype = dtype, shape = shape })
end

function support.little_endian(value, width)
    local bytes = ""
    for _ = 1, width do
        bytes, value = bytes .. string.char(math.floor(value % 256)), math.floor(value / 256)
    end
    return bytes
end

-- An .npy file of version 1.0 whose data begins at `offset`.
function support.npy(descr, shape, data, offset)
    local text = ("{'descr': %s, 'fortran_order': False, 'shape': %s, }"):format(descr, shape)
    text = text .. (" "):rep((offset or 128) - 11 - #text) .. "\n"
    return "\147NUMPY\1\0" .. support.little_endian(#text, 2) .. text .. data
end

function support.safetensors(header, data)
    return support.little_endian(#header, 8) .. header .. (data or "")
end

-- A zip file of stored members, given as a name and then the bytes of each.
function support.zip(...)
    local zip, words = require("moontensor.formats.zip"), { ... }
    local members, bytes = {}, ""
    for k = 1, #words, 2 do
        local size, crc = #words[k + 1], require("moontensor.core").internal.crc32(words[k + 1], 0)
        local member = { name = words[k], method = zip.STORED, crc = crc, header_offset = #bytes }
        members[#members + 1], member.size, member.packed_size = member, size, size
        bytes = bytes .. zip.local_header(member) .. words[k + 1]
    end
    zip.write_directory(members, #bytes, function(record)
        bytes = bytes .. record
    end)
    return bytes
end

-- The formats that can hold a dtype.
function support.formats_for(dtype)
    if dtype == "complex128" then
        return { "npy", "npz" }
    end
    local is_foreign_to_numpy = dtype == "bfloat16" or dtype:find("^float8")
    return is_foreign_to_numpy and { "safetensors" } or { "npy", "npz", "safetensors" }
end

return support
