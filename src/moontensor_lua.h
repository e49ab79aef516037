/* moontensor for programs that host Lua, and for Lua modules written in C or C++.
 *
 * A host links libmoontensor and calls mt_lua_open. A module links nothing: Lua loads libraries
 * locally, so the inline functions here find moontensor through the registry, and mt_lua_api has
 * moontensor.h's functions too. Either way the module must be open in the state first.
 *
 * Only mt_lua_check and luaopen_moontensor raise Lua errors. The others report as moontensor.h's
 * functions do and then leave the stack as it was, so they are safe outside a protected call. Call
 * them on the thread that is running the state, with four stack slots free. */
#ifndef MOONTENSOR_LUA_H
#define MOONTENSOR_LUA_H

#include "moontensor.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>

/* The guard rails of one Lua state. Zero the struct first: zero is each field's default, and later
 * versions add fields at the end. */
typedef struct mt_lua_options {
    /* Where tensor memory comes from. The struct is copied. */
    const mt_allocator *allocator;
    /* The most bytes of tensors and scratch space. A script can lower it, but not raise it. */
    int64_t memory_limit;
    /* The most threads that work on one operation. With 1, no thread is ever started. */
    int threads;
    /* No files, raw pointers, FFI, Python, devices, tickets or settings; new memory is zeroed. */
    bool sandboxed;
    /* Polled every few milliseconds during long operations, on the state's thread. Non-zero makes
     * the operation raise. It must not use the state or end a loan. */
    int (*interrupt)(void *user);
    void *interrupt_user;
} mt_lua_options;

/* Opens the module with the default options and returns it, for package.preload or luaL_requiref.
 * The library holds the Lua parts, so no file is read. */
int luaopen_moontensor(lua_State *L);

mt_status mt_lua_open_sized(lua_State *L, const mt_lua_options *options, size_t options_size,
                            mt_error *error);

/* Pushes the module, and enters it in package.loaded. `options` may be NULL. Giving options fails
 * if the module is open in this state already, since they could not take effect. Lua's base, math,
 * string and table libraries must be open. After MT_NO_MEMORY, close the state. */
static inline mt_status mt_lua_open(lua_State *L, const mt_lua_options *options, mt_error *error)
{
    return mt_lua_open_sized(L, options, sizeof *options, error);
}

/* Memory lent to a script. */
typedef struct mt_loan mt_loan;

/* What a host asks of a script's tensor. Its layout never changes. */
typedef struct mt_lua_wanted {
    const char *dtype;    /* such as "float32"; NULL for any */
    int ndim;             /* the number of axes, if `shape` is not NULL */
    const int64_t *shape; /* with -1 for any length; NULL for any shape */
    bool contiguous, writable;
    bool any_device; /* else it must be on the host */
} mt_lua_wanted;

#define MT_LUA_API_KEY "moontensor.api"
#define MT_LUA_API_VERSION 2

/* Later versions only add to the end, and raise `version`. */
typedef struct mt_lua_functions {
    int version;

    mt_status (*push)(lua_State *, const mt_tensor *, mt_error *);
    mt_status (*create)(lua_State *, const mt_tensor **, mt_dtype, int, const int64_t *,
                        mt_error *);
    mt_status (*to)(lua_State *, int, const mt_tensor **, const mt_lua_wanted *, mt_error *);
    bool (*is_tensor)(lua_State *, int);
    mt_status (*lend)(lua_State *, mt_loan **, const mt_buffer *, mt_error *);

    /* moontensor.h's functions, by their names without "mt_". */
    const char *(*dtype_string)(mt_dtype);
    size_t (*dtype_itemsize)(mt_dtype);
    mt_status (*tensor_create)(mt_tensor **, mt_dtype, int, const int64_t *, mt_error *);
    mt_status (*tensor_wrap)(mt_tensor **, const mt_buffer *, void (*)(void *), void *, mt_error *);
    mt_status (*tensor_share)(mt_tensor **, const mt_tensor *, mt_error *);
    mt_status (*tensor_copy)(mt_tensor **, const mt_tensor *, mt_dtype, mt_error *);
    void (*tensor_release)(mt_tensor *);
    mt_dtype (*tensor_dtype)(const mt_tensor *);
    int (*tensor_ndim)(const mt_tensor *);
    int64_t (*tensor_size)(const mt_tensor *);
    const int64_t *(*tensor_shape)(const mt_tensor *);
    const int64_t *(*tensor_strides)(const mt_tensor *);
    bool (*tensor_is_contiguous)(const mt_tensor *);
    const void *(*tensor_data)(const mt_tensor *);
    void *(*tensor_writable_data)(const mt_tensor *);
    mt_status (*tensor_from_dlpack)(mt_tensor **, struct DLManagedTensorVersioned *, mt_error *);
    mt_status (*tensor_from_legacy_dlpack)(mt_tensor **, struct DLManagedTensor *, mt_error *);
    mt_status (*tensor_to_dlpack)(struct DLManagedTensorVersioned **, const mt_tensor *,
                                  mt_error *);
    mt_status (*tensor_to_legacy_dlpack)(struct DLManagedTensor **, const mt_tensor *, mt_error *);
    const char *(*version_string)(void); /* mt_version */

    mt_status (*read)(lua_State *, int, const mt_tensor **, const mt_lua_wanted *, mt_error *);
    mt_status (*push_unsized)(lua_State *, mt_dtype, int, const int64_t *, mt_error *);
    mt_status (*get_options)(lua_State *, mt_lua_options *, size_t, mt_error *);
    mt_status (*pace)(lua_State *, int64_t, mt_error *);
} mt_lua_functions;

