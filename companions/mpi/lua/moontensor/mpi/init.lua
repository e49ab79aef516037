-- moontensor.mpi: one script as several processes, which trade tensors.
local tn = require("moontensor")

local agree = require("moontensor.mpi.agreement")
local collectives = require("moontensor.mpi.collectives")
local core = require("moontensor.mpi.core")
local job = require("moontensor.mpi.job")
local messages = require("moontensor.mpi.messages")

local format = string.format
local unpack = table.unpack or unpack

-- Where Open MPI's, MPICH's and Slurm's launchers say how many processes they started.
local LAUNCHED = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS" }

local mpi = {}

local function check_count(most, count)
    if count > most then
        job.fail("expected at most %d argument%s, got %d", most, most == 1 and "" or "s", count)
    end
end

---Makes a public function, whose temporaries are freed and whose errors name it.
---@param name string
---@param fn function
---@param returns_x? boolean whether its result is its first argument
local function define(name, fn, returns_x)
    mpi[name] = function(...)
        if not job.is_running then
            error(format("mpi.%s: it works only inside mpi.run", name), 2)
        end
        local ok, result = pcall(tn.scope, fn, ...)
        if not ok then
            error(format("mpi.%s: %s", name, job.reason(result)), 2)
        end
        return returns_x and (...) or result
    end
end

local function define_local(name, most, fn)
    define(name, function(...)
        check_count(most, select("#", ...))
        return fn(...)
    end)
end

local function define_collective(name, most)
    local function prepare(lines, ...)
        check_count(most, select("#", ...))
        return collectives[name](lines, ...)
    end
    define(name, function(...)
        return agree(prepare, ...)
    end, name:sub(-1) == "_")
end

define_local("rank", 0, function()
    return job.rank
end)
define_local("size", 0, function()
    return job.size
end)
define_local("send", 2, messages.send)
define_local("receive", 1, messages.receive)
define_collective("barrier", 0)
define_collective("allreduce_", 2)
define_collective("broadcast_", 2)
define_collective("allgather", 1)

-- Under another MPI's launcher, each process would take itself for the whole job.
local function check_launcher()
    for _, name in ipairs(job.size == 1 and LAUNCHED or {}) do
        if (tonumber(os.getenv(name) or "") or 1) > 1 then
            job.fail(
                "mpi.run: %s is %s, but this process is alone; start it with the launcher of the "
                    .. "MPI that moontensor-mpi was built with",
                name,
                os.getenv(name)
            )
        end
    end
end

---Divides the threads among the ranks that share processors.
---@return integer? threads how many there were, if that has changed
local function share_threads()
    local sharers, threads = core.count_sharers(), tn.info().threads
    if sharers > 1 and (tonumber(os.getenv("MOONTENSOR_THREADS") or "") or 0) < 1 then
        tn.configure({ threads = math.max(1, math.floor(threads / sharers)) })
        return threads
    end
end

local function finish()
    messages.say_farewell()
    agree(collectives.finish)
    messages.check_all_received()
end

local function pack(...)
    return { n = select("#", ...), ... }
end

local function with_traceback(fault)
    local ok, text = pcall(tostring, fault)
    text = ok and text or "an error that cannot be shown"
    return debug and debug.traceback(text, 2) or text
end

function mpi.run(fn, ...)
    if type(fn) ~= "function" then
        error("mpi.run: fn must be a function, got " .. type(fn), 2)
    end
    local rank, size = core.start()
    if not rank then
        error("mpi.run: this process has started MPI before, and MPI starts only once", 2)
    end
    job.rank, job.size, job.is_running = rank, size, true
    local arguments, results, threads = pack(...), nil, nil
    local ok, fault = xpcall(function()
        check_launcher()
        threads = share_threads()
        results = pack(fn(unpack(arguments, 1, arguments.n)))
        finish()
    end, with_traceback)
    if not ok then
        job.abort(tostring(fault))
    end
    job.is_running = false
    core.finish()
    tn.configure({ threads = threads })
    return unpack(results, 1, results.n)
end

return mpi
