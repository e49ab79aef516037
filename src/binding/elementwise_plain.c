/* Small elementwise calls on dense tensors of one dtype and shape, where the call machinery would
 * cost more than the work. Anything else, and any failure, goes on to the declared function. */
#include "binding/elementwise.h"
#include "binding/pacing.h"
#include "binding/signature.h"

/* Below where threads or polling would start. */
#define MOST_ELEMENTS 4096

typedef struct plain_signature {
    mtl_signature signature; /* first, as mtl_invoke expects */
    int inputs;
    mt_dtype dtype; /* that the two below were planned for */
    mt_dtype result;
    mt_kernel kernel; /* NULL if that dtype needs casts, or is refused */
} plain_signature;

static MT_NOINLINE void plan_for(plain_signature *plain, mt_dtype dtype)
{
    const mt_dtype dtypes[MT_MAX_INPUTS] = {dtype, dtype};
    mt_op op = (mt_op)plain->signature.function->variant;
    mt_plan plan;
    plain->dtype = dtype;
    plain->kernel = NULL;
    if (mt_op_plan(&plain->signature.state->context, &plan, op, dtypes, MT_NO_DTYPE, false) !=
            MT_OK ||
        plan.parameters || plan.dtypes[0] != plan.result || plan.dtypes[1] != dtype)
        return;
    plain->result = plan.result;
    plain->kernel = plan.kernel;
}

MT_INLINE bool is_at_hand(const mtl_handle *handle)
{
    return handle->storage && !mt_storage_obstacles(handle->storage);
}

/* The number of elements of a small, contiguous, unlabelled tensor; else 0. */
MT_INLINE int64_t plain_size(const mtl_handle *handle)
{
    if (!handle || !is_at_hand(handle) || handle->ndim == 0 || handle->ndim > MTL_INLINE_AXES ||
        handle->layout)
        return 0;
    int64_t size = 1;
    for (int axis = handle->ndim - 1; axis >= 0; axis--) {
        if (handle->strides[axis] != size * mt_dtype_size((mt_dtype)handle->dtype))
            return 0;
        size *= handle->shape[axis];
    }
    return size <= MOST_ELEMENTS ? size : 0;
}

MT_INLINE bool is_like(const mtl_handle *handle, const mtl_handle *model)
{
    if (!handle || handle->dtype != model->dtype || handle->ndim != model->ndim || handle->layout ||
        !is_at_hand(handle))
        return false;
    for (int axis = 0; axis < model->ndim; axis++)
        if (handle->shape[axis] != model->shape[axis] ||
            handle->strides[axis] != model->strides[axis])
            return false;
    return true;
}

MT_INLINE bool is_same_or_apart(const mtl_handle *a, const mtl_handle *b, int64_t bytes)
{
    uintptr_t distance = (uintptr_t)a->data - (uintptr_t)b->data;
    return distance == 0 || (distance >= (uintptr_t)bytes && 0 - distance >= (uintptr_t)bytes);
}

MT_INLINE bool write_into(lua_State *L, const plain_signature *plain, const mtl_handle *a,
                          const mtl_handle *b, int64_t size)
{
    const mtl_handle *out = mtl_peek_handle(L, plain->signature.state, plain->inputs + 1);
    int64_t bytes = size * mt_dtype_size(plain->dtype);
    if (!is_like(out, a) || out->readonly || plain->result != plain->dtype ||
        !is_same_or_apart(out, a, bytes) || !is_same_or_apart(out, b, bytes))
        return false;
    plain->kernel((void *const[]){out->data, a->data, b->data}, size, NULL);
    lua_settop(L, plain->inputs + 1);
    return true;
}

/* The kernel is passed by value: a finaliser may call the same function with another dtype. */
MT_INLINE bool push_result(lua_State *L, mtl_state *state, mt_kernel kernel, mt_dtype dtype,
                           const mtl_handle *a, const mtl_handle *b, int64_t size)
{
    mtl_pace_collector(L, state);
    mtl_handle *result = mtl_handle_push(L, state, sizeof *result);
    mt_storage *storage = NULL;
    if (is_at_hand(a) && is_at_hand(b))
        storage = mt_storage_create(&state->context, size * mt_dtype_size(dtype), false);
    int32_t entry = storage ? mtl_ledger_add(&state->ledger, storage, false) : -1;
    if (entry < 0) {
        mt_storage_release(&state->context, storage);
        return false;
    }
    result->data = storage->base;
    result->storage = storage;
    result->entry = entry;
    result->dtype = (uint8_t)dtype;
    result->ndim = a->ndim;
    result->readonly = result->layout = result->padding = 0;
    int64_t stride = mt_dtype_size(dtype);
    for (int axis = a->ndim - 1; axis >= 0; axis--) {
        result->shape[axis] = a->shape[axis];
        result->strides[axis] = stride;
        stride *= a->shape[axis];
    }
    kernel((void *const[]){result->data, a->data, b->data}, size, NULL);
    return true;
}

MT_INLINE bool run_plain(lua_State *L, plain_signature *plain, int count)
{
    mtl_state *state = plain->signature.state;
    int surplus = count - plain->inputs;
    if (surplus < 0 || surplus > 1 || !state->is_open || state->tracing)
        return false;
    const mtl_handle *a = mtl_peek_handle(L, state, 1);
    int64_t size = plain_size(a);
    const mtl_handle *b = size > 0 && plain->inputs == 2 ? mtl_peek_handle(L, state, 2) : a;
    if (size == 0 || !is_like(b, a))
        return false;
    if (MT_UNLIKELY(plain->dtype != (mt_dtype)a->dtype))
        plan_for(plain, (mt_dtype)a->dtype);
    if (!plain->kernel)
        return false;
    if (surplus == 1 && plain->signature.function->flags & MTL_TRAILING_OUT)
        return write_into(L, plain, a, b, size);
    return push_result(L, state, plain->kernel, plain->result, a, b, size);
}

static int invoke(lua_State *L)
{
    int count = lua_gettop(L);
    if (run_plain(L, lua_touserdata(L, lua_upvalueindex(1)), count))
        return 1;
    lua_settop(L, count);
    return mtl_invoke(L);
}

void mtl_register_plain(const mtl_builder *builder, const mtl_function *function)
{
    plain_signature *plain = lua_newuserdata(builder->L, sizeof *plain);
    *plain = (plain_signature){.inputs = mt_ops[function->variant].inputs, .dtype = MT_NO_DTYPE};
    mtl_signature_init(&plain->signature, builder->state, function);
    lua_pushcclosure(builder->L, invoke, 1);
    mtl_place(builder, function);
}
