/* A complete host; docs/embedding.md says how to build it. */
#include <moontensor_lua.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <lualib.h>
#ifdef __cplusplus
}
#endif

#define HEAP_LIMIT (16 << 20)

static clock_t deadline;

static int is_late(void *unused)
{
    (void)unused;
    return clock() > deadline;
}

/* moontensor calls is_late during its own operations. The script's loops need this hook. */
static void watch(lua_State *L, lua_Debug *unused)
{
    if (is_late(unused))
        luaL_error(L, "the script took too long");
#ifdef LUA_JITLIBNAME
    /* LuaJIT can crash if its allocator refuses, so its heap is checked afterwards. */
    if (lua_gc(L, LUA_GCCOUNT, 0) > HEAP_LIMIT / 1024)
        luaL_error(L, "not enough memory");
#endif
}

#ifndef LUA_JITLIBNAME
static void *allocate(void *unused, void *block, size_t old_size, size_t size)
{
    static int64_t used;
    int64_t growth = (int64_t)size - (block ? (int64_t)old_size : 0);
    void *result = NULL;
    (void)unused;
    if (size == 0)
        free(block);
    else if (growth > HEAP_LIMIT - used || !(result = realloc(block, size)))
        return NULL;
    used += growth;
    return result;
}
#endif

/* Pushes the script as a function that has no globals, and limits its time and Lua's heap. */
static bool load_script(lua_State *L, const char *script)
{
    if (script[0] == LUA_SIGNATURE[0]) { /* Bytecode can corrupt any Lua. */
        lua_pushliteral(L, "the script is not text");
        return false;
    }
    if (luaL_loadbuffer(L, script, strlen(script), "=script") != 0)
        return false;
    lua_newtable(L); /* The script's globals: no io, os, debug, require, load or pcall. */
#if LUA_VERSION_NUM == 501
    lua_setfenv(L, -2);
#else
    lua_setupvalue(L, -2, 1);
#endif
#ifdef LUA_JITLIBNAME
    (void)luaL_dostring(L, "jit.off()"); /* A compiled loop would never call the hook. */
#else
    lua_setallocf(L, allocate, NULL);
#endif
    deadline = clock() + CLOCKS_PER_SEC;
    lua_sethook(L, watch, LUA_MASKCOUNT, 100);
    return true;
}

int main(int count, char **arguments)
{
    const char *script =
        count > 1 ? arguments[1] : "local tn, x = ... return x / tn.sqrt((x * x):sum())";
    float samples[] = {3, -4, 12};
    const int64_t shape[] = {3};
    mt_buffer buffer = {samples, MT_FLOAT32, 1, shape, NULL, /* readonly */ true};
    mt_lua_wanted wanted = {"float32", 1, shape, /* contiguous */ true, false, false};
    mt_error error = {"the script failed"};
    mt_loan *loan = NULL;
    const mt_tensor *result = NULL;

    mt_lua_options options;
    memset(&options, 0, sizeof options);
    options.sandboxed = true;
    options.memory_limit = 64 << 20;
    options.threads = 1;
    options.interrupt = is_late;

    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    /* The script's two arguments are the module and the loan. */
    bool ok = load_script(L, script) && mt_lua_open(L, &options, &error) == MT_OK &&
              mt_lua_lend(L, &loan, &buffer, &error) == MT_OK && lua_pcall(L, 2, 1, 0) == 0 &&
              mt_lua_to(L, -1, &result, &wanted, &error) == MT_OK;
    const float *unit = ok ? (const float *)mt_tensor_data(result) : NULL;
    if (unit)
        printf("%.3f %.3f %.3f\n", unit[0], unit[1], unit[2]);
    else
        puts(lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : error.message);
    mt_loan_end(loan);
    lua_close(L);
    return !ok;
}
