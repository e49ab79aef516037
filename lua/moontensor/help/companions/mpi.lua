return {
    title = "Several processes, with the rock moontensor-mpi",
    entries = {
        {
            name = "mpi.run",
            params = "fn: function, ...: any",
            returns = "any",
            text = 'Starts MPI, calls fn and finalises; first require "moontensor.mpi". An error '
                .. "is printed, and ends the whole job. The other functions work only inside fn, "
                .. "and a process can run only once. Without a launcher, the job has one rank.",
        },
        {
            name = "mpi.rank",
            params = "",
            returns = "integer",
            text = "The number of this process in the job, from 0, as launchers count.",
        },
        {
            name = "mpi.size",
            params = "",
            returns = "integer",
            text = "The number of processes in the job.",
        },
        {
            name = "mpi.barrier",
            params = "",
            returns = "nil",
            text = "Waits until every rank has called it.",
        },
        {
            name = "mpi.allreduce_",
            params = 'x: Tensor|table, operation?: "sum"|"mean"|"min"|"max"',
            returns = "any",
            text = "Replaces a tensor, or each one in nested tables, with its sum, mean, min or "
                .. "max over the ranks, and returns x. Every rank gets the same bits. If the ranks "
                .. "disagree about the call, a key, a shape or a dtype, they all raise.",
        },
        {
            name = "mpi.broadcast_",
            params = "x: Tensor|table, root?: integer",
            returns = "any",
            text = "Overwrites a tensor, or each one in nested tables, with that of the rank root, "
                .. "which is 0 by default. Returns x.",
        },
        {
            name = "mpi.allgather",
            params = "x: Array",
            returns = "Tensor",
            text = "Every rank's x, stacked along a new first axis. Rank r's is at index r + 1.",
        },
        {
            name = "mpi.send",
            params = "x: Array, rank: integer",
            returns = "nil",
            text = "Sends a tensor to another rank, and may wait for that rank to take it.",
        },
        {
            name = "mpi.receive",
            params = "rank: integer",
            returns = "Tensor",
            text = "Waits for the next tensor that the rank sends, and returns it.",
        },
    },
}
