-- From the top of a checkout, with MPICC in the environment if the compiler is not `mpicc`:
--     luarocks make companions/mpi/*.rockspec
rockspec_format = "3.0"
package = "moontensor-mpi"
version = "0.2.0-1"

source = { url = "git+file://." }

description = {
    summary = "Trades moontensor's tensors between the processes of an MPI job",
    license = "MIT",
}

supported_platforms = { "unix" }

dependencies = { "lua >= 5.1, < 5.6", "moontensor >= 0.2.0" }

-- Only an MPI's own compiler knows where its header is, and what its libraries are called.
local compile = "${MPICC:-mpicc} -std=c11 $(CFLAGS) $(LIBFLAG) -Isrc '-I$(LUA_INCDIR)' "
    .. "companions/mpi/*.c -o companions/mpi/core.so"

build = {
    type = "command",
    build_command = compile,
    platforms = { linux = { build_command = compile .. " -ldl" } },
    install = {
        lib = { ["moontensor.mpi.core"] = "companions/mpi/core.so" },
        lua = {
            ["moontensor.mpi.agreement"] = "companions/mpi/lua/moontensor/mpi/agreement.lua",
            ["moontensor.mpi.collectives"] = "companions/mpi/lua/moontensor/mpi/collectives.lua",
            ["moontensor.mpi.init"] = "companions/mpi/lua/moontensor/mpi/init.lua",
            ["moontensor.mpi.job"] = "companions/mpi/lua/moontensor/mpi/job.lua",
            ["moontensor.mpi.leaves"] = "companions/mpi/lua/moontensor/mpi/leaves.lua",
            ["moontensor.mpi.messages"] = "companions/mpi/lua/moontensor/mpi/messages.lua",
            ["moontensor.mpi.pieces"] = "companions/mpi/lua/moontensor/mpi/pieces.lua",
        },
    },
    copy_directories = {},
}
