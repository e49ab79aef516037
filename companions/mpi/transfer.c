/* Moving bytes between ranks. Each call moves fewer than 2^31 of them. */
#include "core.h"
#include "system.h"

#include <limits.h>

enum {
    TAG = 0
};

typedef struct bytes {
    char *at;
    int64_t count;
} bytes;

static bytes tensor_bytes(lua_State *L, int argument, bool is_written)
{
    mt_lua_wanted wanted = {.contiguous = true, .writable = is_written};
    const mt_tensor *tensor = mtm_tensor_at(L, argument, wanted);
    const mt_lua_functions *api = mt_lua_api(L);
    int64_t itemsize = (int64_t)api->dtype_itemsize(api->tensor_dtype(tensor));
    return (bytes){(char *)api->tensor_data(tensor), api->tensor_size(tensor) * itemsize};
}

/* A string, or a tensor's elements in row-major order. */
static bytes source_at(lua_State *L, int argument)
{
    if (lua_type(L, argument) != LUA_TSTRING)
        return tensor_bytes(L, argument, false);
    size_t length = 0;
    const char *text = lua_tolstring(L, argument, &length);
    return (bytes){(char *)text, (int64_t)length};
}

static bytes target_at(lua_State *L, int argument)
{
    return tensor_bytes(L, argument, true);
}

/* `count` as MPI takes it, if there is room for that many. */
static int fitting(lua_State *L, int64_t count, int64_t room)
{
    if (count > room || count > INT_MAX)
        luaL_error(L, "a piece is too large");
    return (int)count;
}

static bool is_done(MPI_Request *request)
{
    int done = 0;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return done;
}

/* MPI's own waits may spin, which starves the rank that they wait for if it shares the core. */
static void await(MPI_Request *request)
{
    while (!is_done(request))
        mtm_yield();
}

static void receive_found(MPI_Status *found, char *to, int count)
{
    MPI_Request request;
    MPI_Irecv(to, count, MPI_BYTE, found->MPI_SOURCE, TAG, MPI_COMM_WORLD, &request);
    await(&request);
}

static void push_message(lua_State *L, MPI_Status *found)
{
    int count = 0;
    MPI_Get_count(found, MPI_BYTE, &count);
    char *message = lua_newuserdata(L, (size_t)count);
    receive_found(found, message, count);
    lua_pushlstring(L, message, (size_t)count);
    lua_remove(L, -2);
}

/* Waits for a request. The rank that it waits for may itself be waiting to send to this one, so
 * messages that come meanwhile are taken, and given to the function at `keeper` with their source.
 * After an error the request is still open, and the job must end. */
static void await_receiving(lua_State *L, MPI_Request *request, int keeper)
{
    while (!is_done(request)) {
        int has_message = 0;
        MPI_Status found;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &has_message, &found);
        if (has_message) {
            lua_pushvalue(L, keeper);
            push_message(L, &found);
            lua_pushinteger(L, found.MPI_SOURCE);
            lua_call(L, 2, 0);
        } else {
            mtm_yield();
        }
    }
}

static MPI_Status await_message(int source)
{
    for (;;) {
        int has_message = 0;
        MPI_Status found;
        MPI_Iprobe(source, TAG, MPI_COMM_WORLD, &has_message, &found);
        if (has_message)
            return found;
        mtm_yield();
    }
}

/* send(string or tensor, rank, keeper) */
static int send_message(lua_State *L)
{
    int rank = mtm_rank_at(L, 2);
    bytes from = source_at(L, 1);
    MPI_Request request;
    MPI_Isend(from.at, fitting(L, from.count, INT_MAX), MPI_BYTE, rank, TAG, MPI_COMM_WORLD,
              &request);
    await_receiving(L, &request, 3);
    return 0;
}

/* receive(rank): its next message, as a string. */
static int receive_message(lua_State *L)
{
    MPI_Status found = await_message(mtm_rank_at(L, 1));
    push_message(L, &found);
    return 1;
}

/* receive_into(tensor, offset, rank, kept?): writes the rank's next message, or else the string
 * `kept`, that many bytes into the tensor. Returns its length. */
