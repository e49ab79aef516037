/* A host for spec/hunt/ that can fail any allocation, interrupt any call, close a state around it,
 * and tell whether it took a new path. It runs a script in a process of its own, so that a crash or
 * a hang is reported with the call that caused it. */
#define _GNU_SOURCE

#include "moontensor_lua.h"

#include <lualib.h>

/* Windows has no fork, so the hunts do not run there. */
#ifndef _WIN32

#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define TENSOR_BYTES (8 << 20)
#define LUA_BYTES (128 << 20)
#define SCRIBBLE 0xDB
#define EDGE_BITS 16

/* Shared with the parent, which can read it after a crash. */
static struct board {
    char activity[1 << 14];
    size_t length;
    char reports[1 << 20];
} * board;

typedef struct heap {
    size_t live;
    long blocks;    /* for leaks, since LuaJIT frees a half-made closure under too small a size */
    long countdown; /* the allocation that brings it to 0 fails */
    bool stays_empty;
    long refusals;
} heap;

static heap tensor_heap, lua_heap;
static long polls_left = -1, patience;

/* A second state, which the guest makes in order to watch it close. */
static struct {
    lua_State *L, *guest;
    heap tensor_heap, lua_heap;
    long until_collection; /* the allocation that brings it to 0 restarts the collector */
    jmp_buf exit;
} mortal;

static bool refuses(heap *from)
{
    if (from->countdown == 0 || --from->countdown > 0)
        return false;
    from->countdown = from->stays_empty;
    from->refusals++;
    return true;
}

/* Scribbling shows a read of unset or freed memory as a wrong value, even without a sanitizer. */
static void *allocate(void *user, size_t size)
{
    heap *from = user;
    void *memory = refuses(from) ? NULL : malloc(size);
    if (!memory)
        return NULL;
    from->live += size;
    return memset(memory, SCRIBBLE, size);
}

static void release(void *user, void *memory, size_t size)
{
    static void *(*volatile const scribble)(void *, int, size_t) = memset;
    ((heap *)user)->live -= size;
    free(scribble(memory, SCRIBBLE, size));
}

static void *reallocate_for_lua(void *user, void *old, size_t old_size, size_t size)
{
    heap *from = user;
    old_size = old ? old_size : 0;
    if (size > old_size && (refuses(from) || size - old_size > LUA_BYTES - from->live))
        return NULL;
    /* This only lowers a threshold, which is why an allocator can do it. */
    if (size > old_size && mortal.until_collection > 0 && --mortal.until_collection == 0)
        lua_gc(mortal.L, LUA_GCRESTART, 0);
    from->live += size - old_size;
    from->blocks += (size > 0) - (old != NULL);
    if (size > 0)
        return realloc(old, size);
    free(old);
    return NULL;
}

static int interrupt(void *user)
{
    (void)user;
    return polls_left == 0 || (polls_left > 0 && --polls_left == 0);
}

static void post(const char *line)
{
    size_t room = sizeof board->reports - board->length;
    size_t length = (size_t)snprintf(board->reports + board->length, room, "%s\n", line);
    board->length += length < room ? length : room - 1;
}

static int report(lua_State *L)
{
    post(luaL_checkstring(L, 1));
    return 0;
}

/* begin(text) names what follows, and ends the process if that uses up its processor time. */
static int begin(lua_State *L)
{
    (void)snprintf(board->activity, sizeof board->activity, "%s", luaL_checkstring(L, 1));
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = patience}}, NULL);
    return 0;
}

/* pcall, for arguments that follow a number. */
static int pcall_rest(lua_State *L)
{
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    lua_pushboolean(L, status == 0);
    lua_replace(L, 1);
    return lua_gettop(L);
}

/* interrupting(poll, f, ...) is pcall, with an interrupt from that poll on. */
static int interrupting(lua_State *L)
{
    polls_left = (long)luaL_checkinteger(L, 1);
    int results = pcall_rest(L);
    polls_left = -1;
    return results;
}

/* failing(heap, n, stays_empty, f, ...) calls f while the nth allocation fails, and perhaps all the
 * later ones. It gives the number refused, and then what pcall would. */
static int failing(lua_State *L)
{
    static const char *const names[] = {"tensor", "lua", NULL};
    heap *target = luaL_checkoption(L, 1, NULL, names) == 0 ? &tensor_heap : &lua_heap;
    target->countdown = (long)luaL_checkinteger(L, 2);
    target->stays_empty = lua_toboolean(L, 3);
    target->refusals = 0;
    int status = lua_pcall(L, lua_gettop(L) - 4, LUA_MULTRET, 0);
    target->countdown = 0;
    luaL_checkstack(L, 1, NULL);
    lua_pushinteger(L, target->refusals);
    lua_replace(L, 2);
    lua_pushboolean(L, status == 0);
    lua_replace(L, 3);
    return lua_gettop(L) - 1;
}

