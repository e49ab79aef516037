-- Fuzzing targets for .npy, the members and the records of .npz, .safetensors, and JSON indexes.
local oracles = require("spec.hunt.fuzz.oracles")
local support = require("spec.files.support")
local tn = require("moontensor")

local bytes_of, patterned = support.little_endian, support.patterned

local HAS_ZLIB = pcall(tn.encode, { x = 1 }, "npz", { compress = true })
local FULL32 = 2 ^ 32 - 1

-- Some file systems flush a file that is truncated and written again, which is slow.
local function write_anew(path, bytes)
    os.remove(path)
    return support.write(path, bytes)
end

local function split(ok, ...)
    return ok, { ... }
end

local function holds_placeholder(results)
    for _, value in pairs(type(results[1]) == "table" and results[1] or results) do
        if not tn.is_tensor(value) then
            return true
        end
    end
    return false
end

-- An .npy file has a result for each array. The others have a table, and perhaps metadata.
local function encode_again(format, results)
    if format ~= "npy" then
        return tn.encode(results[1], format, { metadata = results[2] })
    end
    local pieces = {}
    for k, array in ipairs(results) do
        pieces[k] = tn.encode(array, format)
    end
    return table.concat(pieces)
end

-- What decodes must also map from a file, give each member alone, and come back the same once it is
-- encoded again.
local function try_format(format, input, traced)
    local ok, results = split(oracles.judged("decode", traced(tn.decode, input, format)))
    if not ok then
        return false, results
    end
    local path = write_anew("fuzzed." .. format, input)
    oracles.agree("mapping", { select(2, traced(tn.load, path, { mmap = true })) }, results)
    for key, member in pairs(format == "npy" and results or results[1]) do
        local alone = tn.decode(input, format, { names = { tostring(key) } })
        oracles.agree("names", alone, format == "npy" and member or { [key] = member })
    end
    -- A name that loads may be one that cannot be saved, and a placeholder never can.
    local is_saved, again = oracles.judged("encode", pcall(encode_again, format, results))
    if is_saved then
        oracles.agree("saving a placeholder", holds_placeholder(results), false)
        oracles.agree("a round trip", { tn.decode(again, format) }, results)
    end
    return true, results
end

local function trying(format)
    return function(input, traced)
        return (try_format(format, input, traced))
    end
end

