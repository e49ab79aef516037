/* Putting declared functions where Lua finds them, as the module opens. */
#ifndef MTL_CALL_BUILDER_H
#define MTL_CALL_BUILDER_H

#include "binding/call/invoke.h"

MT_HIDE_BEGIN

/* The stack indices of the parts while the module opens. */
typedef struct mtl_builder {
    lua_State *L;
    mtl_state *state;
    int module, methods, metatable, internal;
} mtl_builder;

/* Puts each of `count` static functions in its place. */
void mtl_register(const mtl_builder *builder, const mtl_function *functions, int count);

void mtl_register_with(const mtl_builder *builder, const mtl_function *function,
                       mtl_short_cut short_cut);

#define MTL_MAX_UPVALUES 3

/* Pops the C function on top of the stack into the places that `function`'s name and flags give it.
 * A method is a second closure, with a copy of the upvalues, that first checks its receiver. */
void mtl_place(const mtl_builder *builder, const mtl_function *function);

/* Begins the function that registers a file's own. module.c lists these topics. */
#define MTL_TOPIC(name)                               \
    MT_HIDE_BEGIN                                     \
    void mtl_open_##name(const mtl_builder *builder); \
    MT_HIDE_END                                       \
    void mtl_open_##name(const mtl_builder *builder)

/* Replaces a method on top of the stack by its function, which takes any first argument. */
void mtl_unwrap_method(lua_State *L);

MT_HIDE_END

#endif
