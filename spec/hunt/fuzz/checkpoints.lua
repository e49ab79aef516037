-- Fuzzing targets for checkpoints: the pickle, and the files around it.
local formats = require("moontensor.formats")
local oracles = require("spec.hunt.fuzz.oracles")
local pickles = require("spec.files.pickles")
local support = require("spec.files.support")
local tn = require("moontensor")

local call, global, tensor, text = pickles.call, pickles.global, pickles.tensor, pickles.text

local MOST_COMPARED = 5000 -- copying all that shared tables may repeat would fill the heap

-- How often a tensor is reached, by any path, and how often any value is. Keys lead nowhere.
local function count(value)
    local tensors, all = type(value) == "userdata" and 1 or 0, 1
    if type(value) == "table" then
        for _, item in pairs(value) do
            local more_tensors, more = count(item)
            tensors, all = tensors + more_tensors, all + more
        end
    end
    return tensors, all
end

-- Keys that are tables or tensors have no order to compare by.
local function without_object_keys(value)
    if type(value) ~= "table" then
        return value
    end
    local copy = {}
    for key, item in pairs(value) do
        if type(key) ~= "table" and type(key) ~= "userdata" then
            copy[type(key) .. tostring(key)] = without_object_keys(item)
        end
    end
    return copy
end

-- What decodes must also map from a file, and be listed with as many tensors as it has.
local function try_file(input, traced)
    local ok, value = oracles.judged("decode", traced(tn.decode, input, "pt"))
    local tensors, all = count(value)
    if ok and all <= MOST_COMPARED then
        os.remove("fuzzed.pt")
        local path = support.write("fuzzed.pt", input)
        local mapped = select(2, traced(tn.load, path, { mmap = true }))
        oracles.agree("mapping", without_object_keys(mapped), without_object_keys(value))
        oracles.agree("listing", #formats.inspect(path), tensors)
    end
    return ok
end

local GRID = tensor(0, { 2, 2 }, { 1, 2 })
local BYTES = pickles.storage("torch.storage.UntypedStorage", 8)
local FLAGS = "}(" .. text("conj") .. "\136" .. text("neg") .. "\136u"

local SEEDS = {
    GRID,
    call("collections.OrderedDict", "") .. "U\1w" .. GRID .. "s}U\9_metadata}sb",
    call("collections.OrderedDict", "](]U\1kaK\1ae"),
    call("torch._utils._rebuild_parameter", tensor(3, {}, {}) .. "\136N"),
    tensor(0, { 1 }, { 1 }, BYTES, 3, global("torch.complex64") .. FLAGS),
    tensor(1, { 0, 3 }, { 1, 1 }, BYTES, 3, global("torch.complex32")),
    pickles.storage(nil, 4, "(U\1vK\1K\2t"),
    "](N\136K\1M\1\2J\255\255\255\255\138\9abcdefghiG?\240\0\0\0\0\0\1I12\nC\1bq\0h\0e",
    "\149\0\0\0\0\0\0\0\0}\148(K\0\143(K\1\144\140\1a(K\2\145)K\1\133u",
    "\140\5torch\140\6device\147U\4cudaK\1\134R" .. call("builtins.complex", "K\1K\2") .. "\134",
    call("_codecs.encode", text("\195\191") .. text("latin1"))
        .. call("__builtin__.set", "]")
        .. "\134",
    ")" .. ("q\0h\0\134"):rep(4),
}

local WORDS = oracles.words(
    "(~)~]~}~N~t~a~e~s~u~b~R~Q~0~1~.~K\0~K\1~K\2~q\0~h\0~q\1~h\1~\133~\134~\135~\136~\143~\144~"
        .. "\145~\147~\148~\129~U\1k~\138\0~Float~Long~Bool~BFloat16~float8_e5m2~uint64~v2~v3"
)
for _, name in ipairs({ "torch.Size", "torch.Tensor", "collections.Counter", "builtins.bytes" }) do
    WORDS[#WORDS + 1] = global(name)
end
WORDS[#WORDS + 1], WORDS[#WORDS + 2] = GRID, global("torch._tensor._rebuild_from_type_v2")

-- Mutations seldom keep a checksum true, so this target zips them afterwards.
local pickle = { name = "pickle", seeds = SEEDS, words = WORDS }

function pickle.try(input, traced)
    local order = #input % 3 == 0 and "big" or "little"
    return try_file(pickles.zipped(input, "a/byteorder", order), traced)
end

local checkpoint = {
    name = "checkpoint",
    seeds = {
        pickles.plain("N"),
        pickles.plain(GRID),
        pickles.plain(SEEDS[7]),
        pickles.zipped(GRID),
    },
    words = WORDS,
    try = try_file,
}

return { pickle, checkpoint }
