/* Which stages do each elementwise operation, for each kind of dtype. */
#ifndef MT_OPS_PASS_RECIPES_H
#define MT_OPS_PASS_RECIPES_H

#include "core/dtype.h"
#include "kernel/elementwise.h"
#include "kernel/stages.h"

MT_HIDE_BEGIN

typedef enum mt_operand {
    MT_OPERAND_INPUT,  /* the last input, which for a unary operation is the first */
    MT_OPERAND_OTHERS, /* the second input and the third */
    MT_OPERAND_NONE,
    MT_OPERAND_ZERO,
    MT_OPERAND_ONE
} mt_operand;

typedef struct mt_recipe {
    uint8_t forward; /* with the first input in the accumulator; MT_STAGE_end if there is none */
    uint8_t reverse; /* with the second there */
    uint8_t operand;
    bool inverts; /* the stage gives the opposite */
} mt_recipe;

/* For inputs of `dtype`. There is none for `where` or `clip`. */
mt_recipe mt_recipe_for(mt_op op, mt_dtype dtype);

/* Makes `first` do the work of `second` too, if one stage can. Both have plain codes. */
bool mt_merge_stages(mt_stage *first, const mt_stage *second);

/* Whether a stage reads just one item of an operand that is uniform. */
bool mt_reads_one_item(int code);

static inline bool mt_has_stages(mt_dtype dtype)
{
    return dtype == MT_FLOAT32 || dtype == MT_FLOAT64 ||
           mt_dtype_is(dtype, MT_KIND_BOOL | MT_KIND_INTEGER);
}

/* How far the stage for integers of `size` bytes comes after that for one byte. */
static inline int mt_size_rank(int size)
{
    return size == 8 ? 3 : size / 2;
}

MT_HIDE_END

#endif