static int call_upvalue(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* through_c(f) gives a C function that calls f. */
static int through_c(lua_State *L)
{
    lua_settop(L, 1);
    lua_pushcclosure(L, call_upvalue, 1);
    return 1;
}

/* Coverage. An edge is a hash of two places that ran one after the other, in Lua or in C. */
static struct {
    uint8_t hits[1 << EDGE_BITS];  /* in this call */
    uint8_t known[1 << EDGE_BITS]; /* a bit for each power of two of hits that any call has made */
    uint16_t taken[1 << EDGE_BITS];
    int taken_count;
    uint32_t previous;
} edges;

static _Thread_local bool is_tracing;

static void pass(uint32_t place)
{
    place = (place * 0x9E3779B1U) >> (32 - EDGE_BITS);
    uint32_t edge = place ^ edges.previous;
    edges.previous = place >> 1;
    if (edges.hits[edge] == 0)
        edges.taken[edges.taken_count++] = (uint16_t)edge;
    edges.hits[edge] += edges.hits[edge] < UINT8_MAX;
}

/* Code compiled with -fsanitize-coverage=trace-pc calls this in each basic block. */
void __sanitizer_cov_trace_pc(void) /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
{
    if (is_tracing)
        pass((uint32_t)((uintptr_t)__builtin_return_address(0) - (uintptr_t)&edges));
}

/* The extent of the function tells files apart, and unlike an address is the same in every run. */
static void pass_line(lua_State *L, lua_Debug *at)
{
    lua_getinfo(L, "S", at);
    pass(((uint32_t)at->linedefined * 1021 + (uint32_t)at->lastlinedefined) * 1021 +
         (uint32_t)at->currentline);
}

/* Ends a call's trace, and counts the edges that it took for the first time, or newly often. */
static int learn_edges(void)
{
    int news = 0;
    while (edges.taken_count > 0) {
        uint16_t edge = edges.taken[--edges.taken_count];
        uint8_t bucket = (uint8_t)(1U << (31 - __builtin_clz(edges.hits[edge])));
        news += !(edges.known[edge] & bucket);
        edges.known[edge] |= bucket;
        edges.hits[edge] = 0;
    }
    edges.previous = 0;
    return news;
}

/* tracing(is_first, f, ...) gives how much of the call's path was new since the last first call,
 * and then what pcall would. */
static int tracing(lua_State *L)
{
    if (lua_toboolean(L, 1))
        memset(edges.known, 0, sizeof edges.known);
    lua_pushnil(L);
    lua_insert(L, 1);
    lua_sethook(L, pass_line, LUA_MASKLINE, 0);
    is_tracing = true;
    int status = lua_pcall(L, lua_gettop(L) - 3, LUA_MULTRET, 0);
    is_tracing = false;
    lua_sethook(L, NULL, 0, 0);
    luaL_checkstack(L, 1, NULL);
    lua_pushinteger(L, learn_edges());
    lua_replace(L, 1);
    lua_pushboolean(L, status == 0);
    lua_replace(L, 2);
    return lua_gettop(L);
}

/* Its module harsh_guest holds the controls. */
static lua_State *new_state(heap *from, const luaL_Reg *controls)
{
#if LUA_VERSION_NUM >= 505
    lua_State *L = lua_newstate(reallocate_for_lua, from, 0);
#else
    lua_State *L = lua_newstate(reallocate_for_lua, from);
#endif
    if (!L)
        abort();
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "loaded");
    lua_newtable(L);
    for (; controls->name; controls++) {
        lua_pushcfunction(L, controls->func);
        lua_setfield(L, -2, controls->name);
    }
    lua_setfield(L, -2, "harsh_guest");
    lua_settop(L, 0);
    return L;
}

static bool open_module(lua_State *L, heap *from)
{
    mt_allocator allocator = {allocate, release, from};
    mt_lua_options options = {
        .allocator = &allocator, .memory_limit = TENSOR_BYTES, .interrupt = interrupt};
    mt_error error;
    mt_status status = mt_lua_open(L, &options, &error);
    if (status != MT_OK)
        post(error.message);
    return status == MT_OK;
}

static void post_error(lua_State *L)
{
    post(lua_isstring(L, -1) ? lua_tostring(L, -1) : "the script raised");
}

/* The controls of a mortal state. open() gives the module. */
static int open_in_mortal(lua_State *L)
{
    return open_module(L, &mortal.tensor_heap);
}

/* tell(...) calls the guest's listener, with nil for each value that cannot leave its state. */
static int tell(lua_State *L)
{
    lua_State *guest = mortal.guest;
    lua_pushvalue(guest, 2);
    for (int index = 1; index <= lua_gettop(L); index++) {
        size_t length = 0;
        if (lua_type(L, index) == LUA_TSTRING) {
            const char *text = lua_tolstring(L, index, &length);
            lua_pushlstring(guest, text, length);
        } else if (lua_type(L, index) == LUA_TNUMBER) {
            lua_pushnumber(guest, lua_tonumber(L, index));
        } else if (lua_islightuserdata(L, index)) {
            lua_pushlightuserdata(guest, lua_touserdata(L, index));
        } else if (lua_isboolean(L, index)) {
            lua_pushboolean(guest, lua_toboolean(L, index));
        } else {
            lua_pushnil(guest);
        }
    }
    /* The guest's allocations are not to count. */
    long until_collection = mortal.until_collection;
    mortal.until_collection = 0;
    if (lua_pcall(guest, lua_gettop(L), 0, 0) != 0)
        post_error(guest);
    lua_settop(guest, 2);
    mortal.until_collection = until_collection;
    return 0;
}

