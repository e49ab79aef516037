-- Chooses a format, and connects it to a file or a string.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local sources = require("moontensor.formats.source")
local write_file = require("moontensor.formats.destination")
local core = require("moontensor.core")
local load_part = require("moontensor.support.parts")

local next_pair = core.internal.next_pair
local internal, tn = core.internal, core.module
local ipairs, type = ipairs, type
local concat, lower, match = table.concat, string.lower, string.match

---@class moontensor.FileEntry
---@field name? string
---@field shape? integer[] nil for a member that is no array
---@field dtype string
---@field nbytes integer
---@field is_foreign? boolean whether no tensor can hold it; `dtype` then describes its type

---@alias moontensor.Writer fun(bytes: any) takes a string or a contiguous tensor

---@class moontensor.Format
---@field read_options table<string, boolean>
---@field write_options table<string, boolean>
---@field read fun(source: moontensor.Source, options: table): ...
---@field inspect? fun(source: moontensor.Source): moontensor.FileEntry[], table?
---@field prepare? fun(x: any, options: table, name: string): fun(write: moontensor.Writer)

---@class moontensor.FormatRow
---@field part string the moontensor.Format that does the work
---@field holds? string what it holds in place of elements that could be mapped
---@field needs_library? boolean whether another library parses it, which a sandbox must not reach
---@field instead? string what to save in its place, if it only loads

local PICTURE = { part = "picture", holds = "a picture", needs_library = true }
local SOUND = { part = "sound", holds = "sound", needs_library = true }
local LOSSY_SOUND =
    { part = "sound", holds = "sound", needs_library = true, instead = "a .wav or .flac file" }
local TEXT = { part = "csv", holds = "text" }
local CHECKPOINT = { part = "checkpoint", instead = "a .safetensors file" }

---@type table<string, moontensor.FormatRow>
local ROWS = {
    npy = { part = "npy" },
    npz = { part = "npz" },
    safetensors = { part = "safetensors" },
    json = { part = "shards", instead = "one .safetensors file" },
    pt = CHECKPOINT,
    pth = CHECKPOINT,
    bin = CHECKPOINT,
    csv = TEXT,
    tsv = TEXT,
    png = PICTURE,
    jpg = PICTURE,
    jpeg = PICTURE,
    wav = SOUND,
    flac = SOUND,
    ogg = LOSSY_SOUND,
    mp3 = LOSSY_SOUND,
}
-- stylua: ignore
local FORMATS = {
    "npy", "npz", "safetensors", "pt", "pth", "bin", "csv", "tsv",
    "png", "jpg", "jpeg", "wav", "flac", "ogg", "mp3",
}
local OTHER_PICTURE = "this format of pictures is not supported; PNG and JPEG are"
local OTHER_SOUND = "this format of sound is not supported; WAV and FLAC are, and Ogg and MP3 load"
local MAYBE_CHECKPOINT = 'if torch.save wrote it, load it with format = "pt"'
local OGG = 'it is an Ogg file; load it with format = "ogg"'
local OTHER_FILES = {
    gif = OTHER_PICTURE,
    webp = OTHER_PICTURE,
    bmp = OTHER_PICTURE,
    tif = OTHER_PICTURE,
    tiff = OTHER_PICTURE,
    heic = OTHER_PICTURE,
    avif = OTHER_PICTURE,
    aac = OTHER_SOUND,
    aif = OTHER_SOUND,
    aiff = OTHER_SOUND,
    m4a = OTHER_SOUND,
    oga = OGG,
    opus = OGG,
    ckpt = MAYBE_CHECKPOINT,
    tar = MAYBE_CHECKPOINT,
    onnx = "an .onnx file is a network to run, not a set of tensors; open it with "
        .. 'require("moontensor.onnx").load, from the rock moontensor-onnx',
    gguf = "a .gguf file is a model for llama.cpp, usually in quantised blocks that no tensor "
        .. "holds; load the model's .safetensors instead",
}
local MODES = { "r", "c", "r+" }

local formats = {}

---@param name string
---@return moontensor.Format
local function format_named(name)
    if ROWS[name].needs_library and internal.is_sandboxed then
        check.fail("the format %s is not available in a sandbox", name)
    end
    return load_part("moontensor.formats." .. ROWS[name].part)
end

---@param name any
---@return string
local function chosen_format(name)
    if OTHER_FILES[name] then
        check.fail(OTHER_FILES[name])
    end
    return check.choice(name, "format", FORMATS)
end

---@param path any
---@return string extension in lower case; empty if there is none
local function extension_of(path)
    if type(path) ~= "string" then
        check.expected(path, "path", "a string")
    end
    return lower(match(path, "%.(%w+)$") or "")
end

---@param path any
---@return string
local function text_format_of(path)
    return extension_of(path) == "tsv" and "tsv" or "csv"
