/* Small elementwise calls on numbers and on dense tensors of one dtype and shape, where the call
 * machinery would cost more than the work. Anything else, and any failure, goes on to the declared
 * function. */
#include "base/memory.h"
#include "binding/functions/elementwise_plain.h"
#include "binding/state/pacing.h"
#include "binding/call/plain.h"
#include "binding/call/signature.h"
#include "ops/elementwise/overflow.h"

#include <string.h>

/* Below where threads or polling would start. */
#define MOST_ELEMENTS 4096

/* Of a number, repeated to the length of the tensor beside it. */
#define MOST_REPEATED_BYTES 4096

typedef struct plain_signature {
    mtl_signature signature; /* first, as mtl_invoke expects */
    int inputs;
    int out;        /* the argument that is the output, or can be; else 0 */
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

/* One call. The kernel is copied here, since a finaliser may plan the function for another dtype.
 */
typedef struct plain_call {
    mt_kernel kernel;
    const mtl_handle *model, *other; /* the same, where there is only one tensor */
    int64_t size;
    void *operands[3]; /* the output and the inputs */
} plain_call;

MT_INLINE bool is_same_or_apart(const mtl_handle *a, const mtl_handle *b, int64_t bytes)
{
    uintptr_t distance = (uintptr_t)a->data - (uintptr_t)b->data;
    return distance == 0 || (distance >= (uintptr_t)bytes && 0 - distance >= (uintptr_t)bytes);
}

MT_INLINE bool find_output(lua_State *L, const plain_signature *plain, plain_call *call)
{
    const mtl_handle *out = mtl_peek_handle(L, plain->signature.state, plain->out);
    int64_t bytes = call->size * mt_dtype_size(plain->dtype);
    if (!is_like(out, call->model) || out->readonly || plain->result != plain->dtype ||
        !is_same_or_apart(out, call->model, bytes) || !is_same_or_apart(out, call->other, bytes))
        return false;
    call->operands[0] = out->data;
    lua_settop(L, plain->out);
    return true;
}

MT_INLINE bool push_output(lua_State *L, mtl_state *state, mt_dtype dtype, plain_call *call)
{
    mtl_pace_collector(L, state);
    mtl_handle *result = mtl_handle_push(L, state, sizeof *result);
    mt_shape shape = {call->model->ndim, call->model->shape};
    mt_view view;
    if (!state->is_open || !is_at_hand(call->model) || !is_at_hand(call->other) ||
        mt_view_create(&state->context, &view, dtype, shape) != MT_OK)
        return false;
    call->operands[0] = view.data;
    if (MT_LIKELY(mtl_handle_fill(state, result, &view)))
        return true;
    mt_view_release(&state->context, &view);
    return false;
}

/* Beside bool a number is float64, and one that does not fit has rules of its own. */
static bool repeat_number(lua_State *L, mtl_state *state, int index, const plain_call *call,
                          char *repeats)
{
    mt_dtype dtype = (mt_dtype)call->model->dtype;
    size_t filled = (size_t)mt_dtype_size(dtype);
    size_t bytes = (size_t)call->size * filled;
    if (dtype == MT_BOOL || bytes > MOST_REPEATED_BYTES ||
        !mtl_plain_store(L, state, index, dtype, repeats))
        return false;
    for (; filled < bytes; filled *= 2)
        memcpy(repeats + filled, repeats, filled);
    return true;
}

MT_INLINE bool find_inputs(lua_State *L, const plain_signature *plain, plain_call *call,
                           char *repeats)
{
    mtl_state *state = plain->signature.state;
    const mtl_handle *a = mtl_peek_handle(L, state, 1);
    const mtl_handle *b = plain->inputs == 2 ? mtl_peek_handle(L, state, 2) : a;
    call->model = a ? a : b;
    call->other = b ? b : a;
    call->size = plain_size(call->model);
    if (call->size == 0)
        return false;
    call->operands[1] = a ? a->data : repeats;
    call->operands[2] = b ? b->data : repeats;
    if (a && b)
        return is_like(b, a);
    return !mt_op_is_guarded((mt_op)plain->signature.function->variant,
                             (mt_dtype)call->model->dtype) &&
           repeat_number(L, state, a ? 2 : 1, call, repeats);
}

MT_INLINE bool run_plain(lua_State *L, plain_signature *plain, int count)
{
    mtl_state *state = plain->signature.state;
    _Alignas(MT_ALIGNMENT) char repeats[MOST_REPEATED_BYTES];
    plain_call call;
    bool has_out = plain->out > 0 && plain->out <= count;
    /* Lua passes the operand of a unary operator twice. */
    int most = plain->out == 1 ? plain->inputs : plain->inputs + 1;
    if (count < plain->inputs || count > most || !state->is_open || state->hook ||
        !find_inputs(L, plain, &call, repeats))
        return false;
    if (MT_UNLIKELY(plain->dtype != (mt_dtype)call.model->dtype))
        plan_for(plain, (mt_dtype)call.model->dtype);
    call.kernel = plain->kernel;
    if (!call.kernel ||
        !(has_out ? find_output(L, plain, &call) : push_output(L, state, plain->result, &call)))
        return false;
    call.kernel(call.operands, call.size, NULL);
    return true;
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
    plain_signature *plain = mtl_push_lasting(builder->L, builder->state, sizeof *plain);
    *plain = (plain_signature){.inputs = mt_ops[function->variant].inputs, .dtype = MT_NO_DTYPE};
    if (function->flags & MTL_TRAILING_OUT)
        plain->out = plain->inputs + 1;
    else if (function->flags & MTL_METHOD_ONLY)
        plain->out = 1;
    mtl_signature_init(&plain->signature, builder->state, function);
    lua_pushcclosure(builder->L, invoke, 1);
    mtl_place(builder, function);
}
