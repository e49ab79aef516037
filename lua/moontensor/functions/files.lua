-- Declares the functions that load and save.
local define = require("moontensor.core").internal.define
local formats = require("moontensor.formats")

local CSV_READING = "columns header delimiter decimal skip footer dtype missing empty_rows"
    .. " na dates categories"
local CSV_WRITING = "header delimiter decimal"

for _, declaration in ipairs({
    {
        name = "load",
        required = "path",
        options = "mmap format names " .. CSV_READING,
        unsandboxed = true,
    },
    {
        name = "save",
        required = "path x",
        options = "format metadata compress",
        unsandboxed = true,
    },
    { name = "load_csv", required = "path", options = CSV_READING, unsandboxed = true },
    { name = "save_csv", required = "path x", options = CSV_WRITING, unsandboxed = true },
    { name = "mmap", required = "path", options = "mode", unsandboxed = true },
    { name = "decode", required = "bytes format", options = CSV_READING .. " names" },
    {
        name = "encode",
        method = true,
        required = "x format",
        options = "metadata compress " .. CSV_WRITING,
    },
}) do
    declaration.kind, declaration.run = "opaque", formats[declaration.name]
    define(declaration)
end
