#include "ops/overflow.h"

#include "base/checked.h"
#include "core/broadcast.h"
#include "kernel/cast.h"
#include "ops/blockwise.h"

#include <inttypes.h>

#define CHUNK 256

/* More than any 16-bit dtype holds. */
#define TOO_LARGE (INT64_C(1) << 20)

/* Exact below TOO_LARGE, and at least that otherwise. A negative exponent gives -1, 0 or 1. */
static int64_t limited_power(int64_t base, int64_t exponent)
{
    if (base >= -1 && base <= 1)
        return exponent == 0 || (base == -1 && exponent % 2 == 0) ? 1 : base;
    int64_t power = exponent < 0 ? 0 : 1;
    for (; exponent > 0; exponent--)
        if (!mt_checked_multiply(power, base, &power) || power > TOO_LARGE || power < -TOO_LARGE)
            return TOO_LARGE;
    return power;
}

/* A uint64 arrives modulo 2^64. */
MT_INLINE bool fits(const mt_guard *guard, int64_t a, int64_t b, int64_t lowest, int64_t highest)
{
    int64_t result = 0;
    if (guard->op == MT_OP_subtract) {
        bool is_negative = guard->dtype == MT_UINT64 ? (uint64_t)a < (uint64_t)b : a < b;
        uint64_t size = is_negative ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b;
        return is_negative ? size <= 0 - (uint64_t)lowest
                           : size <= (uint64_t)highest || highest > UINT16_MAX;
    }
    if (guard->op == MT_OP_pow)
        result = limited_power(a, b);
    else if (!(guard->op == MT_OP_add ? mt_checked_add : mt_checked_multiply)(a, b, &result))
        return false;
    return result >= lowest && result <= highest;
}

static int64_t highest_of(mt_dtype dtype)
{
    return dtype == MT_UINT64 ? INT64_MAX : (int64_t)mt_dtype_highest(dtype);
}

static MT_COLD void note_overflow(const mt_guard *guard, const int64_t *a, const int64_t *b)
{
    mt_overflow *overflow = guard->overflow;
    mt_dtype wide = guard->dtype == MT_UINT64 ? MT_UINT64 : MT_INT64;
    if (atomic_exchange(&overflow->is_found, true))
        return;
    overflow->op = guard->op;
    overflow->target = guard->target;
    overflow->operands[0] = mt_scalar_load(wide, a);
    overflow->operands[1] = mt_scalar_load(wide, b);
}

static MT_NOINLINE void check_each(const mt_guard *guard, void *const *inputs,
                                   const uint8_t *chosen, int64_t count)
{
    int64_t wide[2][CHUNK], size = mt_dtype_size(guard->dtype);
    int64_t lowest = mt_dtype_lowest(guard->target), highest = highest_of(guard->target);
    for (int64_t first = 0; first < count && !atomic_load(&guard->overflow->is_found);
         first += CHUNK) {
        int64_t length = mt_min(CHUNK, count - first);
        for (int k = 0; k < 2; k++)
            mt_cast(wide[k], MT_INT64, (char *)inputs[k] + first * size, guard->dtype, length);
        for (int64_t i = 0; i < length; i++)
            if ((!chosen || chosen[first + i]) &&
                !fits(guard, wide[0][i], wide[1][i], lowest, highest)) {
                note_overflow(guard, &wide[0][i], &wide[1][i]);
                return;
            }
    }
}

/* `chosen` is a mask of the elements that count, or NULL for all. */
MT_INLINE void check_block(const mt_guard *guard, void *const *inputs, const uint8_t *chosen,
                           int64_t count)
{
    if (!guard->has_safe_range || !mt_casts()->is_within[guard->dtype](
                                      inputs[guard->varying], count, guard->low, guard->high))
        check_each(guard, inputs, chosen, count);
}

static void check_and_compute(void *const *operands, int64_t count, const void *parameters)
{
    const mt_guard *guard = parameters;
    check_block(guard, operands + 1, NULL, count);
    guard->kernel(operands, count, NULL);
}

static void check_all(void *const *inputs, int64_t count, const void *parameters)
{
    check_block(parameters, inputs, NULL, count);
}

static void check_chosen(void *const *inputs, int64_t count, const void *parameters)
{
    check_block(parameters, inputs, inputs[2], count);
}

/* The largest x for which x^exponent, or else base^x, is at most `highest`. */
static int64_t largest_in_power(int64_t given, bool given_is_base, int64_t highest)
{
    int64_t low = 0, high = highest;
    while (low < high) {
        int64_t x = high - (high - low) / 2;
        if ((given_is_base ? limited_power(given, x) : limited_power(x, given)) <= highest)
            low = x;
        else
            high = x - 1;
    }
    return low;
}