/* collecting(n, f, ...) is pcall, with the collector restarted at Lua's nth allocation. */
static int collecting(lua_State *L)
{
    mortal.until_collection = (long)luaL_checkinteger(L, 1);
    int results = pcall_rest(L);
    mortal.until_collection = 0;
    return results;
}

/* As os.exit(0, true), but the process goes on. */
static void close_and_leave(lua_State *L, lua_Debug *at)
{
    (void)at;
    lua_sethook(L, NULL, 0, 0);
    lua_close(L);
    longjmp(mortal.exit, 1);
}

/* exiting(n, f, ...) is pcall, unless f comes to its nth instruction of Lua. */
static int exiting(lua_State *L)
{
    lua_sethook(L, close_and_leave, LUA_MASKCOUNT, (int)luaL_checkinteger(L, 1));
    int results = pcall_rest(L);
    lua_sethook(L, NULL, 0, 0);
    return results;
}

static int count_open_files(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 32; descriptor++)
        count += fcntl(descriptor, F_GETFD) != -1;
    return count;
}

/* What outlived a state, or NULL. */
static const char *leak_in(const heap *of_tensors, const heap *of_lua)
{
    return of_tensors->live != 0 ? "tensor memory outlived lua_close"
           : of_lua->blocks != 0 ? "Lua's memory outlived lua_close"
                                 : NULL;
}

static void live_and_close(const char *source)
{
    if (setjmp(mortal.exit) != 0)
        return;
    if (luaL_dostring(mortal.L, source) != 0)
        post_error(mortal.L);
    lua_close(mortal.L);
}

/* in_mortal(source, listener) runs the source in a new state and closes that. It gives what has
 * leaked, or nil. */
static int in_mortal(lua_State *L)
{
    static const luaL_Reg controls[] = {{"open", open_in_mortal},
                                        {"tell", tell},
                                        {"collecting", collecting},
                                        {"exiting", exiting},
                                        {NULL, NULL}};
    int open_files = count_open_files();
    mortal.tensor_heap = mortal.lua_heap = (heap){0};
    mortal.guest = L;
    mortal.L = new_state(&mortal.lua_heap, controls);
    live_and_close(luaL_checkstring(L, 1));
    lua_pushstring(L, count_open_files() > open_files
                          ? "an open file outlived lua_close"
                          : leak_in(&mortal.tensor_heap, &mortal.lua_heap));
    return 1;
}

static _Noreturn void be_guest(const char *source, const char *folder)
{
    static const luaL_Reg controls[] = {
        {"report", report},       {"begin", begin},     {"interrupting", interrupting},
        {"failing", failing},     {"tracing", tracing}, {"in_mortal", in_mortal},
        {"through_c", through_c}, {NULL, NULL}};
    int nowhere = open("/dev/null", O_RDWR);
    if (chdir(folder) != 0 || dup2(nowhere, STDIN_FILENO) < 0 || dup2(nowhere, STDOUT_FILENO) < 0)
        abort();
    lua_State *L = new_state(&lua_heap, controls);
    if (open_module(L, &tensor_heap) && luaL_dostring(L, source) != 0)
        post_error(L);
    strcpy(board->activity, "lua_close");
    lua_close(L);
    const char *leak = leak_in(&tensor_heap, &lua_heap);
    if (leak)
        post(leak);
    exit(0); /* not _exit, so that the leak checker runs */
}

/* run(source, folder, seconds) gives the lines that the script reported. If the process did not end
 * well, it adds the signal, or 0 for a failing status, and the last text given to `begin`. */
static int run(lua_State *L)
{
    const char *source = luaL_checkstring(L, 1), *folder = luaL_checkstring(L, 2);
    patience = (long)luaL_checkinteger(L, 3);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    (void)fflush(NULL);
    int status = 0;
    pid_t child = board == MAP_FAILED ? -1 : fork();
    if (child == 0)
        be_guest(source, folder);
    if (child < 0 || waitpid(child, &status, 0) != child)
        return luaL_error(L, "cannot run a process");
    lua_pushlstring(L, board->reports, board->length);
    lua_pushinteger(L, WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    lua_pushstring(L, board->activity);
    munmap(board, sizeof *board);
    lua_settop(L, lua_gettop(L) - (status == 0 ? 2 : 0));
    return status == 0 ? 1 : 3;
}

int luaopen_harsh_host(lua_State *L)
{
    lua_newtable(L);
    lua_pushcfunction(L, run);
    lua_setfield(L, -2, "run");
    return 1;
}

#endif
