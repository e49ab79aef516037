-- Other processes.
local child = {}

-- One word for the shell.
function child.quote(text)
    return "'" .. tostring(text):gsub("'", [['\'']]) .. "'"
end

-- Runs a shell command. Returns what it wrote to both outputs, and its exit status.
function child.shell(command)
    -- Closing a pipe gives no status on Lua 5.1.
    local pipe = assert(io.popen("(" .. command .. ") 2>&1; printf '\\n%d' $?"))
    local output, status = pipe:read("*a"):match("^(.*)\n(%d+)$")
    pipe:close()
    assert(status, "the shell ended without reporting a status")
    return output, tonumber(status)
end

-- Runs Lua source in a fresh process of this interpreter, with the variables in `environment`
-- added. Returns its output and exit status.
function child.run(source, environment)
    local words = { "env" }
    for name, value in pairs(environment or {}) do
        words[#words + 1] = child.quote(name .. "=" .. value)
    end
    words[#words + 1] = assert(os.getenv("MOONTENSOR_TEST_LUA"), "run the specs through make")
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
