-- Moves more than 2^31 bytes in each way, between two ranks. It needs 9 GB, so CI leaves it out:
--     make run-mpi SCRIPT=spec/mpi/large.lua
local mpi = require("moontensor.mpi")
local tn = require("moontensor")

local COUNT = 2 ^ 31 + 5

local function check(x, fill, final)
    local rest = x:slice(1, 1, -2)
    assert(x.size == COUNT and rest:min() == fill and rest:max() == fill and x[-1] == final)
end

mpi.run(function()
    assert(mpi.size() == 2)
    local rank = mpi.rank()
    local x = tn.full({ COUNT }, rank + 1, "uint8")
    x[-1] = 10 * (rank + 1)
    check(mpi.allreduce_(x), 3, 30)
    x:add_(rank)
    check(mpi.broadcast_(x, 1), 4, 31)
    if rank == 0 then
        mpi.send(x, 1)
    else
        x:free()
        x = mpi.receive(0)
        check(x, 4, 31)
    end
    x:free()
    local both = mpi.allgather(tn.tensor(rank + 1, "uint8"):broadcast_to({ COUNT }))
    check(both[1], 1, 1)
    check(both[2], 2, 2)
    print("passed")
end)
