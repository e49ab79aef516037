/* A host that checks every function of the C interface. It compiles as C and as C++. */
#include "lua_checks.h"
#include "tensor_checks.h"

#ifdef __cplusplus
extern "C" {
#endif
#include <lualib.h>
#ifdef __cplusplus
}
#endif

static lua_State *new_state(void)
{
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    CHECK(luaL_dostring(L, "package.path, package.cpath = '', ''") == 0);
    return L;
}

static void check_before_opening(void)
{
    float data[6] = {0};
    mt_buffer buffer = floats_at(data, NULL, false);
    const mt_tensor *tensor = NULL;
    mt_loan *loan = NULL;
    lua_State *L = luaL_newstate();
    CHECK(mt_lua_api(L) == NULL && !mt_lua_is_tensor(L, 1));
    FAILS(mt_lua_push(L, NULL, &error), MT_UNAVAILABLE, "not open");
    FAILS(mt_lua_create(L, &tensor, MT_INT8, 0, NULL, &error), MT_UNAVAILABLE, "not open");
    FAILS(mt_lua_to(L, 1, &tensor, NULL, &error), MT_UNAVAILABLE, "not open");
    FAILS(mt_lua_lend(L, &loan, &buffer, &error), MT_UNAVAILABLE, "not open");
    REFUSES(mt_lua_open(L, NULL, &error), "libraries open");
    CHECK(lua_gettop(L) == 0);
    lua_close(L);
}

static void check_options(void)
{
    mt_allocator incomplete = {NULL, NULL, NULL};
    mt_lua_options options[2];
    memset(options, 0, sizeof options);
    lua_State *L = new_state();
    FAILS(mt_lua_open_sized(L, options, sizeof options, &error), MT_UNAVAILABLE, "older");
    options->threads = -1;
    REFUSES(mt_lua_open(L, options, &error), "negative");
    options->threads = 1;
    options->allocator = &incomplete;
    REFUSES(mt_lua_open(L, options, &error), "allocator");
    options->allocator = NULL;
    options->sandboxed = true;
    SUCCEEDS(mt_lua_open(L, options, &error));
    REFUSES(mt_lua_open(L, options, &error), "already");
    SUCCEEDS(mt_lua_open(L, NULL, &error));
    CHECK(lua_gettop(L) == 2 && lua_rawequal(L, 1, 2) && holds(L, "x == tn and not x.configure"));
    lua_close(L);
}

/* A host built with an earlier header gives a shorter struct, and nothing past it may be read. */
static void check_shorter_options(void)
{
    mt_lua_options options;
    memset(&options, 0, sizeof options);
    options.sandboxed = true;
    lua_State *L = new_state();
    SUCCEEDS(mt_lua_open_sized(L, &options, offsetof(mt_lua_options, sandboxed), &error));
    CHECK(holds(L, "x.configure ~= nil"));
    lua_close(L);
}

static void check_preloading(void)
{
    lua_State *L = new_state();
    CHECK(luaL_dostring(L, "return package.preload") == 0);
    lua_pushcfunction(L, luaopen_moontensor);
    lua_setfield(L, -2, "moontensor");
    CHECK(holds(L, "tostring(tn.ones(1)):find('float64') ~= nil"));
    /* These load SLEEF and then BLAS, which a static program does by other means than a dynamic
     * one: the first library brings a second C library with it. */
    CHECK(holds(L, "tn.zeros(64):tan():sum() == 0"));
    CHECK(holds(L, "tn.ones{200, 200}:matmul(tn.ones{200, 200}):sum() == 200 ^ 3"));
    lua_close(L);
}

static void check_outliving_the_state(void)
{
    float data[6] = {0};
    mt_buffer buffer = floats_at(data, NULL, false);
    mt_loan *loan = NULL;
    const mt_tensor *seen = NULL;
    mt_tensor *kept = NULL;
    lua_State *L = new_state();
    SUCCEEDS(mt_lua_open(L, NULL, &error));
    SUCCEEDS(mt_lua_lend(L, &loan, &buffer, &error));
    apply(L, "x + 4");
    SUCCEEDS(mt_lua_to(L, -1, &seen, NULL, &error));
    SUCCEEDS(mt_tensor_share(&kept, seen, &error));
    lua_close(L);
    mt_loan_end(loan);
    CHECK(((const float *)mt_tensor_data(kept))[5] == 4);
    mt_tensor_release(kept);
}

typedef struct ration {
    lua_Alloc allocate;
    void *user;
    long left;
} ration;

static void *allocate_rationed(void *user, void *memory, size_t old_size, size_t size)
{
    ration *heap = (ration *)user;
    bool grows = size > (memory ? old_size : 0);
    return grows && heap->left-- <= 0 ? NULL : heap->allocate(heap->user, memory, old_size, size);
}

/* Outside any protected call, a Lua error would end this program. */
static mt_status open_and_lend_within(long allocations)
{
    float data[6] = {0};
    mt_buffer buffer = floats_at(data, NULL, false);
    mt_loan *loan = NULL;
    lua_State *L = new_state();
    /* An old LuaJIT's compiler crashes when it is refused memory: see docs/guarantees.md. */
    CHECK(luaL_dostring(L, "if jit then jit.off() end") == 0);
    (void)mt_lua_api(L);
    ration heap = {NULL, NULL, allocations};
    heap.allocate = lua_getallocf(L, &heap.user);
    lua_setallocf(L, allocate_rationed, &heap);
    mt_status status = mt_lua_open(L, NULL, &error);
    if (status == MT_OK) {
        heap.left = 0;
        FAILS(mt_lua_lend(L, &loan, &buffer, &error), MT_NO_MEMORY, "not enough memory");
    }
    CHECK(status == MT_OK || status == MT_NO_MEMORY);
    CHECK(lua_gettop(L) == (status == MT_OK ? 1 : 0));
    lua_setallocf(L, heap.allocate, heap.user);
    lua_close(L);
    return status;
}

int main(void)
{
    CHECK(strcmp(mt_version(), MT_VERSION) == 0);
    check_tensor_functions();
    check_before_opening();
    check_options();
    check_shorter_options();
    check_preloading();
    check_outliving_the_state();
    for (long allowed = 20; open_and_lend_within(allowed) == MT_NO_MEMORY;)
        allowed += allowed / 8;

    lua_State *L = new_state();
    SUCCEEDS(mt_lua_open(L, NULL, &error));
    CHECK(strcmp(mt_lua_api(L)->version_string(), MT_VERSION) == 0);
    check_lua_functions(L);
    lua_close(L);
    printf("%d of %d checks failed\n", checks_failed, checks_made);
    return checks_failed > 0;
}
