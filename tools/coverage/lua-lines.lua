-- Usage: luajit lua-lines.lua FOLDER lua/moontensor/FILE.lua...
-- Prints what line_hook.c recorded in FOLDER as an lcov tracefile. A line counts if LuaJIT compiles
-- an instruction from it, whether or not its file was ever loaded.
local util = require("jit.util")

local function add_lines_with_code(lines, prototype)
    local facts = util.funcinfo(prototype)
    for position = 1, facts.bytecodes - 1 do
        lines[util.funcinfo(prototype, position).currentline] = true
    end
    for index = 1, facts.gcconsts do
        local constant = util.funck(prototype, -index)
        if type(constant) == "proto" then
            add_lines_with_code(lines, constant)
        end
    end
    return lines
end

local function read_record(folder, path)
    local module = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
    local file = io.open(folder .. "/" .. module, "rb")
    if not file then
        return ""
    end
    local record = file:read("*a")
    file:close()
    return record
end

for index = 2, #arg do
    local path = arg[index]
    local record = read_record(arg[1], path)
    local lines = add_lines_with_code({}, assert(loadfile(path)))
    print("SF:" .. path)
    for line = 1, table.maxn(lines) do
        if lines[line] then
            print(("DA:%d,%d"):format(line, record:byte(line + 1) or 0))
        end
    end
    print("end_of_record")
end
