/* The other side of an exchange, for the specs: it makes DLPack structs to order, true or not,
 * reads ours, counts deleter calls, and runs other Lua states and threads. */
#define _GNU_SOURCE

#include "interop/dlpack_abi.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#ifndef _WIN32
#include <dlfcn.h>
#endif
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define MAX_AXES 40
#define MAX_THREADS 8

/* Never freed, so that a second call of the deleter is counted rather than fatal. */
typedef struct record {
    union {
        mt_dl_versioned versioned;
        mt_dl_legacy legacy;
    };
    int64_t shape[MAX_AXES], strides[MAX_AXES];
    char *buffer;
    atomic_int deletions;
    struct record *next;
} record;

static _Atomic(record *) records;
static atomic_long relays_alive;

static void delete_record(record *made)
{
    if (made->deletions++ == 0 && made->buffer) {
        free(made->buffer);
        made->buffer = NULL;
    }
}

static void delete_versioned(mt_dl_versioned *self)
{
    delete_record(self->manager_ctx);
}

static void delete_legacy(mt_dl_legacy *self)
{
    delete_record(self->manager_ctx);
}

/* Pops a number, or a decimal string for what a double cannot hold. */
static int64_t pop_integer(lua_State *L, int64_t fallback)
{
    int64_t value = fallback;
    if (lua_type(L, -1) == LUA_TSTRING)
        value = (int64_t)strtoull(lua_tostring(L, -1), NULL, 10);
    else if (lua_type(L, -1) == LUA_TNUMBER)
        value = (int64_t)lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

static int64_t integer_field(lua_State *L, const char *name, int64_t fallback)
{
    lua_getfield(L, 1, name);
    return pop_integer(L, fallback);
}

static bool flag_field(lua_State *L, const char *name)
{
    lua_getfield(L, 1, name);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

/* Returns the length, or -1 if the field is absent. */
static int list_field(lua_State *L, const char *name, int64_t *values)
{
    lua_getfield(L, 1, name);
    int count = lua_istable(L, -1) ? 0 : -1;
    for (; count >= 0 && count < MAX_AXES; count++) {
        lua_rawgeti(L, -1, count + 1);
        if (lua_isnil(L, -1))
            break;
        values[count] = pop_integer(L, 0);
    }
    lua_settop(L, 1);
    return count;
}

/* `bytes` are copied to the heap, and `data` points `skip` bytes into them; or it is `address`. */
static void *data_field(lua_State *L, record *made)
{
    size_t size = 0;
    lua_getfield(L, 1, "bytes");
    const char *bytes = lua_tolstring(L, -1, &size);
    if (bytes == NULL)
        return (void *)(uintptr_t)integer_field(L, "address", 0);
    made->buffer = memcpy(malloc(size + (size == 0)), bytes, size);
    return made->buffer + integer_field(L, "skip", 0);
}

static void fill_tensor(lua_State *L, record *made, mt_dl_tensor *tensor)
{
    int ndim = list_field(L, "shape", made->shape);
    tensor->shape = ndim < 0 ? NULL : made->shape;
    tensor->strides = list_field(L, "strides", made->strides) < 0 ? NULL : made->strides;
    tensor->ndim = (int32_t)integer_field(L, "ndim", ndim < 0 ? 0 : ndim);
    tensor->data = data_field(L, made);
    tensor->device.device_type = (int32_t)integer_field(L, "device_type", 1);
    tensor->device.device_id = (int32_t)integer_field(L, "device_id", 0);
    tensor->dtype.code = (uint8_t)integer_field(L, "code", MT_DL_UINT);
    tensor->dtype.bits = (uint8_t)integer_field(L, "bits", 8);
    tensor->dtype.lanes = (uint16_t)integer_field(L, "lanes", 1);
    tensor->byte_offset = (uint64_t)integer_field(L, "byte_offset", 0);
}

/* make(fields) gives the struct and its `data`. The dtype is uint8 unless the fields say otherwise.
 */
static int make(lua_State *L)
{
    record *made = calloc(1, sizeof *made);
    made->next = atomic_exchange(&records, made);
    bool is_legacy = flag_field(L, "legacy"), has_deleter = !flag_field(L, "no_deleter");
    mt_dl_tensor *tensor = is_legacy ? &made->legacy.dl_tensor : &made->versioned.dl_tensor;
    fill_tensor(L, made, tensor);
    if (is_legacy) {
        made->legacy.manager_ctx = made;
        made->legacy.deleter = has_deleter ? delete_legacy : NULL;
    } else {
        made->versioned.version.major = (uint32_t)integer_field(L, "major", 1);
        made->versioned.version.minor = (uint32_t)integer_field(L, "minor", 0);
        made->versioned.flags = (uint64_t)integer_field(L, "flags", 0);
        made->versioned.manager_ctx = made;
        made->versioned.deleter = has_deleter ? delete_versioned : NULL;
    }
    lua_pushlightuserdata(L, made);
    lua_pushlightuserdata(L, made->buffer ? tensor->data : NULL);
    return 2;
}

static void free_struct(mt_dl_versioned *self)
{
    free(self);
}

/* A struct of version 2 that ends after its flags, so that a sanitizer sees any read past them. */
static int make_future(lua_State *L)
{
    const mt_dl_versioned whole = {.version = {2, 0}, .deleter = free_struct};
    const size_t size = offsetof(mt_dl_versioned, dl_tensor);
    lua_pushlightuserdata(L, memcpy(malloc(size), &whole, size));
    return 1;
}

static void *pointer_argument(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TLIGHTUSERDATA);
    return lua_touserdata(L, 1);
}

static int deletions(lua_State *L)
{
    lua_pushinteger(L, ((record *)pointer_argument(L))->deletions);
    return 1;
}

static void set_number(lua_State *L, const char *name, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

static void set_list(lua_State *L, const char *name, const int64_t *values, int count)
{
    if (values == NULL)
        return;
    lua_newtable(L);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, (double)values[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, name);
}

/* inspect(pointer, is_legacy) gives the fields under the names that `make` takes. */
static int inspect(lua_State *L)
{
    const mt_dl_legacy *legacy = pointer_argument(L);
    const mt_dl_versioned *versioned = pointer_argument(L);
    bool is_legacy = lua_toboolean(L, 2);
    const mt_dl_tensor *tensor = is_legacy ? &legacy->dl_tensor : &versioned->dl_tensor;
    lua_newtable(L);
    if (!is_legacy) {
        set_number(L, "major", versioned->version.major);
        set_number(L, "flags", (double)versioned->flags);
    }
    set_number(L, "address", (double)(uintptr_t)tensor->data);
    set_number(L, "device_type", tensor->device.device_type);
    set_number(L, "device_id", tensor->device.device_id);
    set_number(L, "code", tensor->dtype.code);
    set_number(L, "bits", tensor->dtype.bits);
    set_number(L, "lanes", tensor->dtype.lanes);
    set_number(L, "byte_offset", (double)tensor->byte_offset);
    set_list(L, "shape", tensor->shape, tensor->ndim);
    set_list(L, "strides", tensor->strides, tensor->ndim);
    return 1;
}

static int address(lua_State *L)
{
    lua_pushnumber(L, (double)(uintptr_t)pointer_argument(L));
    return 1;
}

static char *address_argument(lua_State *L)
{
    return (char *)(uintptr_t)luaL_checknumber(L, 1);
}

static int pointer(lua_State *L)
{
    lua_pushlightuserdata(L, address_argument(L));
    return 1;
}

static int read_bytes(lua_State *L)
{
    lua_pushlstring(L, address_argument(L), (size_t)luaL_checknumber(L, 2));
    return 1;
}

static int write_bytes(lua_State *L)
{
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 2, &size);
    memcpy(address_argument(L), bytes, size);
    return 0;
}

static void *call_versioned_deleter(void *pointer)
{
    ((mt_dl_versioned *)pointer)->deleter(pointer);
    return NULL;
}

static void *call_legacy_deleter(void *pointer)
{
    ((mt_dl_legacy *)pointer)->deleter(pointer);
    return NULL;
}

/* delete(pointer, is_legacy) calls the deleter on a thread of its own, and waits for it. */
static int delete_on_thread(lua_State *L)
{
    pthread_t thread;
    void *(*run)(void *) = lua_toboolean(L, 2) ? call_legacy_deleter : call_versioned_deleter;
    if (pthread_create(&thread, NULL, run, pointer_argument(L)) != 0)
        return luaL_error(L, "cannot start a thread");
    pthread_join(thread, NULL);
    return 0;
}

static void delete_relay(mt_dl_versioned *self)
{
    call_versioned_deleter(self->manager_ctx);
    free(self);
    relays_alive--;
}

/* Takes a versioned struct over and exports it again as its own, as a library would. */
static int relay(lua_State *L)
{
    mt_dl_versioned *source = pointer_argument(L);
    mt_dl_versioned *result = memcpy(malloc(sizeof *result), source, sizeof *result);
    result->manager_ctx = source;
    result->deleter = delete_relay;
    relays_alive++;
    lua_pushlightuserdata(L, result);
    return 1;
}

static int count_relays(lua_State *L)
{
    lua_pushinteger(L, relays_alive);
    return 1;
}

typedef struct job {
    pthread_t thread;
    const char *source;
    char *result;
    bool failed;
} job;

static void *run_job(void *argument)
{
    job *task = argument;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    task->failed = luaL_loadstring(L, task->source) != 0 || lua_pcall(L, 0, 1, 0) != 0;
    task->result = strdup(lua_isstring(L, -1) ? lua_tostring(L, -1) : "");
    lua_close(L);
    return NULL;
}

/* run(source, ...) runs each chunk at the same time, in a thread and a Lua state of its own. Once
 * all the states have closed, it returns the string that each chunk returned. */
static int run(lua_State *L)
{
    job jobs[MAX_THREADS];
    int count = lua_gettop(L), failure = 0;
    luaL_argcheck(L, count <= MAX_THREADS, count, "too many chunks");
    for (int i = 0; i < count; i++)
        jobs[i].source = luaL_checkstring(L, i + 1);
    for (int i = 0; i < count; i++)
        if (pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) != 0)
            abort();
    for (int i = 0; i < count; i++) {
        pthread_join(jobs[i].thread, NULL);
        lua_pushstring(L, jobs[i].result);
        free(jobs[i].result);
        failure = jobs[i].failed ? lua_gettop(L) : failure;
    }
    return failure ? luaL_error(L, "%s", lua_tostring(L, failure)) : count;
}

int luaopen_dlpack_peer(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"make", make},       {"make_future", make_future}, {"deletions", deletions},
        {"inspect", inspect}, {"address", address},         {"pointer", pointer},
        {"read", read_bytes}, {"write", write_bytes},       {"delete", delete_on_thread},
        {"relay", relay},     {"relays", count_relays},     {"run", run},
    };
#ifndef _WIN32
    /* The records must stay reachable for the leak checker, which runs after lua_close. */
    Dl_info self;
    if (dladdr(&records, &self))
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NODELETE);
#endif
    lua_newtable(L);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        lua_pushcfunction(L, functions[i].func);
        lua_setfield(L, -2, functions[i].name);
    }
    return 1;
}
