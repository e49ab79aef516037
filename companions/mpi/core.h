/* moontensor.mpi.core: the calls of MPI, which only move bytes. The Lua parts check what a script
 * gives them, cut tensors into pieces, and do the arithmetic.
 *
 * No status is tested, since MPI's default is to report a fault of its own and end the job. */
#ifndef MTM_CORE_H
#define MTM_CORE_H

#include <moontensor_lua.h>
#include <mpi.h>

/* Each ends with a row of NULLs. */
extern const luaL_Reg mtm_job_functions[], mtm_transfer_functions[], mtm_leaf_functions[];

/* The number of ranks. It raises unless MPI is running. */
int mtm_size(lua_State *L);

/* The argument as a rank. It raises unless MPI is running. */
int mtm_rank_at(lua_State *L, int argument);

/* The argument as a tensor, by mt_lua_to if it is to be written, and else by mt_lua_read. */
const mt_tensor *mtm_tensor_at(lua_State *L, int argument, mt_lua_wanted wanted);

#endif
