-- Usage: write-contents.lua FILE...
-- Prints lua/moontensor/support/contents.lua, given the Lua parts that define functions.
local internal = require("moontensor.core").internal
require("moontensor")

---@param path string
---@return string
local function module_of(path)
    return (path:match("lua/(moontensor/.*)%.lua$"):gsub("/init$", ""):gsub("/", "."))
end

---@type table<string, string[]>
local names = {}

---@param declared table
function internal.define(declared)
    local part = module_of(debug.getinfo(2, "S").source:match(".*(lua/moontensor/.*)"))
    local marks = (declared.unsandboxed and "!" or "") .. (declared.method and ":" or "")
    names[part] = names[part] or {}
    table.insert(names[part], marks .. declared.name)
end

print([[
-- Written by `make docs` from the declarations: the functions that each part defines.
-- One marked ":" is a method too, and one marked "!" is absent from a sandbox.
-- luacheck: no max line length
-- stylua: ignore
return {]])
for _, path in ipairs(arg) do
    local part = module_of(path)
    require(part)
    table.sort(names[part])
    print(('    ["%s"] = "%s",'):format(part, table.concat(names[part], " ")))
end
print("}")
