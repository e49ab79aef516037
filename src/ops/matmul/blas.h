/* Calling OpenBLAS or Accelerate, which blas_library.h loads on first use.
 *
 * It runs on the calling thread, inside our own tasks, so a state's thread count and interrupts
 * hold for it too. No setting that other threads would see is ever changed, since the process may
 * have other users of it: where they have given it threads, products go to the built-in kernels.
 *
 * OpenBLAS does not survive a lack of memory. So where the system limits memory, the built-in
 * kernels do all that they can, and what is left enters the library on one thread at a time. */
#ifndef MT_OPS_MATMUL_BLAS_H
#define MT_OPS_MATMUL_BLAS_H

#include "base/context.h"
#include "ops/matmul/gemm.h"

MT_HIDE_BEGIN

/* The name and version of the library that computes products, or "built-in". This loads it. */
const char *mt_blas_name(void);

/* Whether the library should compute this product, tile by tile. Only a large one loads it. */
bool mt_blas_suits(const mt_product *product);

/* Computes a tile of a product that suits, or returns false having done nothing. For tasks. */
bool mt_blas_multiply(const mt_product *product);

/* Whether memory is limited. Ask as an operation starts: the functions below go by the answer. */
bool mt_blas_check_limit(void);

/* Quicker, but may miss a new limit, so work that is long or has several threads checks again. */
bool mt_blas_recall_limit(void);

/* The rest need the library to be loaded. */

/* False in a process that was forked while another thread was inside, since the library's own
 * locks may be held for good there. It must not be entered then. */
bool mt_blas_is_usable(void);

/* Whether calls will find the memory that they need, if nothing else takes it first. */
bool mt_blas_make_room(void);

/* Every call into the library goes between these, and waits if too many threads are inside. Give
 * the second what the first returned. */
int mt_blas_enter(void);
void mt_blas_leave(int mode);

MT_HIDE_END

#endif