local npy = {
    name = "npy",
    seeds = {
        tn.encode(patterned("float32", { 2, 3 }), "npy"),
        tn.encode(patterned("bool", {}), "npy"),
        tn.encode(patterned("complex64", { 0, 2 }), "npy"),
        support.npy("'>i2'", "(2L, 2L)", "abcdefgh", 80),
        (support.npy("'>c8'", "(1, 2)", ("z"):rep(16), 83):gsub("False", "True ")),
        '\147NUMPY\3\0\54\0\0\0{"shape": (3,), "fortran_order": True, "descr": "u1"}\n123',
        support.npy("'float32'", "(1,)", "abcd", 80) .. support.npy("'|?'", "()", "\1", 72),
        support.npy("'<U1'", "(1,)", "a\0\0\0", 72) .. support.npy("'>h'", "()", "ab", 72),
        support.npy("'|O'", "(2,)", "\128\4.", 72),
    },
    words = oracles.words([[True~False~'descr'~'shape'~'fortran_order'~: ~, ~(~)~()~[~{~}~'~"~L~<~>
        |~=~b1~i1~i4~i8~u2~u8~f2~f8~f16~c16~O~U3~V2~M8~1, ~0, ~PK~ ~
        ?~f~d~l~S3~uint8~double]]),
    try = trying("npy"),
}

-- Ends the header at its line break, and makes the data as long as the header seems to say.
function npy.mend(input)
    local width = input:byte(7) == 1 and 2 or 4
    local header, data = input:sub(9 + width):match("^([^\n]*\n)(.*)$")
    if not header then
        return input
    end
    local size = tonumber(header:match("descr%W+%a(%d%d?)") or "1") + 0.0
    for length in (header:match("%b()") or ""):gmatch("%d+") do
        size = size * tonumber(length)
    end
    data = size <= 500 and (data .. ("\1"):rep(500)):sub(1, size) or data
    return input:sub(1, 8) .. bytes_of(#header, width) .. header .. data
end

local crc32 = require("spec.hunt.values").core.internal.crc32

-- A zip file of one member, after PKWARE's APPNOTE. A deflate stream may hold bytes as they are.
local function zip(member, is_deflated, is_wide)
    local name, packed = "m.npy", member
    if is_deflated then
        packed = "\1" .. bytes_of(#member, 2) .. bytes_of(0xFFFF - #member, 2) .. member
    end
    local wide = "\1\0\24\0" .. bytes_of(#member, 8) .. bytes_of(#packed, 8) .. bytes_of(0, 8)
    local extra = is_wide and wide or ""
    local function narrow(value)
        return bytes_of(is_wide and FULL32 or value, 4)
    end
    local common = "\45\0\0\0"
        .. (bytes_of(is_deflated and 8 or 0, 6) .. bytes_of(crc32(member, 0), 4))
        .. (narrow(#packed) .. narrow(#member) .. bytes_of(#name, 2) .. bytes_of(#extra, 2))
    local body = "PK\3\4" .. common .. name .. extra .. packed
    local directory = "PK\1\2\45\0" .. common .. bytes_of(0, 10) .. narrow(0) .. name .. extra
    local wide_end = ("PK\6\6" .. bytes_of(44, 8) .. "\45\0\45\0" .. bytes_of(0, 8))
        .. (bytes_of(1, 8):rep(2) .. bytes_of(#directory, 8) .. bytes_of(#body, 8))
        .. ("PK\6\7\0\0\0\0" .. bytes_of(#body + #directory, 8) .. "\1\0\0\0")
    local ending = "PK\5\6\0\0\0\0\1\0\1\0" .. narrow(#directory) .. narrow(#body) .. "\0\0"
    return body .. directory .. (is_wide and wide_end or "") .. ending
end

-- Mutations seldom keep a checksum true, so this target gets past it by zipping them afterwards.
local members = { name = "npz-members", seeds = npy.seeds, words = npy.words, mend = npy.mend }

function members.try(input, traced)
    local is_deflated = HAS_ZLIB and #input % 3 > 0
    local ok, found = try_format("npz", zip(input, is_deflated, #input % 5 == 0), traced)
    local is_npy, alone = split(pcall(tn.decode, input, "npy"))
    -- A member is one array, and of a foreign type it is a placeholder where a file raises.
    local is_foreign = not is_npy and alone[1]:find("no tensor can hold") ~= nil
    local member = ok and found[1].m
    oracles.agree("a foreign member", ok and not tn.is_tensor(member), is_foreign)
    oracles.agree("a member", tn.is_tensor(member) and member, is_npy and #alone == 1 and alone[1])
    return ok
end

local small = support.npy("'<i2'", "(2,)", "abcd", 72)
local several = { a = patterned("uint8", { 3 }), ["b/\195\169"] = patterned("float64", { 2, 0 }) }

local records = {
    name = "zip",
    seeds = {
        zip(small, false, false),
        zip(small, false, true),
        zip(small, true, true),
        tn.encode({}, "npz"),
        support.zip("meta.json", "{}", "m", small, "s.npy", support.npy("'|S1'", "()", "a", 72)),
        tn.encode(several, "npz", { compress = HAS_ZLIB }),
    },
    words = oracles.words(
        "PK\1\2~PK\3\4~PK\5\6~PK\6\6~PK\6\7~\1\0\8\0~\1\0\16\0~\8\0~/~.npy~__MACOSX/~\3\0"
    ),
    try = trying("npz"),
}

local JSON_WORDS = [[{~}~[~]~{}~[]~,~:~"~""~"a":~null~true~false~-~.~e~E+~1.0~2e0~ ~\~\n~\"~\u0041
    \u0000~\u00e9~\u20ac~\ud83d\ude00~\ud800~\udc00~é~€~]]

local safetensors = {
    name = "safetensors",
    seeds = {
        tn.encode(several, "safetensors"),
        tn.encode({ x = patterned("bfloat16", {}) }, "safetensors", { metadata = { k = "v\n" } }),
        support.safetensors('{"__metadata__":null}'),
        support.safetensors('{"s":{"dtype":"F4","shape":[4],"data_offsets":[0,2]}}', "ab"),
        support.safetensors(
            '{ "\\u00e9" : {"shape":[2e0,1.0],"dtype":"I16","data_offsets":[0,4],"x":[true]}}',
            "abcd"
        ),
    },
    words = oracles.words(JSON_WORDS .. [["dtype"~"shape"~"data_offsets"~"__metadata__"~BOOL~U8~I64
        F8_E5M2~F32~C64~,"z":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}~version ]]),
    try = trying("safetensors"),
}

function safetensors.mend(input)
    local header = input:sub(9):match("^.*} *")
    return header and bytes_of(#header, 8) .. input:sub(9) or input
end

local index = {
    name = "json",
    seeds = {
        '{"metadata":{"total_size":3.5e+1},"weight_map":{"a":"shard","b/\\u00e9":"./shard"}}',
        '\239\187\191{ "x": [[], {}, null, false, -0, "\\t\\ud83d\\ude00"], "weight_map": {} }\n',
    },
    words = oracles.words(JSON_WORDS .. [["weight_map"~"shard"~shard~./~/]]),
}

tn.save("shard", several, { format = "safetensors" })

function index.try(input, traced)
    local path = write_anew("fuzzed.index.json", input)
    local ok, found = oracles.judged("load", traced(tn.load, path))
    for name, tensor in pairs(ok and found or {}) do
        oracles.agree("a shard", tensor, several[name])
    end
    return ok
end

return { npy, members, records, safetensors, index }
