/* The dtype that a Lua number, boolean or table takes beside a tensor. */
#ifndef MTL_CALL_BESIDE_H
#define MTL_CALL_BESIDE_H

#include "binding/call/arguments.h"

#include <math.h>

MT_HIDE_BEGIN

/* What the value is for. It takes the tensor's dtype, unless that is bool or its use says not. */
typedef enum mtl_use {
    MTL_STORED,       /* or computed with element by element */
    MTL_FACTOR,       /* a sum of products soon outgrows a narrow integer, so those give int64 */
    MTL_FLOAT_ONLY,   /* only a float lends its dtype */
    MTL_INEXACT_ONLY, /* only a float or a complex one does */
    MTL_COMPARED      /* by value, so it is float64 if a number does not fit the integers */
} mtl_use;

/* For the value at `index`. MT_NO_DTYPE, given or returned, stands for no tensor to go by. */
mt_dtype mtl_dtype_beside(mtl_call *call, int index, mt_dtype beside, mtl_use use);

/* What the numbers of a literal are like, beside a dtype. */
enum {
    HAS_LOW = 1,      /* a whole number below its range, or minus infinity */
    HAS_HIGH = 2,     /* one above it */
    HAS_FRACTION = 4, /* or NaN */
    HAS_LARGE = 8,    /* one so large that neighbouring integers round to it */
    HAS_LONG = 16,    /* an integer that float64 cannot hold, or that is not a Lua number */
    HAS_MISFIT = HAS_LOW | HAS_HIGH | HAS_FRACTION
};

static inline unsigned mtl_classify(mt_scalar value, mt_dtype dtype)
{
    double number = mt_scalar_to_double(value);
    unsigned found = fabs(number) >= 0x1p53 ? HAS_LARGE : 0;
    if (mt_scalar_fits(value, dtype))
        return found;
    if (number != floor(number))
        return found | HAS_FRACTION;
    return found | (number < 0 ? HAS_LOW : HAS_HIGH);
}

/* Classifies every number of the value at `index`. Its faults are left for the conversion. */
unsigned mtl_survey(mtl_call *call, int index, mt_dtype dtype);

/* Long integers among misfits are left for the conversion to refuse, since float64 would round. */
static inline bool mtl_needs_float64(unsigned found, mt_dtype beside)
{
    return (found & HAS_MISFIT) && !((found & HAS_LONG) && mt_dtype_size(beside) == 8);
}

MT_HIDE_END

#endif
