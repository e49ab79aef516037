local CSV_READING = "columns: (string|integer)[], header: boolean|integer, delimiter: string, "
    .. "decimal: string, skip: integer, footer: integer, dtype: DType, missing: number, "
    .. "empty_rows: string, na: table, dates: boolean|(string|integer)[], "
    .. "categories: boolean|(string|integer)[]"
local CSV_WRITING = "header: string[], delimiter: string, decimal: string"
local READING = "names: string[], channels: integer, max_pixels: integer, " .. CSV_READING
local SAVING = "metadata: table, compress: boolean, quality: integer, rate: integer"

return {
    title = "Files",
    entries = {
        {
            name = "load",
            params = "path: string",
            options = "mmap: boolean|string, format: string, " .. READING,
            returns = "Tensor|table, table|integer|nil, table?",
            text = "Reads a tensor from .npy, or a table of them by name from .npz, .safetensors "
                .. "or a sharded model's .index.json. Safetensors metadata is the second result. "
                .. "With mmap, true or a mode of tn.mmap, the tensors are views of the file. "
                .. "With names, only those members are loaded. A member that no tensor can hold "
                .. "raises when it is used. Further arrays in an .npy are further results. "
                .. "A .csv or .tsv file is read as by load_csv, with its options. "
                .. "A .pt, .pth or .bin file from torch.save gives nested tables, and runs "
                .. "nothing. A .png, .jpg or .jpeg file gives (height, width, channels), upright, "
                .. "in uint8 or uint16; channels converts to 1, 3 or 4, and more than max_pixels, "
                .. "2^28 by default, raise. A .wav, .flac, .ogg or .mp3 file gives (frames, "
                .. "channels) in float32 with full scale at 1, and the rate in hertz.",
            example = [[
local path = os.tmpname()
tn.save(path, tn.range(1, 3), {format = "npy"})
local x = tn.load(path, {format = "npy"})
os.remove(path)
x:sum()]],
            shows = "6",
            differs = "Pickled arrays never load, .npz members are read at once, and the result is "
                .. "in the host's byte order. Bytes left over after the last array raise.",
        },
        {
            name = "save",
            params = "path: string, x: Array|table",
            options = "format: string, " .. SAVING,
            returns = "nil",
            text = "Writes a tensor as .npy, or a table of them by name as .npz or .safetensors. "
                .. "A save that fails leaves the old file whole. compress is for .npz, and "
                .. "metadata, a table of strings, for .safetensors. A .csv or .tsv file is "
                .. "written as by save_csv. A .png, .jpg or .jpeg file takes (height, width) or "
                .. "(height, width, channels) in uint8, or uint16 for PNG; quality, from 1 to 100 "
                .. "and 90 by default, is for JPEG. A .wav or .flac file takes (frames) or "
                .. "(frames, channels) of floats, and needs rate. WAV holds float32, and FLAC 24 "
                .. "bits, so it raises beyond full scale.",
            example = [[
local path = os.tmpname()
tn.save(path, {bias = tn.ones{2}}, {format = "safetensors", metadata = {step = "7"}})
local _, metadata = tn.load(path, {format = "safetensors"})
os.remove(path)
tonumber(metadata.step)]],
            shows = "7",
            differs = "The path's ending chooses the format, and none is added to it.",
        },
        {
            name = "load_csv",
            params = "path: string",
            options = CSV_READING,
            returns = "Tensor, string[]?, table?",
            text = "Reads delimited text as a tensor with two axes, and gives the names of its "
                .. "columns if it has a header. The delimiter, decimal mark, title and header are "
                .. "detected. What could be read two ways raises, and names the line and the "
                .. 'option that settles it. empty_rows is "keep" or "skip". header may count '
                .. "rows, and na lists further marks for a missing value. dates and categories are "
                .. "true or a list of columns. An ISO 8601 date becomes seconds since 1970, and a "
                .. "label a code from 1. The third result lists each such column's labels, under "
                .. "its name and its number.",
            example = [[
local path = os.tmpname()
tn.save_csv(path, {{1, 2.5}, {3, 4}}, {header = {"x", "y"}, decimal = ","})
local y = tn.load_csv(path, {columns = {"y"}})
os.remove(path)
y:sum()]],
            shows = "6.5",
        },
        {
            name = "save_csv",
            params = "path: string, x: Array",
            options = CSV_WRITING,
            returns = "nil",
            text = "Writes a tensor with two axes, or one as a column, with the fewest digits "
                .. "that read back exactly in its dtype. A path that ends in .tsv gets tabs.",
            example = [[
local path = os.tmpname()
tn.save_csv(path, {0.1, 1 / 3})
local x = tn.load_csv(path)
os.remove(path)
x:get(2, 1) == 1 / 3]],
            shows = "true",
        },
        {
            name = "mmap",
            params = "path: string",
            options = "mode: string",
            returns = "Tensor",
            text = 'A file as a uint8 tensor, without reading it. The mode is "r" for read-only, '
                .. '"c" for writes that stay in memory, or "r+" for writes that reach the file.',
            example = [[
local path = os.tmpname()
tn.save_csv(path, tn.tensor({1, 2}, "int8"))
local bytes = tn.mmap(path)
os.remove(path)
bytes]],
            shows = "tensor({49, 10, 50, 10}, shape=(4), dtype=uint8)",
            differs = "numpy.memmap is writable by default.",
        },
        {
            name = "encode",
            params = "x: Array|table, format: string",
            options = SAVING .. ", " .. CSV_WRITING,
            returns = "string",
            text = 'What save would write to a file with this ending, such as "npy" or "png". '
                .. "A sandbox has no pictures or sound.",
            example = '#tn.encode(tn.zeros({4}, "float32"), "npy")',
            shows = "144",
        },
        {
            name = "decode",
            params = "bytes: string, format: string",
            options = READING,
            returns = "Tensor|table, table|integer|nil, table?",
            text = "What load or load_csv would read from a file with these bytes. A sandbox "
                .. "has no pictures or sound.",
            example = 'tn.decode("a;b\\n1,5;2\\n", "csv"):sum()',
            shows = "3.5",
        },
    },
}
