/* OpenBLAS or Accelerate, loaded on first use unless MOONTENSOR_BLAS is "none".
 *
 * It runs on the calling thread, inside our own tasks, so a state's thread count and interrupts
 * hold for it too. None of its settings is ever changed, since the process may have other users of
 * it: where they have given it threads, products go to the built-in kernels instead. */
#ifndef MT_OPS_BLAS_H
#define MT_OPS_BLAS_H

#include "base/context.h"
#include "base/library.h"
#include "ops/gemm.h"

MT_HIDE_BEGIN

/* The name and version of the library that computes products, or "built-in". This loads it. */
const char *mt_blas_name(void);

/* Whether the library should compute this product, tile by tile. Only a large one loads it. */
bool mt_blas_suits(const mt_product *product);

/* Computes a tile of a product that suits, or returns false having done nothing. For tasks. */
bool mt_blas_multiply(const mt_product *product);

void mt_lapack_load(void);

/* The routine of this name, such as "dgesdd_", or NULL. Call mt_lapack_load first. */
mt_symbol mt_lapack_routine(const char *name);

/* Every call into the library goes between these. Entering fails only in a process that was forked
 * while another thread was inside, since the library's own locks may be held for good there. */
bool mt_blas_enter(unsigned *saved_mode);
void mt_blas_leave(unsigned saved_mode);

MT_HIDE_END

#endif
