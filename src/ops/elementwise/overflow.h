/* Refusing integer arithmetic with a Lua number whose result would wrap around.
 *
 * Lua cannot tell 100 from 100.0, so `bytes - bytes:mean()` is integer arithmetic whenever the mean
 * happens to be whole. Hence add, subtract, multiply and pow with a Lua value fail if an 8- or
 * 16-bit result does not fit, and so does subtract below 0 in a wider unsigned dtype. All else
 * wraps, as hashes need.
 *
 * The Lua value settles beforehand which range of elements beside it is safe. Testing a block for
 * that is cheap, and beside a lone number it happens in the loop that computes. Only a block that
 * fails the test is worked out element by element. */
#ifndef MT_OPS_ELEMENTWISE_OVERFLOW_H
#define MT_OPS_ELEMENTWISE_OVERFLOW_H

#include "core/scalar.h"
#include "kernel/guarded.h"
#include "ops/elementwise/elementwise.h"

#include <stdatomic.h>

MT_HIDE_BEGIN

/* The first result that some thread found not to fit. It starts zeroed. */
typedef struct mt_overflow {
    atomic_bool is_found;
    mt_op op;
    mt_dtype target;
    mt_scalar operands[2];
} mt_overflow;

typedef struct mt_guard {
    mt_kernel kernel; /* the operation's own */
    mt_op op;
    mt_dtype dtype, target; /* that it computes in, and that must hold its results */
    int varying;            /* the input, 0 or 1, that is beside the Lua value */
    bool has_safe_range;
    mt_guarded_form form; /* that also computes, or MT_GUARDED_LOOK if none does */
    mt_guarded_numbers numbers;
    mt_overflow *overflow;
} mt_guard;

/* Whether `op` with a Lua value is checked when its results go into `dtype`. */
static inline bool mt_op_is_guarded(mt_op op, mt_dtype dtype)
{
    if (mt_dtype_is(dtype, MT_KIND_INTEGER) && mt_dtype_size(dtype) <= 2)
        return op == MT_OP_add || op == MT_OP_subtract || op == MT_OP_multiply || op == MT_OP_pow;
    return op == MT_OP_subtract && mt_dtype_is(dtype, MT_KIND_UNSIGNED);
}

/* Makes `plan` note in `overflow` any result that does not fit `target`, for which `op` is guarded.
 * `literal` is the contiguous view of the Lua value, and `position` is 0 or 1 for its place among
 * the inputs. The plan is good for as long as `guard` is. */
void mt_guard_plan(mt_guard *guard, mt_plan *plan, mt_op op, mt_dtype target,
                   const mt_view *literal, int position, mt_overflow *overflow);

/* Fails if a guarded plan has met a result that does not fit. */
mt_status mt_overflow_check(mt_context *context, const mt_overflow *overflow);

/* As mt_plan_run and mt_plan_create, for a guarded plan. The first changes nothing unless all the
 * results that `where` selects fit. */
mt_status mt_guarded_run(mt_context *context, const mt_plan *plan, const mt_view *out,
                         const mt_view *inputs, const mt_view *where);
mt_status mt_guarded_create(mt_context *context, const mt_plan *plan, mt_view *result,
                            const mt_view *inputs);

MT_HIDE_END

#endif
