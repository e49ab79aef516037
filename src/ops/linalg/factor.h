/* The factorisations that work without LAPACK. Each splits its matrix by columns until LAPACK can
 * finish a piece within milliseconds or, without it, until plain loops are best. The rest of the
 * work is matrix products, which use every thread and can be interrupted. */
#ifndef MT_OPS_LINALG_FACTOR_H
#define MT_OPS_LINALG_FACTOR_H

#include "ops/linalg/problem.h"

#include <limits.h>

MT_HIDE_BEGIN

#define MT_FACTOR_NARROW 8       /* columns that plain loops take */
#define MT_FACTOR_VAST (1 << 28) /* an order too large to allocate, whose sizes do not overflow */

/* Whether LAPACK should do `passes` multiply-adds for each element of `matrix` in one call. */
static inline bool mt_factor_suits_lapack(const mt_solver *solver, const mt_dense *matrix,
                                          int64_t passes)
{
    int64_t work = mt_saturating_multiply(matrix->rows * matrix->columns * matrix->parts,
                                          (passes + 16) * matrix->parts);
    return solver->problem->uses_lapack && work <= (INT64_C(1) << 27) &&
           matrix->stride * matrix->columns <= INT_MAX / 2;
}

/* The problem's `spare_size`, for an `order` by `order` matrix and that many right-hand `sides`. */
int64_t mt_lu_spare_size(int64_t order, int64_t sides);

/* With partial pivoting: row k changed places with row pivots[k]. A singular matrix is no fault. */
mt_status mt_lu_factor(mt_solver *solver, const mt_dense *a, int *pivots);

/* Replaces `b` by the solution. condition.h tells whether there is one. */
mt_status mt_lu_solve(mt_solver *solver, const mt_dense *lu, const int *pivots, const mt_dense *b);

int64_t mt_cholesky_spare_size(int64_t order);

/* Factors the lower triangle, and leaves rubbish above it. */
mt_status mt_cholesky_factor(mt_solver *solver, const mt_dense *a);

/* For `count` reflections of matrices up to `rows` by `columns`. */
int64_t mt_qr_spare_size(int64_t rows, int64_t columns, int64_t count);

/* Makes the first columns of `a` triangular, one for each row of `scales`, and transforms the rest
 * alike. The reflections are left below the diagonal, as LAPACK leaves them. */
mt_status mt_qr_factor(mt_solver *solver, const mt_dense *a, const mt_dense *scales);

/* Turns the first column of `a` into a real multiple of the first unit vector, stores the
 * reflection that does so below it, and returns its scale. */
mt_complex128 mt_qr_make_reflection(const mt_dense *a);

/* Multiplies `target` by the reflections' product. */
mt_status mt_qr_apply_q(mt_solver *solver, const mt_dense *target, const mt_dense *a,
                        const mt_dense *scales);

/* Sets `q` to the first columns of the reflections' product. */
mt_status mt_qr_form_q(mt_solver *solver, const mt_dense *q, const mt_dense *a,
                       const mt_dense *scales);

/* The last two never call LAPACK. They take a matrix that is normalised and not empty, and destroy
 * it. Vectors with no rows are not computed. Each `reserve` sizes the spare and the workspace. */

/* `a` = `u` S `v`*, where `a` is not wide. `u` may have more columns than `a`. */
void mt_svd_reserve(mt_problem *problem, int64_t rows, int64_t columns, int64_t u_columns);
mt_status mt_svd_factor(mt_solver *solver, const mt_dense *a, double *values, const mt_dense *u,
                        const mt_dense *v);

/* Of the lower triangle. */
void mt_eigh_reserve(mt_problem *problem, bool with_vectors);
mt_status mt_eigh_factor(mt_solver *solver, const mt_dense *a, double *values,
                         const mt_dense *vectors);

MT_HIDE_END

#endif
