/* OpenBLAS or Accelerate, loaded on first use. */
#ifndef MT_OPS_BLAS_H
#define MT_OPS_BLAS_H

#include "base/context.h"

MT_HIDE_BEGIN

/* The library's name and version, or "built-in". This loads it. */
const char *mt_blas_name(void);

MT_HIDE_END

#endif
