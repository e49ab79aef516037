/* A host's own memory, and its C code at work on tensors, for the specs of tn.fuse. */
#include <moontensor_lua.h>

#include <stdlib.h>

/* allocate(bytes) gives a pointer to a copy of the string. */
static int allocate(lua_State *L)
{
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 1, &size);
    void *memory = malloc(size + 1);
    if (!memory)
        return luaL_error(L, "no memory for the host");
    lua_pushlightuserdata(L, memcpy(memory, bytes, size));
    return 1;
}

static int release(lua_State *L)
{
    free(lua_touserdata(L, 1));
    return 0;
}

/* peek(pointer, size) and poke(pointer, bytes) go behind the library's back. */
static int peek(lua_State *L)
{
    lua_pushlstring(L, lua_touserdata(L, 1), (size_t)luaL_checkinteger(L, 2));
    return 1;
}

static int poke(lua_State *L)
{
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 2, &size);
    memcpy(lua_touserdata(L, 1), bytes, size);
    return 0;
}

static int end_loan(lua_State *L)
{
    mt_loan **loan = lua_touserdata(L, lua_upvalueindex(1));
    mt_loan_end(*loan);
    *loan = NULL;
    return 0;
}

/* lend(pointer, size) gives a tensor of bytes, and a function that ends the loan. */
static int lend(lua_State *L)
{
    const int64_t shape[] = {(int64_t)luaL_checkinteger(L, 2)};
    mt_buffer buffer = {lua_touserdata(L, 1), MT_UINT8, 1, shape, NULL, false};
    mt_loan **loan = (mt_loan **)lua_newuserdata(L, sizeof(mt_loan *));
    mt_error error;
    *loan = NULL;
    lua_pushcclosure(L, end_loan, 1);
    if (mt_lua_lend(L, loan, &buffer, &error) != MT_OK)
        return luaL_error(L, "%s", error.message);
    lua_insert(L, -2);
    return 2;
}

static size_t size_of(const mt_lua_functions *api, const mt_tensor *tensor)
{
    return (size_t)api->tensor_size(tensor) *
           (size_t)api->dtype_itemsize(api->tensor_dtype(tensor));
}

/* read(tensor) gives the bytes of a contiguous tensor, as a C function finds them. */
static int read_tensor(lua_State *L)
{
    const mt_lua_functions *api = mt_lua_api(L);
    const mt_tensor *tensor = mt_lua_check(L, 1, &(mt_lua_wanted){.contiguous = true});
    size_t size = size_of(api, tensor);
    lua_pushlstring(L, size > 0 ? api->tensor_data(tensor) : "", size);
    return 1;
}

/* clear(tensor) zeroes a contiguous tensor from C. */
static int clear_tensor(lua_State *L)
{
    const mt_lua_functions *api = mt_lua_api(L);
    const mt_lua_wanted wanted = {.contiguous = true, .writable = true};
    const mt_tensor *tensor = mt_lua_check(L, 1, &wanted);
    size_t size = size_of(api, tensor);
    if (size > 0)
        memset(api->tensor_writable_data(tensor), 0, size);
    return 0;
}

int luaopen_host_memory(lua_State *L);

int luaopen_host_memory(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"allocate", allocate}, {"release", release},  {"peek", peek},         {"poke", poke},
        {"lend", lend},         {"read", read_tensor}, {"clear", clear_tensor}};
    lua_newtable(L);
    for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
        lua_pushcfunction(L, functions[k].func);
        lua_setfield(L, -2, functions[k].name);
    }
    return 1;
}
