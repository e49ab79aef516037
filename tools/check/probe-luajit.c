/* Shows what a LuaJIT does when its allocator fails, with no part of moontensor in the process.
 * Run by `make probe-luajit`; spec/hunt/README.md says what follows from it. */
#define _GNU_SOURCE

#include <lauxlib.h>
#include <lua.h>
#include <luajit.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIALS 300

enum {
    SOUND = 0,
    MISCOUNTED = 10
};

static const char loops[] = "local function wrap(i) return { i, tostring(i) } end\n"
                            "local function work()\n"
                            "    local kept = {}\n"
                            "    for i = 1, 100 do kept[i] = wrap(i + 0.5) end\n"
                            "    for i = 1, 100 do kept[i] = function() return i end end\n"
                            "end\n"
                            "for _ = 1, 100 do work() end\n"
                            "return work";

/* The interpreter's own string.sub leaves the top of the stack where the last C function had it,
 * and the message of a failure is put there. The padding moves that slot across a frame. */
static const char slices[] = "local text = ('x'):rep(400)\n"
                             "local function cut(i) return (text:sub(1, i)) end\n"
                             "local turns = {}\n"
                             "for i = 1, 300 do\n"
                             "    local padding = ('local _ '):rep(i % 8)\n"
                             "    turns[i] = loadstring('local cut, i = ... os.clock() ' ..\n"
                             "        padding .. 'return (cut(i))')\n"
                             "end\n"
                             "return function() for i = 1, 300 do turns[i](cut, i) end end";

static size_t live;
static long countdown;

static void *allocate(void *user, void *old, size_t old_size, size_t size)
{
    (void)user;
    if (size > old_size && countdown > 0 && --countdown == 0)
        return NULL;
    live += size - old_size;
    if (size > 0)
        return realloc(old, size);
    free(old);
    return NULL;
}

static int fail_one(const char *script, long allocation, int mode)
{
    lua_State *L = lua_newstate(allocate, NULL);
    luaL_openlibs(L);
    luaJIT_setmode(L, 0, LUAJIT_MODE_ENGINE | mode);
    if (luaL_dostring(L, script) != 0)
        abort();
    countdown = allocation;
    (void)lua_pcall(L, 0, 0, 0);
    countdown = 0;
    lua_close(L);
    return live == 0 ? SOUND : MISCOUNTED;
}

static void probe(const char *name, const char *script, int mode)
{
    int crashes = 0, miscounts = 0;
    for (long allocation = 1; allocation <= TRIALS; allocation++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            _exit(fail_one(script, allocation, mode));
        if (child < 0 || waitpid(child, &status, 0) != child)
            abort();
        crashes += WIFSIGNALED(status);
        miscounts += WIFEXITED(status) && WEXITSTATUS(status) == MISCOUNTED;
    }
    printf("%s: of %d failed allocations, %d crashed and %d miscounted a block\n", name, TRIALS,
           crashes, miscounts);
}

int main(void)
{
    probe("compiled loops", loops, LUAJIT_MODE_ON);
    probe("interpreted loops", loops, LUAJIT_MODE_OFF);
    probe("interpreted string.sub", slices, LUAJIT_MODE_OFF);
    return 0;
}
