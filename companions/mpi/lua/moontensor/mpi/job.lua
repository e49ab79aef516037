-- This rank's place in the job, and the two ways to fail: raising, while the ranks are still in
-- step, and ending the job, once they cannot be.
local core = require("moontensor.mpi.core")

local format = string.format

local job = { is_running = false, rank = 0, size = 1 }

---Raises with no position. The public function adds its caller's, and its own name.
---@param message string a format
---@param ... any
function job.fail(message, ...)
    error(format(message, ...), 0)
end

---@param fault any
---@return string text without the place in these files at which the library raised it
function job.reason(fault)
    return (tostring(fault):gsub("^[^\n]-mpi[/\\]%a+%.lua:%d+: ", ""))
end

---@param value any
---@return string
function job.show(value)
    if type(value) == "string" then
        return format("%q", value)
    end
    return type(value) == "number" and format("%.14g", value) or type(value)
end

---@param value any
---@param name string
---@return integer
function job.check_rank(value, name)
    if type(value) ~= "number" or not (value >= 0 and value < job.size and value % 1 == 0) then
        job.fail(
            "%s must be a whole number from 0 to %d, got %s",
            name,
            job.size - 1,
            job.show(value)
        )
    end
    return math.floor(value)
end

---@param message string
function job.abort(message)
    core.abort(format("rank %d of %d: %s\n", job.rank, job.size, message))
end

---Calls a function that other ranks are waiting on. They would wait for ever if a script caught
---its error, so an error ends the job.
---@param fn function
---@param ... any
---@return any
function job.in_step(fn, ...)
    local ok, result = pcall(fn, ...)
    if not ok then
        job.abort("a transfer could not be finished: " .. job.reason(result))
    end
    return result
end

return job
