/* The LAPACK routines in use, for double precision. Call them only when the functions before them
 * allow it, and on matrices that are not empty and whose sizes fit an int: LAPACK prints, and may
 * end the process, when it dislikes an argument. */
#ifndef MT_OPS_LINALG_LAPACK_H
#define MT_OPS_LINALG_LAPACK_H

#include "base/context.h"
#include "ops/linalg/dense.h"

MT_HIDE_BEGIN

/* An operation starts with one of these, which load LAPACK. The first is for work that can do
 * without it, and is false wherever memory is limited. */
bool mt_lapack_is_at_hand(void);
mt_status mt_lapack_require(mt_context *context);

/* Then, once it has allocated all that it needs, it calls this. */
mt_status mt_lapack_make_room(mt_context *context);

/* getrf, with pivots counted from 0. */
void mt_lapack_lu(const mt_dense *a, int *pivots);

/* trsm. `form` has its four letters: side, triangle, transposition and diagonal. */
void mt_lapack_solve_triangle(const char *form, const mt_dense *triangle, const mt_dense *b);

/* potrf of the lower triangle; false if the matrix is not positive definite. */
bool mt_lapack_cholesky(const mt_dense *a);

/* geqrf, and orgqr or ungqr. `work` has `size` elements, at least one for each column. */
void mt_lapack_qr(const mt_dense *a, double *scales, double *work, int size);
void mt_lapack_form_q(const mt_dense *q, int count, const double *scales, double *work, int size);

/* With sizes of -1, a routine only writes the size that it needs to the start of each array. */
typedef struct mt_lapack_workspace {
    double *work, *real_work;
    int *integer_work;
    int size, real_size, integer_size;
} mt_lapack_workspace;

/* These return LAPACK's `info`, which is 0 on success. Their matrices are finite. */

/* gesdd. `job` is 'A', 'S' or 'N'. */
int mt_lapack_svd(char job, const mt_dense *a, double *values, const mt_dense *u,
                  const mt_dense *vh, const mt_lapack_workspace *space);

/* syevd or heevd of the lower triangle. */
int mt_lapack_eigh(bool with_vectors, const mt_dense *a, double *values,
                   const mt_lapack_workspace *space);

/* geev, with right eigenvectors if `vectors` has rows. For a real matrix `values` gets the real
 * parts, then the imaginary ones. */
int mt_lapack_eig(const mt_dense *a, double *values, const mt_dense *vectors,
                  const mt_lapack_workspace *space);

/* gelsd. */
int mt_lapack_least_squares(const mt_dense *a, const mt_dense *b, double *values, double cutoff,
                            int *rank, const mt_lapack_workspace *space);

MT_HIDE_END

#endif
