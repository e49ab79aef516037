#include "ops/pass/recipes.h"

_Static_assert(MT_STAGE_COUNT <= UINT8_MAX, "a recipe holds a stage in a byte");

/* clang-format off */
#define NO {0}
#define TWO(forward, reverse) {MT_STAGE_##forward, MT_STAGE_##reverse, MT_OPERAND_INPUT, false}
#define NOT(forward, reverse) {MT_STAGE_##forward, MT_STAGE_##reverse, MT_OPERAND_INPUT, true}
#define EITHER(stage) TWO(stage, stage)
#define WITH(stage, operand) {MT_STAGE_##stage, MT_STAGE_end, MT_OPERAND_##operand, false}
#define ONE(stage) WITH(stage, NONE)

/* For bool, unsigned, signed and float. Each names the narrowest form of its stages. */
static const mt_recipe recipes[MT_OP_COUNT][4] = {
    [MT_OP_add] = {EITHER(or), EITHER(add_8), EITHER(add_8), TWO(add_f32, r_add_f32)},
    [MT_OP_subtract] = {NO, TWO(subtract_8, r_subtract_8), TWO(subtract_8, r_subtract_8),
                        TWO(subtract_f32, r_subtract_f32)},
    [MT_OP_multiply] = {EITHER(and), EITHER(multiply_8), EITHER(multiply_8),
                        TWO(multiply_f32, r_multiply_f32)},
    [MT_OP_divide] = {NO, NO, NO, TWO(divide_f32, r_divide_f32)},
    [MT_OP_negative] = {NO, WITH(r_subtract_8, ZERO), WITH(r_subtract_8, ZERO), ONE(negative_f32)},
    [MT_OP_square] = {NO, EITHER(multiply_8), EITHER(multiply_8), ONE(square_f32)},
    [MT_OP_reciprocal] = {NO, NO, NO, WITH(r_divide_f32, ONE)},
    [MT_OP_abs] = {NO, NO, NO, ONE(abs_f32)},
    [MT_OP_minimum] = {EITHER(and), EITHER(lowest_8), EITHER(least_8),
                       TWO(minimum_f32, r_minimum_f32)},
    [MT_OP_maximum] = {EITHER(or), EITHER(highest_8), EITHER(greatest_8),
                       TWO(maximum_f32, r_maximum_f32)},
    [MT_OP_fmin] = {EITHER(and), EITHER(lowest_8), EITHER(least_8), TWO(fmin_f32, r_fmin_f32)},
    [MT_OP_fmax] = {EITHER(or), EITHER(highest_8), EITHER(greatest_8), TWO(fmax_f32, r_fmax_f32)},
    [MT_OP_lerp] = {NO, NO, NO, WITH(lerp_f32, OTHERS)},
    [MT_OP_eq] = {NOT(xor, xor), EITHER(equal_8), EITHER(equal_8), EITHER(equal_f32)},
    [MT_OP_not_equal] = {EITHER(xor), EITHER(unequal_8), EITHER(unequal_8), EITHER(unequal_f32)},
    [MT_OP_less] = {NO, TWO(below_8, above_8), TWO(less_8, greater_8), TWO(less_f32, greater_f32)},
    [MT_OP_less_equal] = {NO, NOT(above_8, below_8), NOT(greater_8, less_8),
                          TWO(less_equal_f32, greater_equal_f32)},
    [MT_OP_greater] = {NO, TWO(above_8, below_8), TWO(greater_8, less_8),
                       TWO(greater_f32, less_f32)},
    [MT_OP_greater_equal] = {NO, NOT(below_8, above_8), NOT(less_8, greater_8),
                             TWO(greater_equal_f32, less_equal_f32)},
    [MT_OP_isnan] = {NO, NO, NO, EITHER(unequal_f32)},
    [MT_OP_logical_and] = {EITHER(and)},
    [MT_OP_logical_or] = {EITHER(or)},
    [MT_OP_logical_xor] = {EITHER(xor)},
    [MT_OP_logical_not] = {ONE(invert)},
    [MT_OP_bitwise_and] = {EITHER(and), EITHER(and), EITHER(and)},
    [MT_OP_bitwise_or] = {EITHER(or), EITHER(or), EITHER(or)},
    [MT_OP_bitwise_xor] = {EITHER(xor), EITHER(xor), EITHER(xor)},
    [MT_OP_bitwise_invert] = {ONE(invert), ONE(invert), ONE(invert)},
    [MT_OP_floor] = {NO, NO, NO, ONE(floor_f32)},
    [MT_OP_ceil] = {NO, NO, NO, ONE(ceil_f32)},
    [MT_OP_trunc] = {NO, NO, NO, ONE(trunc_f32)},
    [MT_OP_round] = {NO, NO, NO, ONE(round_f32)},
    [MT_OP_sqrt] = {NO, NO, NO, ONE(sqrt_f32)},
    [MT_OP_rsqrt] = {NO, NO, NO, ONE(rsqrt_f32)},
    [MT_OP_deg2rad] = {NO, NO, NO, ONE(deg2rad_f32)},
    [MT_OP_rad2deg] = {NO, NO, NO, ONE(rad2deg_f32)},
    [MT_OP_relu] = {NO, NO, WITH(greatest_8, ZERO), WITH(at_least_f32, ZERO)}};
