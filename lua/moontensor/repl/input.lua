-- Reading lines: through libedit with a saved history, or plainly.
local internal = require("moontensor.core").internal

local getenv, open, stdin, stdout = os.getenv, io.open, io.stdin, io.stdout

local KEPT_LINES = 1000

---@return string? path nil if no history is to be saved
local function history_path()
    local home = getenv("HOME")
    local path = getenv("MOONTENSOR_HISTORY") or home and home .. "/.moontensor_history"
    return path ~= "" and path or nil
end

---History is a convenience, so a file that cannot be written is passed over in silence.
---@param path string
---@param mode string
---@param lines string
local function write_history(path, mode, lines)
    internal.create_private_file(path)
    local file = open(path, mode)
    if file then
        file:write(lines, "\n")
        file:close()
    end
end

---@param path string
local function load_history(path)
    local file, lines = open(path), {}
    if not file then
        return
    end
    for line in (file:read("*a") or ""):gmatch("[^\n]+") do
        lines[#lines + 1] = line
    end
    file:close()
    local first = math.max(1, #lines - KEPT_LINES + 1)
    for number = first, #lines do
        internal.remember_line(lines[number])
    end
    if first > KEPT_LINES then
        write_history(path, "w", table.concat(lines, "\n", first))
    end
end

---@param variables table
---@return fun(prompt: string): string?
local function editing_reader(variables)
    local path, previous = history_path(), nil
    if path then
        load_history(path)
    end
    local function completer(line)
        local _, _, width = internal.terminal()
        return require("moontensor.repl.complete").press(variables, line, width > 0 and width or 80)
    end
    return function(prompt)
        stdout:flush()
        local line = internal.edit_line(prompt, completer)
        line = line and line:gsub("\n$", "")
        if line and line:find("%S") and line ~= previous then
            previous = line
            internal.remember_line(line)
            if path then
                write_history(path, "a", line)
            end
        end
        return line
    end
end

---@param prompt string
---@return string?
local function read_plainly(prompt)
    stdout:write(prompt)
    stdout:flush()
    return (stdin:read("*l"))
end

---@param variables table where completion looks for names
---@return fun(prompt: string): string? read gives nil at the end of input
return function(variables)
    local reads_terminal, writes_terminal = internal.terminal()
    local edits = reads_terminal and writes_terminal and getenv("MOONTENSOR_LIBEDIT") ~= "none"
    return edits and internal.open_editor() and editing_reader(variables) or read_plainly
end
