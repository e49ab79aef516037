-- Tensors from one rank to another. Each goes as a line with its dtype and shape, and then its
-- blocks. An empty message says that the sender has reached the end of `run`.
--
-- A rank that waits to send, or for a collective to start, takes what others send it and keeps that
-- in an inbox. So ranks that all send before they receive do not wait for each other for ever.
local core = require("moontensor.mpi.core")
local job = require("moontensor.mpi.job")
local leaves = require("moontensor.mpi.leaves")
local pieces = require("moontensor.mpi.pieces")
local tn = require("moontensor")

local FAREWELL = ""

local messages = {}

---A queue for each rank.
---@type table<integer, { first: integer, last: integer, [integer]: string? }>
local inboxes = setmetatable({}, {
    __index = function(all, rank)
        all[rank] = { first = 1, last = 0 }
        return all[rank]
    end,
})

---@param message string
---@param rank integer its sender
function messages.keep(message, rank)
    local inbox = inboxes[rank]
    inbox.last = inbox.last + 1
    inbox[inbox.last] = message
end

---@param rank integer
---@return string message the next from that rank, which stays in the inbox
local function peek(rank)
    local inbox = inboxes[rank]
    if inbox.first > inbox.last then
        messages.keep(core.receive(rank), rank)
    end
    return inbox[inbox.first]
end

---@param rank integer
---@return string? message
local function take_kept(rank)
    local inbox = inboxes[rank]
    local message = inbox[inbox.first]
    if message then
        inbox[inbox.first], inbox.first = nil, inbox.first + 1
    end
    return message
end

local function check_peer(rank)
    rank = job.check_rank(rank, "rank")
    if rank == job.rank then
        job.fail("rank %d is this rank; a message needs another", rank)
    end
    return rank
end

local function send_blocks(x, rank)
    core.send(x.dtype .. " " .. table.concat(x.shape, " "), rank, messages.keep)
    for _, block in ipairs(pieces.blocks(x, pieces.bytes)) do
        tn.scope(pieces.with_view, x, block, core.send, rank, messages.keep)
    end
end

---@param x tn.Array
---@param rank integer
function messages.send(x, rank)
    rank = check_peer(rank)
    job.in_step(send_blocks, leaves.single(x), rank)
end

local function receive_blocks(result, rank)
    take_kept(rank)
    local offset = 0
    while offset < result.nbytes do
        offset = offset + core.receive_into(result, offset, rank, take_kept(rank))
    end
end

---If there is no memory for the tensor, it is still the next to be received.
---@param rank integer
---@return tn.Tensor
function messages.receive(rank)
    rank = check_peer(rank)
    local line = peek(rank)
    if line == FAREWELL then
        job.fail("rank %d has reached the end of mpi.run, and sends nothing more", rank)
    end
    local shape = {}
    for length in line:gmatch(" (%S+)") do
        shape[#shape + 1] = tonumber(length)
    end
    local result = tn.empty(shape, line:match("^%S+"))
    job.in_step(receive_blocks, result, rank)
    return result
end

function messages.say_farewell()
    for distance = 1, job.size - 1 do
        core.send(FAREWELL, (job.rank + distance) % job.size, messages.keep)
    end
end

---For when every rank has said farewell.
function messages.check_all_received()
    for rank = 0, job.size - 1 do
        if rank ~= job.rank and peek(rank) ~= FAREWELL then
            job.fail("rank %d sent a tensor that this rank never received", rank)
        end
    end
end

return messages
