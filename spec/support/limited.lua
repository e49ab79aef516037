-- Processes under `ulimit`.
local child = require("spec.support.child")

local limited = {}

-- Runs Lua source under a limit such as "-v 100000". The limit on processor time ends a call that
-- would try for ever to get memory.
function limited.output(limit, source, environment)
    local words = { "ulimit -t 60 && ulimit", limit, "&&" }
    for name, value in pairs(environment or {}) do
        words[#words + 1] = name .. "=" .. child.quote(value)
    end
    words[#words + 1] = os.getenv("MOONTENSOR_TEST_LUA") .. " -e " .. child.quote(source)
    local output, status = child.shell(table.concat(words, " "))
    assert(status == 0, ("under %s the status was %d:\n%s"):format(limit, status, output))
    return output
end

local ROUNDS = [[
    local cramped = require("spec.support.cramped")
    if %s then cramped.call_all() end
    local held = cramped.hoard(%d)
    cramped.call_all()
    for k = 1, #held do if held[k] then held[k]:free() end end
    cramped.call_all()]]

-- Calls every function under each limit, in megabytes, on 1 and on 16 threads: with nearly all
-- memory taken, then with that freed, and half of the time before both too. Only eig, which needs
-- LAPACK, may fail once memory is free, and from `enough` on not even that.
function limited.sweep(option, limits, enough, library)
    local SPARED = { 300000, 3000000, 20000000, 100000000, 160000000 }
    for index, megabytes in ipairs(limits) do
        for turn, threads in ipairs({ 1, 16 }) do
            local limit = ("%s %d"):format(option, megabytes * 1000)
            local source = ROUNDS:format(tostring((index + turn) % 2 == 0), SPARED[index % 5 + 1])
            -- Making its compiled code writable counts as data, and LuaJIT exits if that fails.
            source = (option == "-d" and "if jit then jit.off() end " or "") .. source
            local environment = { MOONTENSOR_THREADS = threads, MOONTENSOR_BLAS = library }
            local output = limited.output(limit, source, environment)
            assert(output:find("^[%d \n]+$"), output)
            local answered = tonumber(output:match("(%d+) %d+\n$"))
            assert(answered >= (megabytes >= enough and 33 or 30), limit .. ":\n" .. output)
        end
    end
end

return limited
