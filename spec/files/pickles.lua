-- Pieces of pickles and checkpoints, after Python's pickletools, to make what torch.save would not.
local support = require("spec.files.support")

local bytes_of = support.little_endian

local pickles = {}

function pickles.text(text)
    return "X" .. bytes_of(#text, 4) .. text
end

function pickles.integer(value)
    return "\138\8" .. bytes_of(value, 8)
end

function pickles.global(name)
    return "c" .. name:gsub("%.([^.]*)$", "\n%1\n")
end

function pickles.call(name, arguments)
    return pickles.global(name) .. "(" .. arguments .. "tR"
end

function pickles.counts(values)
    local text = "("
    for _, value in ipairs(values) do
        text = text .. pickles.integer(value)
    end
    return text .. "t"
end

-- The storage "0", of four int16 unless `class` and `length` say otherwise.
function pickles.storage(class, length, more)
    return ("(" .. pickles.text("storage") .. pickles.global(class or "torch.ShortStorage"))
        .. (pickles.text("0") .. pickles.text("cpu") .. pickles.integer(length or 4))
        .. ((more or "") .. "tQ")
end

-- `more` is what follows the hooks.
function pickles.tensor(offset, shape, strides, storage, version, more)
    local view = pickles.integer(offset) .. pickles.counts(shape) .. pickles.counts(strides)
    local arguments = (storage or pickles.storage()) .. view .. "\137N" .. (more or "")
    return pickles.call("torch._utils._rebuild_tensor_v" .. (version or 2), arguments)
end

pickles.DATA = "\1\0\2\0\3\0\4\0"

-- A checkpoint in the zip format, with further members if they are given.
function pickles.zipped(body, ...)
    return support.zip("a/data.pkl", "\128\2" .. body .. ".", "a/data/0", pickles.DATA, ...)
end

-- One in the older format.
function pickles.plain(body)
    local has_storage = body:find("storage", 1, true)
    return "\128\2\138\10\108\252\156\70\249\32\106\168\80\25.\128\2M\233\3.\128\2}."
        .. ("\128\2" .. body .. ".\128\2]")
        .. (has_storage and "U\0010a." .. bytes_of(4, 8) .. pickles.DATA or ".")
end

return pickles
