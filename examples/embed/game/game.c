/* Usage: game SCRIPT
 * A game loop that lends two fields of its particles to a sandboxed script in each frame, and
 * checks the script against the same steps in C. The script returns update(position, velocity, dt).
 */
#include <moontensor_lua.h>

#include <lualib.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    PARTICLES = 1000,
    FRAMES = 240
};

#define STEP (1.0f / 64)
#define GRAVITY 8.0f

typedef struct particle {
    float position[2], velocity[2];
    const char *sprite; /* which no script may see */
} particle;

static particle scripted[PARTICLES], expected[PARTICLES];
static clock_t deadline;

static int is_late(void *unused)
{
    (void)unused;
    return clock() > deadline;
}

/* moontensor polls during its own operations. A script's loops need a hook. */
static void stop_if_late(lua_State *L, lua_Debug *unused)
{
    if (is_late(unused))
        luaL_error(L, "the script took too long");
}

static bool call(lua_State *L, int arguments, int results)
{
    deadline = clock() + CLOCKS_PER_SEC;
    if (lua_pcall(L, arguments, results, 0) == 0)
        return true;
    (void)fprintf(stderr, "%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "the script failed");
    lua_pop(L, 1);
    return false;
}

static bool lend_field(lua_State *L, mt_loan **loan, float *first)
{
    static const int64_t shape[] = {PARTICLES, 2}, strides[] = {sizeof(particle), sizeof(float)};
    mt_error error;
    if (mt_lua_lend(L, loan, &(mt_buffer){first, MT_FLOAT32, 2, shape, strides, false}, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return false;
    }
    return true;
}

/* With the script's function on top of the stack. */
static bool run_frame(lua_State *L)
{
    mt_loan *positions = NULL, *velocities = NULL;
    int top = lua_gettop(L);
    lua_pushvalue(L, top);
    bool ok = lend_field(L, &positions, scripted->position) &&
              lend_field(L, &velocities, scripted->velocity);
    lua_pushnumber(L, STEP);
    ok = ok && call(L, 3, 0);
    mt_loan_end(positions);
    mt_loan_end(velocities);
    lua_settop(L, top);
    return ok;
}

static void step_in_c(particle *one)
{
    one->velocity[1] -= GRAVITY * STEP;
    one->position[0] += one->velocity[0] * STEP;
    one->position[1] += one->velocity[1] * STEP;
    if (one->position[1] < 0)
        one->velocity[1] = -one->velocity[1];
    one->position[1] = fabsf(one->position[1]);
}

/* The script gets three globals, so it has no io, os, debug or require either. */
static bool load_script(lua_State *L, const char *path)
{
    mt_lua_options options = {
        .memory_limit = 16 << 20, .threads = 1, .sandboxed = true, .interrupt = is_late};
    mt_error error;
    luaL_openlibs(L);
    /* LuaJIT's compiled loops would never call the hook. */
    (void)luaL_dostring(L, "if jit then jit.off() end");
    lua_sethook(L, stop_if_late, LUA_MASKCOUNT, 10000);
    deadline = clock() + CLOCKS_PER_SEC;
    /* PUC Lua 5.1's loadfile ignores its mode and its globals. */
    (void)luaL_loadstring(
        L, "local tn, path = ...\n"
           "local globals = {tn = tn, math = math, ipairs = ipairs}\n"
           "assert(assert(io.open(path)):read('*a'):find('\\27') == nil, 'not text')\n"
           "local script = assert(loadfile(path, 't', globals))\n"
           "return (setfenv and setfenv(script, globals) or script)()");
    if (mt_lua_open(L, &options, &error) != MT_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return false;
    }
    lua_pushstring(L, path);
    return call(L, 2, 1);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        (void)fputs("usage: game SCRIPT\n", stderr);
        return 2;
    }
    for (int k = 0; k < PARTICLES; k++)
        scripted[k] = expected[k] =
            (particle){{0, (float)(1 + k % 7)}, {(float)(k % 5 - 2), (float)(k % 3)}, "spark"};

    lua_State *L = luaL_newstate();
    bool ok = load_script(L, arguments[1]);
    for (int frame = 0; ok && frame < FRAMES; frame++) {
        ok = run_frame(L);
        for (int k = 0; k < PARTICLES; k++)
            step_in_c(&expected[k]);
    }
    lua_close(L);
    if (!ok)
        return 1;

    /* Every value is a small multiple of a power of two, so no step rounds. */
    int agreeing = 0;
    for (int k = 0; k < PARTICLES; k++)
        agreeing += scripted[k].position[0] == expected[k].position[0] &&
                    scripted[k].position[1] == expected[k].position[1] &&
                    scripted[k].sprite == expected[k].sprite;
    printf("After %d frames, %d of %d particles are where C puts them\n", FRAMES, agreeing,
           PARTICLES);
    return agreeing != PARTICLES;
}
