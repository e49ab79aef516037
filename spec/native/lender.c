/* A C module that links nothing, and reaches moontensor through mt_lua_api alone. */
#include <moontensor_lua.h>

#include <stdlib.h>

static _Thread_local const mt_lua_functions *table;

#define mt_dtype_string table->dtype_string
#define mt_dtype_itemsize table->dtype_itemsize
#define mt_tensor_create table->tensor_create
#define mt_tensor_wrap table->tensor_wrap
#define mt_tensor_share table->tensor_share
#define mt_tensor_copy table->tensor_copy
#define mt_tensor_release table->tensor_release
#define mt_tensor_dtype table->tensor_dtype
#define mt_tensor_ndim table->tensor_ndim
#define mt_tensor_size table->tensor_size
#define mt_tensor_shape table->tensor_shape
#define mt_tensor_strides table->tensor_strides
#define mt_tensor_is_contiguous table->tensor_is_contiguous
#define mt_tensor_data table->tensor_data
#define mt_tensor_writable_data table->tensor_writable_data
#define mt_tensor_from_dlpack table->tensor_from_dlpack
#define mt_tensor_from_legacy_dlpack table->tensor_from_legacy_dlpack
#define mt_tensor_to_dlpack table->tensor_to_dlpack
#define mt_tensor_to_legacy_dlpack table->tensor_to_legacy_dlpack

#include "../embed/lua_checks.h"
#include "../embed/tensor_checks.h"

/* check_interface() returns how many checks failed, and how many it made. */
static int check_interface(lua_State *L)
{
    table = mt_lua_api(L);
    checks_made = checks_failed = 0;
    check_tensor_functions();
    check_lua_functions(L);
    lua_pushinteger(L, checks_failed);
    lua_pushinteger(L, checks_made);
    return 2;
}

enum {
    SECRET = 0x5EC2E7
};

typedef struct particle {
    float position[2];
    int32_t secret;
} particle;

typedef struct lending {
    mt_loan *loan;
    particle *particles;
    int64_t count;
} lending;

/* Frees the memory too, so that a sanitizer sees any later use. Returns the sum of the positions.
 */
static int take_back(lua_State *L)
{
    lending *lent = lua_touserdata(L, lua_upvalueindex(1));
    double sum = 0;
    bool is_intact = true;
    mt_loan_end(lent->loan);
    for (int64_t k = 0; k < lent->count; k++) {
        sum += (double)lent->particles[k].position[0] + lent->particles[k].position[1];
        is_intact &= lent->particles[k].secret == SECRET;
    }
    free(lent->particles);
    *lent = (lending){0};
    if (!is_intact)
        return luaL_error(L, "a byte between the elements has changed");
    lua_pushnumber(L, sum);
    return 1;
}

/* lend(count, readonly) lends the positions of an array of particles, the k-th at (k, 10 k). It
 * returns the tensor, and a function that takes it back. */
static int lend(lua_State *L)
{
    int64_t count = (int64_t)luaL_checkinteger(L, 1);
    bool readonly = lua_toboolean(L, 2);
    lending *lent = lua_newuserdata(L, sizeof *lent);
    lua_pushcclosure(L, take_back, 1);
    *lent = (lending){NULL, malloc((size_t)count * sizeof(particle)), count};
    if (!lent->particles)
        return luaL_error(L, "no memory for the particles");
    for (int64_t k = 1; k <= count; k++)
        lent->particles[k - 1] = (particle){{(float)k, (float)(10 * k)}, SECRET};
    const int64_t shape[] = {count, 2}, strides[] = {sizeof(particle), sizeof(float)};
    mt_buffer buffer = {lent->particles, MT_FLOAT32, 2, shape, strides, readonly};
    if (mt_lua_lend(L, &lent->loan, &buffer, &error) != MT_OK)
        return luaL_error(L, "%s", error.message);
    lua_insert(L, -2);
    return 2;
}

static void release_floats(void *floats)
{
    free(floats);
    (void)fputs("released\n", stdout);
}

/* wrapped() returns zeros whose release function is in this module. */
static int wrapped(lua_State *L)
{
    table = mt_lua_api(L);
    mt_buffer buffer = floats_at(calloc(6, sizeof(float)), NULL, false);
    mt_tensor *tensor = NULL;
    mt_status status = mt_tensor_wrap(&tensor, &buffer, release_floats, buffer.data, &error);
    if (status == MT_OK)
        status = mt_lua_push(L, tensor, &error);
    mt_tensor_release(tensor);
    return status == MT_OK ? 1 : luaL_error(L, "%s", error.message);
}

int luaopen_lender(lua_State *L);

int luaopen_lender(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"check_interface", check_interface}, {"lend", lend}, {"wrapped", wrapped}};
    lua_newtable(L);
    for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
        lua_pushcfunction(L, functions[k].func);
        lua_setfield(L, -2, functions[k].name);
    }
    return 1;
}
