/* Reading arguments that are not tensors. An `index` is an absolute stack index; 0 stands for an
 * option that was not given. Tables are read raw, so no script code runs. */
#ifndef MTL_CALL_ARGUMENTS_H
#define MTL_CALL_ARGUMENTS_H

#include "binding/call/call.h"
#include "core/scalar.h"
#include "interop/share.h"

#include <string.h>

MT_HIDE_BEGIN

static inline bool mtl_is_tensor(const mtl_call *call, int index)
{
    return mtl_to_handle(call->L, call->state, index) != NULL;
}

int mtl_find_option(const mtl_call *call, const char *name, size_t length);

/* The stack index of an optional argument or option, however it was passed; 0 if absent or nil. */
static inline int mtl_option(const mtl_call *call, const char *name)
{
    return call->option_count == 0 ? 0 : mtl_find_option(call, name, strlen(name));
}

/* Pushes a table of the call's optional arguments and options, by name. */
void mtl_push_options(const mtl_call *call);

/* Whether the value is a table without [1]. */
bool mtl_is_options(lua_State *L, int index);

#define MTL_PLACEHOLDER_TYPE "moontensor.Placeholder"

/* The words that name a file's member that is no tensor, or NULL for any other value. */
static inline const mt_text *mtl_placeholder_text(lua_State *L, int index)
{
    return mtl_test_userdata(L, index, MTL_PLACEHOLDER_TYPE);
}

/* For messages: a value such as `the string "x"` or `2.5`. */
mt_text mtl_value_text(const mtl_call *call, int index);

/* Raises "name: ARGUMENT must be EXPECTED, got VALUE". */
_Noreturn MT_COLD void mtl_raise_expected(mtl_call *call, int index, const char *expected);

/* Whether the value is a whole number that fits int64, such as 2 or 2.0. Strings are not. */
bool mtl_to_integer(lua_State *L, int index, int64_t *value);

/* The value at `index`, which is a Lua number. */
static inline mt_scalar mtl_scalar_of_number(lua_State *L, int index)
{
    return mtl_is_lua_integer(L, index) ? mt_scalar_of_integer(lua_tointeger(L, index))
                                        : mt_scalar_of_double(lua_tonumber(L, index));
}

int64_t mtl_integer(mtl_call *call, int index);
double mtl_number(mtl_call *call, int index);
bool mtl_flag(mtl_call *call, int index);
const char *mtl_string(mtl_call *call, int index, size_t *length); /* `length` may be NULL */
mt_dtype mtl_dtype(mtl_call *call, int index);

/* The position of a string among `choices`, which NULL ends. */
int mtl_choice(mtl_call *call, int index, const char *const *choices);

/* Options by name, with the value to use when one is absent. */
bool mtl_flag_option(mtl_call *call, const char *name, bool fallback);
int64_t mtl_integer_option(mtl_call *call, const char *name, int64_t fallback);
double mtl_number_option(mtl_call *call, const char *name, double fallback);
mt_dtype mtl_dtype_option(mtl_call *call, mt_dtype fallback);

/* The option "base": 1 unless it says 0. */
int mtl_base_option(mtl_call *call);

/* The option "copy", which can be left open. */
mt_copy mtl_copy_option(mtl_call *call);

/* The length of a table, which must have the keys 1 to n and no other. */
int64_t mtl_sequence_length(mtl_call *call, int index);

/* A whole number, or a sequence of up to MT_MAX_AXES of them. They may be negative. */
void mtl_dims(mtl_call *call, int index, mt_dims *dims);

/* Reads the option "strides", which has an entry for each axis of `shape`. False if it is absent.
 */
bool mtl_strides_option(mtl_call *call, mt_shape shape, mt_dims *strides);

/* Turns a script's axis, from 1 or back from -1, into one from 0. */
int mtl_axis(mtl_call *call, int index, int ndim);

/* The option "axis" as one axis; `fallback` counts as a script does, so -1 is the last. */
int mtl_axis_option(mtl_call *call, int ndim, int fallback);

/* One axis or a sequence of distinct ones, as a set; all of them when `index` is 0. `order`, unless
 * NULL, receives them as given. */
mt_axes mtl_axes(mtl_call *call, int index, int ndim, mt_dims *order);

/* Turns a script's index along `axis` into one from 0, checking it against `length`. */
int64_t mtl_position(mtl_call *call, int index, int axis, int64_t length);

/* A light userdata. The error for cdata names `ffi_twin`, a function of moontensor.ffi. */
void *mtl_light_pointer(mtl_call *call, int index, const char *ffi_twin);

/* The value of a `void *` cdata. */
void *mtl_cdata_pointer(mtl_call *call, int index);

/* Reads a number or boolean, or for a 64-bit integer `dtype` a decimal string or LuaJIT's 64-bit
 * cdata. False for any other value. */
bool mtl_to_scalar(mtl_call *call, int index, mt_dtype dtype, mt_scalar *value);

MT_HIDE_END

#endif