/* The table, which lasts as long as the process; NULL if the module is not open in this state, or
 * is older than this header. */
static inline const mt_lua_functions *mt_lua_api(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, MT_LUA_API_KEY);
    const mt_lua_functions *const *slot = (const mt_lua_functions *const *)lua_touserdata(L, -1);
    lua_pop(L, 1);
    return slot && (*slot)->version >= MT_LUA_API_VERSION ? *slot : NULL;
}

/* What the functions below return when mt_lua_api gives NULL. */
static inline mt_status mt_lua_not_open(mt_error *error)
{
    static const char message[] = "moontensor is not open in this Lua state, or is too old";
    if (error)
        memcpy(error->message, message, sizeof message);
    return MT_UNAVAILABLE;
}

/* Pushes a tensor on the same memory. The caller still owns `tensor`. */
static inline mt_status mt_lua_push(lua_State *L, const mt_tensor *tensor, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->push(L, tensor, error) : mt_lua_not_open(error);
}

/* Pushes a contiguous tensor of zeros, charged to the state. Lua owns `*result`, which is valid
 * while the value stays on the stack and no script has been given it. */
static inline mt_status mt_lua_create(lua_State *L, const mt_tensor **result, mt_dtype dtype,
                                      int ndim, const int64_t *shape, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->create(L, result, dtype, ndim, shape, error) : mt_lua_not_open(error);
}

/* Pushes a tensor with no elements, as tn.unsized does. `shape` has -1 for each unknown length. */
static inline mt_status mt_lua_push_unsized(lua_State *L, mt_dtype dtype, int ndim,
                                            const int64_t *shape, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->push_unsized(L, dtype, ndim, shape, error) : mt_lua_not_open(error);
}

/* Whether the value is a tensor, usable or not. */
static inline bool mt_lua_is_tensor(lua_State *L, int index)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api && api->is_tensor(L, index);
}

/* Reads the tensor at a stack index, if it is as `wanted` (NULL for any on the host). It puts a new
 * handle in that slot, so that the script cannot free the memory by its own. Lua owns `*result`,
 * which lasts as mt_lua_create's does; mt_tensor_share gives one to keep. An exclusive tensor is
 * refused, since the handle would be an alias. */
static inline mt_status mt_lua_to(lua_State *L, int index, const mt_tensor **result,
                                  const mt_lua_wanted *wanted, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->to(L, index, result, wanted, error) : mt_lua_not_open(error);
}

/* mt_lua_to for a caller that only reads, so `wanted` must ask for neither writing nor any device.
 * A tensor that is exclusive, or is not contiguous as wanted, is copied at the state's charge. */
static inline mt_status mt_lua_read(lua_State *L, int index, const mt_tensor **result,
                                    const mt_lua_wanted *wanted, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->read(L, index, result, wanted, error) : mt_lua_not_open(error);
}

/* mt_lua_to for a C function's argument: it raises "bad argument" on failure. */
static inline const mt_tensor *mt_lua_check(lua_State *L, int argument, const mt_lua_wanted *wanted)
{
    const mt_tensor *tensor = NULL;
    mt_error error;
    if (mt_lua_to(L, argument, &tensor, wanted, &error) != MT_OK)
        luaL_argerror(L, argument, error.message);
    return tensor;
}

/* The state's options as they are now, for a module whose own work should keep to them. `threads`
 * is at least 1, `memory_limit` is 0 if there is none, and `allocator` is always NULL. The
 * interrupt may be NULL, and serves only until the caller returns to Lua. */
static inline mt_status mt_lua_get_options(lua_State *L, mt_lua_options *result, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->get_options(L, result, sizeof *result, error) : mt_lua_not_open(error);
}

/* Says that a Lua value is about to hold `bytes` that the collector cannot see. They set its pace
 * as a tensor's do, so this may run finalisers. mt_lua_push counts its tensor by itself; call
 * this with 0 before making a large one, so that the memory of dropped ones can be used again. */
static inline mt_status mt_lua_pace(lua_State *L, int64_t bytes, mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->pace(L, bytes, error) : mt_lua_not_open(error);
}

/* Pushes a view of the host's memory, which the host keeps owning. The script cannot reach the
 * bytes between its elements, and whatever it exports is a copy. The caller owns `*loan`. */
static inline mt_status mt_lua_lend(lua_State *L, mt_loan **loan, const mt_buffer *buffer,
                                    mt_error *error)
{
    const mt_lua_functions *api = mt_lua_api(L);
    return api ? api->lend(L, loan, buffer, error) : mt_lua_not_open(error);
}

/* The start of a loan, which lets mt_loan_end work without a state. */
typedef void (*mt_loan_ender)(mt_loan *loan);

/* Takes the memory back and frees `loan`, which may be NULL. From then on every view that the
 * script kept raises on use. Call it when no moontensor function is working on the memory: between
 * calls into Lua, from a C function that the script called, or after lua_close. */
static inline void mt_loan_end(mt_loan *loan)
{
    if (loan)
        (*(const mt_loan_ender *)(const void *)loan)(loan);
}

#ifdef __cplusplus
}
#endif

#endif
