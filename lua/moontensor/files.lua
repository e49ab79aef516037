-- Loading and saving. The formats' own code loads when one of these is first called.
local define = require("moontensor.core").internal.define
local load_part = require("moontensor.parts")

local CSV_READING = "columns header delimiter decimal skip footer dtype missing"
local CSV_WRITING = "header delimiter decimal"

for _, declaration in ipairs({
    { name = "load", required = "path", options = "mmap format", unsandboxed = true },
    {
        name = "save",
        required = "path x",
        options = "format metadata compress",
        unsandboxed = true,
    },
    { name = "load_csv", required = "path", options = CSV_READING, unsandboxed = true },
    { name = "save_csv", required = "path x", options = CSV_WRITING, unsandboxed = true },
    { name = "mmap", required = "path", options = "mode", unsandboxed = true },
    { name = "decode", required = "bytes format", options = CSV_READING },
    {
        name = "encode",
        required = "x format",
        options = "metadata compress " .. CSV_WRITING,
    },
}) do
    function declaration.run(...)
        return load_part("moontensor.formats")[declaration.name](...)
    end
    define(declaration)
end
