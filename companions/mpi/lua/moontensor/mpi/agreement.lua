-- The start of every collective. Each rank checks its arguments, takes the memory that it needs,
-- and writes down what it is about to do. The ranks then compare hashes of that, in a call which is
-- the same for every collective. So they all go on, or all raise with nothing written.
local core = require("moontensor.mpi.core")
local job = require("moontensor.mpi.job")
local messages = require("moontensor.mpi.messages")

local format = string.format

local function lines_of(text)
    return text:gmatch("[^\n]+")
end

local function first_difference(ours, theirs)
    local next_of_theirs = lines_of(theirs)
    for line in lines_of(ours) do
        local other = next_of_theirs()
        if other ~= line then
            return line, other or "nothing more"
        end
    end
    return "nothing more", next_of_theirs()
end

---@param is_ready boolean
---@param text string what this rank is about to do, or else why it cannot
---@return string? fault the same on every rank
local function compare(is_ready, text)
    if core.are_alike(is_ready and text or "", messages.keep) and is_ready then
        return nil
    end
    local failed = core.first_rank(not is_ready)
    if failed then
        return format("on rank %d, %s", failed, core.text_of(failed, text))
    end
    local first = core.text_of(0, text)
    local rank = core.first_rank(text ~= first)
    local ours, theirs = first_difference(first, core.text_of(rank, text))
    return format("the ranks disagree: rank 0 has %s, where rank %d has %s", ours, rank, theirs)
end

---Runs a collective. `prepare` adds to the lines that it is given, and returns the function that
---moves the data, if any is to move. What that returns is the result.
---@param prepare fun(lines: string[], ...: any): function?
---@param ... any
---@return any
return function(prepare, ...)
    local lines = {}
    local is_ready, outcome = pcall(prepare, lines, ...)
    local text = is_ready and table.concat(lines, "\n") or job.reason(outcome)
    local fault = job.in_step(compare, is_ready, text)
    if fault then
        job.fail("%s", fault)
    end
    return outcome and job.in_step(outcome)
end
