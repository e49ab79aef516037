/* Building the table that require "moontensor.core" returns, for the module's own Lua code:
 *
 *     module      what require "moontensor" returns
 *     methods     t:name(...)
 *     metatable   of tensors
 *     internal    functions declared MTL_INTERNAL
 */
#ifndef MTL_MODULE_H
#define MTL_MODULE_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* The stack indices of the parts while the module opens. */
typedef struct mtl_builder {
    lua_State *L;
    mtl_state *state;
    int module, methods, metatable, internal;
} mtl_builder;

/* Puts each of `count` static functions in its place. */
void mtl_register(const mtl_builder *builder, const mtl_function *functions, int count);

/* Pushes one static function, such as a method for another kind of userdata. Needs 3 slots. */
void mtl_push_function(lua_State *L, mtl_state *state, const mtl_function *function);

#define MTL_MAX_UPVALUES 3

/* Pops the C function on top of the stack into the places that `function`'s name and flags give it.
 * A method is a second closure, with a copy of the upvalues, that first checks its receiver. */
void mtl_place(const mtl_builder *builder, const mtl_function *function);

/* Pushes the core table. `settings` count only the first time in a Lua state. */
void mtl_open_core(lua_State *L, const mtl_settings *settings);

/* Each topic registers its own functions. */
void mtl_open_bytes(const mtl_builder *builder);
void mtl_open_call(const mtl_builder *builder);
void mtl_open_capsule(const mtl_builder *builder);
void mtl_open_convert(const mtl_builder *builder);
void mtl_open_copy(const mtl_builder *builder);
void mtl_open_create(const mtl_builder *builder);
void mtl_open_csv(const mtl_builder *builder);
void mtl_open_define(const mtl_builder *builder);
void mtl_open_device(const mtl_builder *builder);
void mtl_open_dlpack(const mtl_builder *builder);
void mtl_open_dtypes(const mtl_builder *builder);
void mtl_open_elementwise(const mtl_builder *builder);
void mtl_open_fft(const mtl_builder *builder);
void mtl_open_files(const mtl_builder *builder);
void mtl_open_fuse(const mtl_builder *builder);
void mtl_open_host(const mtl_builder *builder);
void mtl_open_indexing(const mtl_builder *builder);
void mtl_open_iteration(const mtl_builder *builder);
void mtl_open_layouts(const mtl_builder *builder);
void mtl_open_linalg(const mtl_builder *builder);
void mtl_open_markers(const mtl_builder *builder);
void mtl_open_matmul(const mtl_builder *builder);
void mtl_open_nn(const mtl_builder *builder);
void mtl_open_ownership(const mtl_builder *builder);
void mtl_open_placeholder(const mtl_builder *builder);
void mtl_open_pointers(const mtl_builder *builder);
void mtl_open_properties(const mtl_builder *builder);
void mtl_open_python(const mtl_builder *builder);
void mtl_open_random(const mtl_builder *builder);
void mtl_open_reduce(const mtl_builder *builder);
void mtl_open_scope(const mtl_builder *builder);
void mtl_open_selecting(const mtl_builder *builder);
void mtl_open_settings(const mtl_builder *builder);
void mtl_open_shape(const mtl_builder *builder);
void mtl_open_sort(const mtl_builder *builder);
void mtl_open_statistics(const mtl_builder *builder);
void mtl_open_terminal(const mtl_builder *builder);
void mtl_open_tickets(const mtl_builder *builder);
void mtl_open_tracer(const mtl_builder *builder);
void mtl_open_unsized(const mtl_builder *builder);

/* t[key] for any key but a string, which properties.c answers. The arguments are the tensor and
 * the key. */
int mtl_index(mtl_call *call);

MT_HIDE_END

#endif
