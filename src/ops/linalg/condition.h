/* Telling a singular matrix from its LU factors.
 *
 * Rounding seldom leaves a singular matrix with a pivot of exactly 0, so the test is its reciprocal
 * condition number. That depends on the units of its rows and columns, which say nothing about
 * being singular, so they are scaled alike first. */
#ifndef MT_OPS_LINALG_CONDITION_H
#define MT_OPS_LINALG_CONDITION_H

#include "ops/linalg/factor.h"

MT_HIDE_BEGIN

typedef struct mt_lu {
    const mt_dense *factors;
    const int *pivots;
    const mt_dense *probe; /* a column of scratch space */
} mt_lu;

/* A quick look, which clears most matrices with no scaling: it sets `is_clear` if the reciprocal
 * condition is far above `rcond`. `norm` is the Frobenius norm of the matrix that was factored. */
mt_status mt_lu_screen(mt_solver *solver, const mt_lu *lu, double norm, double rcond,
                       bool *is_clear);

/* Divides the rows of `a` and then its columns by powers of two, so that the largest element of
 * each is near 1, and sets their exponents and the 1-norm of the result. If `a` holds NaN or an
 * infinity it stays as it is, with exponents of 0 and a norm of NaN. */
mt_status mt_equilibrate(mt_solver *solver, const mt_dense *a, int *row_exponents,
                         int *column_exponents, double *norm);

/* Divides each row by 2 to the power of its exponent. */
mt_status mt_scale_rows(mt_solver *solver, const mt_dense *a, const int *exponents);

/* Fails if a pivot is 0, or if the reciprocal condition is under `rcond`. `norm` is the 1-norm of
 * the matrix that was factored; with NaN only the pivots count. */
mt_status mt_lu_check(mt_solver *solver, const mt_lu *lu, double norm, double rcond);

MT_HIDE_END

#endif