/* clang-format on */

mt_recipe mt_recipe_for(mt_op op, mt_dtype dtype)
{
    int kind = 3, rank = dtype == MT_FLOAT64;
    if (dtype != MT_FLOAT32 && dtype != MT_FLOAT64) {
        if (!mt_has_stages(dtype))
            return (mt_recipe){0};
        kind = dtype == MT_BOOL ? 0 : mt_dtype_is(dtype, MT_KIND_UNSIGNED) ? 1 : 2;
        rank = mt_size_rank((int)mt_dtype_size(dtype));
    }
    mt_recipe recipe = recipes[op][kind];
    if (recipe.forward >= MT_STAGE_add_8) { /* those before have one form */
        recipe.forward = (uint8_t)(recipe.forward + rank);
        recipe.reverse = (uint8_t)(recipe.reverse + rank);
    }
    return recipe;
}

/* For float32. The result takes the first stage's port, then the second's, unless it swaps them. */
static int merged_code(int first, int second, bool *swaps)
{
    switch (first) {
    case MT_STAGE_load:
        *swaps = second == MT_STAGE_r_add_f32 || second == MT_STAGE_r_subtract_f32 ||
                 second == MT_STAGE_r_multiply_f32;
        second -= *swaps ? MT_STAGE_r_add_f32 - MT_STAGE_add_f32 : 0;
        return second == MT_STAGE_add_f32        ? MT_STAGE_sum_f32
               : second == MT_STAGE_subtract_f32 ? MT_STAGE_difference_f32
               : second == MT_STAGE_multiply_f32 ? MT_STAGE_product_f32
               : second == MT_STAGE_square_f32   ? MT_STAGE_squared_f32
                                                 : MT_STAGE_end;
    case MT_STAGE_add_f32:
        return second == MT_STAGE_add_f32        ? MT_STAGE_add_add_f32
               : second == MT_STAGE_multiply_f32 ? MT_STAGE_add_multiply_f32
                                                 : MT_STAGE_end;
    case MT_STAGE_subtract_f32:
        return second == MT_STAGE_multiply_f32 ? MT_STAGE_subtract_multiply_f32
               : second == MT_STAGE_divide_f32 ? MT_STAGE_subtract_divide_f32
                                               : MT_STAGE_end;
    case MT_STAGE_multiply_f32:
        return second == MT_STAGE_add_f32     ? MT_STAGE_multiply_add_f32
               : second == MT_STAGE_r_add_f32 ? MT_STAGE_multiply_r_add_f32
                                              : MT_STAGE_end;
    default:
        return MT_STAGE_end;
    }
}

bool mt_merge_stages(mt_stage *first, const mt_stage *second)
{
    if (first->code == MT_STAGE_widen_8_32 && second->code == MT_STAGE_from_int32_f32) {
        first->code = MT_STAGE_from_bytes;
        return true;
    }
    if (second->code < MT_STAGE_add_f32 || second->code > MT_STAGE_round_f64)
        return false;
    int rank = (second->code - MT_STAGE_add_f32) % 2;
    bool swaps = false;
    int code = merged_code(first->code < MT_STAGE_add_f32 ? first->code : first->code - rank,
                           second->code - rank, &swaps);
    if (code == MT_STAGE_end)
        return false;
    first->code = (uint16_t)(code + rank);
    first->ports[1] = first->ports[0];
    first->ports[!swaps] = second->ports[0];
    return true;
}

bool mt_reads_one_item(int code)
{
    enum {
        UNARY,
        PLAIN,
        BINARY,
        TERNARY,
        CONSTANTS
    };
    static const bool does[MT_STAGE_COUNT] = {
#define MOVE(...)
#define SINGLE(...)
#define INTEGER(...)
#define REAL(name, form, ...) \
    [MT_STAGE_##name##_f32] = (form) >= BINARY, [MT_STAGE_##name##_f64] = (form) >= BINARY,
#include "kernel/stages/rows.h"
    };
    return does[code];
}
