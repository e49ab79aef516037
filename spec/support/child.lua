-- Other processes.
local runtime = require("spec.support.runtime")

local child = {}

-- One word for the shell.
function child.quote(text)
    return "'" .. tostring(text):gsub("'", [['\'']]) .. "'"
end

-- Runs a shell command. Returns what it wrote to both outputs, and its exit status. Put #posix in
-- the name of a spec that needs this, or fork, or /proc: `make test-windows` leaves those out.
function child.shell(command)
    -- Closing a pipe gives no status on Lua 5.1.
    local pipe = assert(io.popen("(" .. command .. ") 2>&1; printf '\\n%d' $?"))
    local output, status = pipe:read("*a"):match("^(.*)\n(%d+)$")
    pipe:close()
    assert(status, "the shell ended without reporting a status")
    return output, tonumber(status)
end

-- cmd.exe cannot quote a line break, so the source goes through a file.
local function run_on_windows(lua, source, environment)
    local script, log = os.tmpname(), os.tmpname()
    local file = assert(io.open(script, "wb"))
    file:write(source)
    file:close()
    local steps = {}
    for name, value in pairs(environment) do
        steps[#steps + 1] = ('set "%s=%s"'):format(name, value)
    end
    steps[#steps + 1] = ('%s "%s" <nul >"%s" 2>&1'):format(lua, script, log)
    local result, _, status = os.execute(table.concat(steps, "&& "))
    os.remove(script)
    file = assert(io.open(log), "cmd.exe did not start")
    local output = file:read("*a")
    file:close()
    os.remove(log)
    return output, status or result
end

-- Runs Lua source in a fresh process of this interpreter, with the variables in `environment`
-- added. Returns its output and exit status.
function child.run(source, environment)
    local lua = assert(os.getenv("MOONTENSOR_TEST_LUA"), "run the specs through make")
    if runtime.is_windows then
        return run_on_windows(lua, source, environment or {})
    end
    local words = { "env" }
    for name, value in pairs(environment or {}) do
        words[#words + 1] = child.quote(name .. "=" .. value)
    end
    words[#words + 1] = lua
    words[#words + 1] = "-e " .. child.quote(source) .. " </dev/null"
    return child.shell(table.concat(words, " "))
end

-- As child.run, but raises unless the process succeeds. Returns its output.
function child.output(source, environment)
    local output, status = child.run(source, environment)
    if status ~= 0 then
        error(("the child ended with status %d:\n%s"):format(status, output), 2)
    end
    return output
end

return child
