-- Shows that the installed rock works, with or without a launcher.
local mpi = require("moontensor.mpi")
local tn = require("moontensor")

mpi.run(function()
    local size = mpi.size()
    assert(mpi.allreduce_(tn.ones(3)):sum() == 3 * size)
    assert(mpi.allgather(mpi.rank()) == tn.arange(size):astype("float64"))
    print(("rank %d of %d"):format(mpi.rank(), size))
end)
