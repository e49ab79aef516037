/* Starting and ending MPI, and opening the module. */
#include "core.h"
#include "system.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int mtm_size(lua_State *L)
{
    int is_started = 0, is_over = 0, size = 0;
    MPI_Initialized(&is_started);
    MPI_Finalized(&is_over);
    if (!is_started || is_over)
        luaL_error(L, "MPI is not running");
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

int mtm_rank_at(lua_State *L, int argument)
{
    lua_Integer rank = luaL_checkinteger(L, argument);
    luaL_argcheck(L, rank >= 0 && rank < mtm_size(L), argument, "no such rank");
    return (int)rank;
}

static bool intersect(const mtm_processors *a, const mtm_processors *b)
{
    for (size_t k = 0; k < sizeof a->bits; k++) {
        if (a->bits[k] & b->bits[k])
            return true;
    }
    return false;
}

/* count_sharers(): how many ranks may run on this one's processors, itself among them. */
static int count_sharers(lua_State *L)
{
    mtm_processors own = mtm_allowed_processors();
    mtm_processors *all = lua_newuserdata(L, (size_t)mtm_size(L) * sizeof own);
    MPI_Comm machine;
    int neighbours = 0, sharers = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, machine);
    MPI_Comm_free(&machine);
    for (int k = 0; k < neighbours; k++)
        sharers += intersect(&own, &all[k]);
    lua_pushinteger(L, sharers);
    return 1;
}

/* start(): the rank and the size, or nothing if this process has started MPI before. */
static int start(lua_State *L)
{
    int is_started = 0, level = 0, rank = 0;
    MPI_Initialized(&is_started);
    if (is_started)
        return 0;
    /* moontensor has threads of its own, which never call MPI. */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    lua_pushinteger(L, rank);
    lua_pushinteger(L, mtm_size(L));
    return 2;
}

static int finish(lua_State *L)
{
    mtm_size(L);
    MPI_Finalize();
    return 0;
}

/* A launcher that hears of the end first drops the output that it has yet to pass on. */
static void deliver_output(void)
{
    (void)fflush(NULL);
    mtm_sleep(200);
}

/* If a process fails before it starts MPI, MPICH's launcher lets the others wait for it for ever,
 * unless it dies of a signal. */
static void fail_by_signal(void)
{
    int is_started = 0;
    MPI_Initialized(&is_started);
    if (is_started)
        return;
    deliver_output();
    (void)signal(SIGTERM, SIG_DFL);
    (void)raise(SIGTERM);
}

/* abort(message) */
static int abort_job(lua_State *L)
{
    size_t length = 0;
    const char *message = luaL_checklstring(L, 1, &length);
    mtm_size(L);
    (void)fflush(NULL);
    (void)fwrite(message, 1, length, stderr);
    deliver_output();
    MPI_Abort(MPI_COMM_WORLD, 1);
    return 0;
}

const luaL_Reg mtm_job_functions[] = {
    {"start", start}, {"count_sharers", count_sharers}, {"finish", finish}, {"abort", abort_job},
    {NULL, NULL},
};

static void set_functions(lua_State *L, const luaL_Reg *row)
{
    for (; row->name; row++) {
        lua_pushcfunction(L, row->func);
        lua_setfield(L, -2, row->name);
    }
}

int luaopen_moontensor_mpi_core(lua_State *L)
{
    mt_lua_options options = {0};
    mt_error error;
    if (mt_lua_get_options(L, &options, &error) != MT_OK)
        return luaL_error(L, "moontensor.mpi: %s", error.message);
    if (options.sandboxed)
        return luaL_error(L, "moontensor.mpi: it is not available in a sandbox");
    /* Lua loads a module's libraries locally, where Open MPI's plug-ins would not find them. */
    mtm_publish_library((void (*)(void))PMPI_Init_thread);
    if (getenv("PMI_RANK"))
        mtm_on_failing_exit(fail_by_signal);
    lua_newtable(L);
    set_functions(L, mtm_job_functions);
    set_functions(L, mtm_transfer_functions);
    set_functions(L, mtm_leaf_functions);
    return 1;
}