end

---Takes the option `format` out of `options`, or else goes by the path.
---@param path any
---@param options table
---@return string
local function format_of(path, options)
    local extension, given = extension_of(path), options.format
    options.format = nil
    if given ~= nil then
        return chosen_format(given)
    elseif OTHER_FILES[extension] then
        check.fail("%s: %s", faults.quote_path(path), OTHER_FILES[extension])
    elseif not ROWS[extension] then
        check.fail(
            "%s: the name does not end in .%s or .index.json; the option format can say what it is",
            faults.quote_path(path),
            concat(FORMATS, ", .")
        )
    end
    return extension
end

---@param options table
---@param known table<string, boolean>
---@param name string
local function check_options(options, known, name)
    for option in next_pair, options do
        if not known[option] then
            check.fail("the option %s does not apply to the format %s", option, name)
        end
    end
end

---@param name string
---@param x any
---@param options table
---@return fun(write: moontensor.Writer)
local function prepare(name, x, options)
    if ROWS[name].instead then
        local what = name == "json" and "an index of shards" or "the format " .. name
        check.fail("%s can be loaded but not saved; save %s", what, ROWS[name].instead)
    end
    local format = format_named(name)
    check_options(options, format.write_options, name)
    if name == "tsv" and options.delimiter == nil then
        options.delimiter = "\t"
    end
    return format.prepare(x, options, name)
end

---@param path string
---@param name string
---@param x any
---@param options table
local function save(path, name, x, options)
    write_file(path, prepare(name, x, options))
end

---@param path string
---@param name string
---@param mode? string
---@param options table
---@return any, any
local function load(path, name, mode, options)
    local format = format_named(name)
    if mode and ROWS[name].holds then
        check.fail("%s cannot be mapped as a tensor; leave out mmap", ROWS[name].holds)
    end
    options.expects_tabs = name == "tsv"
    return check.scope(sources.with_file, path, mode, format.read, options)
end

function formats.load(path, options)
    local name, mmap = format_of(path, options), options.mmap
    if mmap and mmap ~= true and mmap ~= "r" and mmap ~= "c" and mmap ~= "r+" then
        check.expected(mmap, "mmap", 'true, false, "r", "c" or "r+"')
    end
    options.mmap = nil
    check_options(options, format_named(name).read_options, name)
    return load(path, name, mmap == true and "r" or mmap or nil, options)
end

function formats.load_csv(path, options)
    return load(path, text_format_of(path), nil, options)
end

function formats.save(path, x, options)
    check.scope(save, path, format_of(path, options), x, options)
end

function formats.save_csv(path, x, options)
    check.scope(save, path, text_format_of(path), x, options)
end

function formats.mmap(path, options)
    extension_of(path)
    local mode = options.mode == nil and "r" or check.choice(options.mode, "mode", MODES)
    return sources.with_file(path, mode, function(source)
        return source.mapping
    end)
end

function formats.decode(bytes, name, options)
    if type(bytes) ~= "string" then
        check.expected(bytes, "bytes", "a string")
    end
    local format = format_named(chosen_format(name))
    check_options(options, format.read_options, name)
    options.expects_tabs = name == "tsv"
    return check.scope(format.read, sources.of_string(bytes), options)
end

---Holds the pieces in tensors until the end, so that the memory limit counts them.
---@param emit fun(write: moontensor.Writer)
---@return string
local function gather(emit)
    local pieces = {}
    emit(function(bytes)
        pieces[#pieces + 1] = type(bytes) == "string" and bytes or bytes:copy()
    end)
    for k, piece in ipairs(pieces) do
        if type(piece) ~= "string" then
            internal.poll(piece.nbytes)
            pieces[k] = piece:tobytes()
            piece:free()
        end
    end
    return concat(pieces)
end

---Strings have limits of their own, and a broadcast can be larger than any memory.
---@param x any
local function weigh(x)
    local total = 0
    for _, item in next_pair, type(x) == "table" and x or { x } do
        total = total + (tn.is_tensor(item) and item.nbytes + 0.0 or 0)
    end
    if total > 2 ^ 31 - 2 ^ 20 then
        check.fail("%.0f bytes are too large for a string; save writes a file of any size", total)
    end
end

function formats.encode(x, name, options)
    chosen_format(name)
    weigh(x)
    return check.scope(function()
        return gather(prepare(name, x, options))
    end)
end

---Lists a file's tensors, in order of name, and reads none of their data.
---@param path string
---@return moontensor.FileEntry[] entries
---@return table<string, any>? metadata
function formats.inspect(path)
    local inspect = format_named(format_of(path, {})).inspect
    if not inspect then
        check.fail("%s: text has no header that lists its contents", faults.quote_path(path))
    end
    return sources.with_file(path, nil, inspect --[[@as function]])
end

return formats