/* The range that is safe beside any value from `least` to `most`. It may leave out a few elements
 * that are safe too. */
static void find_safe_range(mt_guard *guard, int64_t least, int64_t most)
{
    int64_t lowest = mt_dtype_lowest(guard->dtype), highest = highest_of(guard->dtype);
    int64_t size = mt_max(-least, most), low = lowest, high = highest;
    bool comes_first = guard->varying == 0;
    if (guard->op == MT_OP_add) {
        low = lowest - least, high = highest - most;
    } else if (guard->op == MT_OP_subtract && comes_first) {
        low = lowest + most, high = least < 0 ? highest + least : highest;
    } else if (guard->op == MT_OP_subtract) {
        low = most - highest, high = least - lowest;
    } else if (guard->op == MT_OP_multiply) {
        high = highest / mt_max(size, 1), low = -high;
    } else {
        high = largest_in_power(comes_first ? most : size, !comes_first, highest), low = -high;
    }
    low = mt_max(low, lowest), high = mt_min(high, highest);
    guard->has_safe_range = low <= high;
    guard->low = (uint64_t)low;
    guard->high = (uint64_t)high;
}

void mt_guard_plan(mt_guard *guard, mt_plan *plan, mt_op op, mt_dtype target,
                   const mt_view *literal, int position, mt_overflow *overflow)
{
    *guard = (mt_guard){plan->kernel, op, plan->result, target, !position, .overflow = overflow};
    plan->kernel = check_and_compute;
    plan->parameters = guard;
    int64_t count = mt_view_size(literal), least = INT64_MAX, most = -INT64_MAX;
    if (target != guard->dtype || count == 0)
        return;
    for (int64_t k = 0; k < count; k++) {
        mt_scalar value =
            mt_scalar_load(literal->dtype, literal->data + k * mt_dtype_size(literal->dtype));
        if (value.kind == MT_KIND_UNSIGNED) /* 2^63 or more */
            return;
        least = mt_min(least, value.integer), most = mt_max(most, value.integer);
    }
    find_safe_range(guard, least, most);
    if (target == MT_UINT64 && guard->varying == 0)
        guard->high = UINT64_MAX;
}

mt_status mt_overflow_check(mt_context *context, const mt_overflow *overflow)
{
    if (MT_LIKELY(!atomic_load(&overflow->is_found)))
        return MT_OK;
    mt_op op = overflow->op;
    const char *sign = op == MT_OP_add        ? "+"
                       : op == MT_OP_subtract ? "-"
                       : op == MT_OP_multiply ? "*"
                                              : "^";
    return mt_fail(context, MT_INVALID,
                   "%s %s %s does not fit %s, which holds whole numbers from %" PRId64
                   " to %" PRIu64 "; convert with astype, or pass the number as a tensor to wrap "
                   "around",
                   mt_scalar_text(overflow->operands[0]).text, sign,
                   mt_scalar_text(overflow->operands[1]).text, mt_dtype_name(overflow->target),
                   mt_dtype_lowest(overflow->target), mt_dtype_highest(overflow->target));
}

mt_status mt_guarded_run(mt_context *context, const mt_plan *plan, const mt_view *out,
                         const mt_view *inputs, const mt_view *where)
{
    const mt_guard *guard = plan->parameters;
    mt_view first; /* gives the walk its shape */
    MT_TRY(mt_plan_check_shapes(context, plan, out, inputs, where));
    MT_TRY(mt_view_broadcast(context, &first, &inputs[0], mt_shape_of(out)));
    mt_blockwise check = {.kernel = where ? check_chosen : check_all,
                          .parameters = guard,
                          .inputs = where ? 3 : 2,
                          .views = {&first, &inputs[1], where},
                          .dtypes = {guard->dtype, guard->dtype, MT_BOOL}};
    MT_TRY(mt_blockwise_run(context, &check));
    MT_TRY(mt_overflow_check(context, guard->overflow));
    mt_plan unguarded = *plan;
    unguarded.kernel = guard->kernel;
    unguarded.parameters = NULL;
    return mt_plan_run(context, &unguarded, out, inputs, where);
}

mt_status mt_guarded_create(mt_context *context, const mt_plan *plan, mt_view *result,
                            const mt_view *inputs)
{
    const mt_guard *guard = plan->parameters;
    MT_TRY(mt_plan_create(context, plan, result, inputs));
    return mt_view_keep_if(context, result, mt_overflow_check(context, guard->overflow));
}