static int receive_into(lua_State *L)
{
    bytes to = target_at(L, 1);
    lua_Number offset = luaL_checknumber(L, 2);
    luaL_argcheck(L, offset >= 0 && offset <= (lua_Number)to.count, 2, "outside the tensor");
    to = (bytes){to.at + (int64_t)offset, to.count - (int64_t)offset};
    int rank = mtm_rank_at(L, 3), count = 0;
    if (lua_isnoneornil(L, 4)) {
        MPI_Status found = await_message(rank);
        MPI_Get_count(&found, MPI_BYTE, &count);
        receive_found(&found, to.at, fitting(L, count, to.count));
    } else {
        bytes kept = source_at(L, 4);
        count = fitting(L, kept.count, to.count);
        memmove(to.at, kept.at, (size_t)count);
    }
    lua_pushinteger(L, count);
    return 1;
}

/* FNV-1a */
static int64_t hash(bytes text)
{
    uint64_t value = 0xCBF29CE484222325;
    for (int64_t k = 0; k < text.count; k++)
        value = (value ^ (unsigned char)text.at[k]) * 0x100000001B3;
    return (int64_t)(value >> 1);
}

/* are_alike(text, keeper): whether every rank gave the same text, going by its hash. */
static int are_alike(lua_State *L)
{
    mtm_size(L);
    int64_t own = hash(source_at(L, 1));
    /* Static, since an error may leave the request open. */
    static int64_t largest[2];
    largest[0] = own;
    largest[1] = -own;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, largest, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, &request);
    await_receiving(L, &request, 2);
    lua_pushboolean(L, largest[0] == -largest[1]);
    return 1;
}

/* first_rank(condition): the lowest rank on which it is true, or nothing. */
static int first_rank(lua_State *L)
{
    int size = mtm_size(L), rank = size;
    if (lua_toboolean(L, 1))
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    lua_pushinteger(L, rank);
    return rank < size;
}

/* text_of(root, text): the text that the root gave. */
static int text_of(lua_State *L)
{
    int root = mtm_rank_at(L, 1);
    bytes own = source_at(L, 2);
    int count = fitting(L, own.count, INT_MAX);
    MPI_Request request;
    MPI_Ibcast(&count, 1, MPI_INT, root, MPI_COMM_WORLD, &request);
    await(&request);
    char *text = lua_newuserdata(L, (size_t)count);
    if (count == own.count)
        memcpy(text, own.at, (size_t)count);
    MPI_Ibcast(text, count, MPI_BYTE, root, MPI_COMM_WORLD, &request);
    await(&request);
    lua_pushlstring(L, text, (size_t)count);
    return 1;
}

/* broadcast(tensor, root) */
static int broadcast(lua_State *L)
{
    int root = mtm_rank_at(L, 2);
    bytes both = target_at(L, 1);
    MPI_Request request;
    MPI_Ibcast(both.at, fitting(L, both.count, INT_MAX), MPI_BYTE, root, MPI_COMM_WORLD, &request);
    await(&request);
    return 0;
}

/* alltoall(from, to): both have a row for each rank. Row r of `to` gets rank r's row for us. */
static int alltoall(lua_State *L)
{
    int size = mtm_size(L);
    bytes from = source_at(L, 1), to = target_at(L, 2);
    int count = fitting(L, from.count / size, to.count / size);
    MPI_Request request;
    MPI_Ialltoall(from.at, count, MPI_BYTE, to.at, count, MPI_BYTE, MPI_COMM_WORLD, &request);
    await(&request);
    return 0;
}

/* allgather(from, to): row r of `to` gets rank r's `from`. */
static int allgather(lua_State *L)
{
    int size = mtm_size(L);
    bytes from = source_at(L, 1), to = target_at(L, 2);
    int count = fitting(L, from.count, to.count / size);
    MPI_Request request;
    MPI_Iallgather(from.at, count, MPI_BYTE, to.at, count, MPI_BYTE, MPI_COMM_WORLD, &request);
    await(&request);
    return 0;
}

const luaL_Reg mtm_transfer_functions[] = {
    {"send", send_message},         {"receive", receive_message},
    {"receive_into", receive_into}, {"are_alike", are_alike},
    {"first_rank", first_rank},     {"text_of", text_of},
    {"broadcast", broadcast},       {"alltoall", alltoall},
    {"allgather", allgather},       {NULL, NULL},
};
