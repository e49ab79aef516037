/* A plain Lua module whose objects offer `__dlpack`. It links to nothing of moontensor's: it
 * fills in a DLPack struct, and passes it to the Lua function `capsule`. */
#include "../mini_dlpack.h"

#include <lauxlib.h>
#include <lua.h>

#include <stdatomic.h>
#include <stdlib.h>

#define CANVAS "canvas"

/* Counted, because an export can outlive its Lua object and be deleted on any thread. */
typedef struct pixels {
    atomic_int references;
    int64_t shape[2], strides[2];
    float values[];
} pixels;

static void release_pixels(pixels *image)
{
    if (image && atomic_fetch_sub(&image->references, 1) == 1)
        free(image);
}

static void delete_export(DLManagedTensorVersioned *self)
{
    release_pixels(self->manager_ctx);
    free(self);
}

static pixels *check_canvas(lua_State *L)
{
    pixels *image = *(pixels **)luaL_checkudata(L, 1, CANVAS);
    luaL_argcheck(L, image != NULL, 1, "the canvas was collected");
    return image;
}

static DLManagedTensorVersioned *export_pixels(pixels *image)
{
    DLManagedTensorVersioned *managed = malloc(sizeof *managed);
    if (managed == NULL)
        return NULL;
    atomic_fetch_add(&image->references, 1);
    *managed = (DLManagedTensorVersioned){
        .version = {1, 0},
        .manager_ctx = image,
        .deleter = delete_export,
        .dl_tensor =
            {image->values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, image->shape, image->strides, 0},
    };
    return managed;
}

/* Returns require("moontensor").capsule(pointer, "dltensor_versioned"). */
static int canvas_dlpack(lua_State *L)
{
    pixels *image = check_canvas(L);
    lua_pushliteral(L, "dltensor_versioned");
    int name = lua_gettop(L);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "moontensor");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "capsule");

    /* From here on nothing raises unprotected: until `capsule` succeeds, the struct is ours. */
    DLManagedTensorVersioned *managed = export_pixels(image);
    if (managed == NULL)
        return luaL_error(L, "out of memory");
    lua_pushlightuserdata(L, managed);
    lua_pushvalue(L, name);
    if (lua_pcall(L, 2, 1, 0) != 0) {
        delete_export(managed);
        return lua_error(L);
    }
    return 1;
}

static int canvas_total(lua_State *L)
{
    const pixels *image = check_canvas(L);
    double total = 0;
    for (int64_t i = 0; i < image->shape[0] * image->shape[1]; i++)
        total += image->values[i];
    lua_pushnumber(L, total);
    return 1;
}

static int canvas_gc(lua_State *L)
{
    pixels **slot = luaL_checkudata(L, 1, CANVAS);
    release_pixels(*slot);
    *slot = NULL;
    return 0;
}

static int64_t check_side(lua_State *L, int index)
{
    lua_Integer side = luaL_checkinteger(L, index);
    luaL_argcheck(L, side >= 1 && side <= 16384, index, "must be from 1 to 16384");
    return side;
}

static int canvas_new(lua_State *L)
{
    int64_t height = check_side(L, 1), width = check_side(L, 2);
    pixels **slot = lua_newuserdata(L, sizeof(pixels *));
    pixels *image = *slot = calloc(1, sizeof *image + (size_t)(height * width) * sizeof(float));
    luaL_getmetatable(L, CANVAS);
    lua_setmetatable(L, -2);
    if (image == NULL)
        return luaL_error(L, "out of memory");
    atomic_init(&image->references, 1);
    image->shape[0] = height;
    image->shape[1] = image->strides[0] = width;
    image->strides[1] = 1;
    return 1;
}

static void set_function(lua_State *L, const char *name, lua_CFunction function)
{
    lua_pushcfunction(L, function);
    lua_setfield(L, -2, name);
}

int luaopen_canvas(lua_State *L)
{
    luaL_newmetatable(L, CANVAS);
    set_function(L, "__dlpack", canvas_dlpack);
    set_function(L, "__gc", canvas_gc);
    lua_newtable(L);
    set_function(L, "new", canvas_new);
    set_function(L, "total", canvas_total);
    return 1;
}
