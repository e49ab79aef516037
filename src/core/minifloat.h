/* Conversions for floats narrower than float32. Narrowing rounds to nearest, ties to even. */
#ifndef MT_CORE_MINIFLOAT_H
#define MT_CORE_MINIFLOAT_H

#include "core/dtype.h"

MT_HIDE_BEGIN

/* `dtype` is float16, bfloat16 or a float8. These take one value at a time; kernel/cast.h has the
 * loops. Overflow gives infinity, or NaN in a dtype that has no infinity. */
float mt_minifloat_decode(mt_dtype dtype, uint16_t bits);
uint16_t mt_minifloat_encode(mt_dtype dtype, double value);

MT_HIDE_END

#endif
