-- Jobs of several ranks on this machine. The make target that runs the spec must depend on `mpi`.
local child = require("spec.support.child")

local ranks = {}

-- Starts the interpreter with these arguments, already quoted for the shell, as `count` ranks, or
-- with no launcher if that is nil. Returns the output and the exit status, which is 124 if the job
-- hung.
function ranks.run(count, arguments, seconds)
    local lua = assert(os.getenv("MOONTENSOR_TEST_LUA"), "run the specs through make")
    local launcher = count and os.getenv("MOONTENSOR_TEST_MPIEXEC") .. " -n " .. count or ""
    local command = "timeout -k 5 %d %s %s %s </dev/null"
    return child.shell(command:format(seconds or 120, launcher, lua, arguments))
end

return ranks
