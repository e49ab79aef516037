-- The collectives, each as the `prepare` of agreement.lua.
local core = require("moontensor.mpi.core")
local job = require("moontensor.mpi.job")
local leaves = require("moontensor.mpi.leaves")
local pieces = require("moontensor.mpi.pieces")
local tn = require("moontensor")

local collectives = {}

-- The kinds of dtype that can hold each operation's result.
local KINDS = {
    sum = { int = true, uint = true, float = true, bfloat = true, complex = true },
    mean = { float = true, bfloat = true, complex = true },
    min = { bool = true, int = true, uint = true, float = true, bfloat = true },
}
KINDS.max = KINDS.min

local function check_reducible(found, operation)
    for _, leaf in ipairs(found) do
        local dtype = leaf.tensor.dtype
        if not KINDS[operation][dtype:match("^(%a+)%d*$")] then
            job.fail(
                '%s is %s, which has no "%s"; convert with astype',
                leaf.path,
                dtype,
                operation
            )
        end
    end
end

local function typed(buffer, dtype, shape)
    return tn.frombuffer(buffer, { dtype = dtype, shape = shape })
end

-- Each rank gets one share of the piece from all the ranks, reduces it, and hands the result to
-- all. Every element is computed once, so the ranks end with the same bits even on unlike
-- processors, which MPI's own reduction does not promise. And it is computed by moontensor, with
-- its rules for NaN and for 16-bit floats.
local function reduce_piece(piece, operation, buffer, spare_buffer)
    local share = math.ceil(piece.size / job.size)
    local flat = typed(buffer, piece.dtype, { job.size * share })
    local shares = typed(spare_buffer, piece.dtype, { job.size, share })
    pieces.pack(piece, flat)
    core.alltoall(flat, shares)
    core.allgather(tn.astype(tn[operation](shares, 1), piece.dtype, { copy = false }), flat)
    pieces.unpack(piece, flat)
end

local function broadcast_piece(piece, root, buffer)
    local flat = typed(buffer, piece.dtype, { piece.size })
    if job.rank == root then
        pieces.pack(piece, flat)
    end
    core.broadcast(flat, root)
    if job.rank ~= root then
        pieces.unpack(piece, flat)
    end
end

local function for_each(all, fn, a, b, c)
    return function()
        for _, piece in ipairs(all) do
            tn.scope(fn, piece, a, b, c)
        end
    end
end

---@param lines string[]
function collectives.barrier(lines)
    lines[1] = "barrier"
end

---@param lines string[]
function collectives.finish(lines)
    lines[1] = "the end of mpi.run"
end

---@param lines string[]
---@param x tn.Tensor|table
---@param operation? string
---@return function?
function collectives.allreduce_(lines, x, operation)
    operation = operation == nil and "sum" or operation
    if not KINDS[operation] then
        job.fail('operation must be "sum", "mean", "min" or "max", got %s', job.show(operation))
    end
    lines[1] = ('allreduce_ by "%s"'):format(operation)
    local found = leaves.of(x, true, lines)
    check_reducible(found, operation)
    if job.size == 1 then
        return nil
    end
    leaves.separate(found)
    local all = pieces.of(found)
    local buffer = pieces.buffer(all, job.size - 1)
    return for_each(all, reduce_piece, operation, buffer, tn.empty_like(buffer))
end

---@param lines string[]
---@param x tn.Tensor|table
---@param root? integer
---@return function?
function collectives.broadcast_(lines, x, root)
    root = job.check_rank(root == nil and 0 or root, "root")
    lines[1] = ("broadcast_ from rank %d"):format(root)
    local found = leaves.of(x, job.rank ~= root, lines)
    if job.size == 1 then
        return nil
    end
    local all = pieces.of(found)
    return for_each(all, broadcast_piece, root, pieces.buffer(all, 0))
end

---@param lines string[]
---@param x tn.Array
---@return function
function collectives.allgather(lines, x)
    x = leaves.single(x)
    lines[1], lines[2] = "allgather", "x of " .. leaves.describe(x)
    local shape = { job.size }
    for axis, length in ipairs(x.shape) do
        shape[axis + 1] = length
    end
    local result, blocks = tn.empty(shape, x.dtype), pieces.blocks(x, pieces.bytes / job.size)
    local buffer = tn.empty({ blocks[1] and job.size * blocks[1].size * x.itemsize or 0 }, "uint8")
    local offset = 0
    local function gather(block)
        local rows = typed(buffer, x.dtype, { job.size, block.size })
        pieces.with_view(x, block, core.allgather, rows)
        result:reshape(job.size, x.size):slice(2, offset + 1, offset + block.size):copy_(rows)
        offset = offset + block.size
    end
    return function()
        for_each(blocks, gather)()
        return result
    end
end

return collectives
