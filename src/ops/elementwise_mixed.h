/* Exact comparisons between int64, uint64 and float64, none of which holds another's values. */
#ifndef MT_OPS_ELEMENTWISE_MIXED_H
#define MT_OPS_ELEMENTWISE_MIXED_H

#include "kernel/elementwise.h"

MT_HIDE_BEGIN

/* The kernel for two different ones of those dtypes. Its parameter is the address of the
 * comparison's float32 kernel, which it applies to the sign of a - b and zero. */
mt_kernel mt_mixed_comparison(mt_dtype a, mt_dtype b);

MT_HIDE_END

#endif
