/* Linear algebra on batches of matrices, which lie along the last two axes.
 *
 * The arithmetic is always in double precision, as NumPy's is. Results have the operands' dtype, or
 * float64 for integers. Each function creates its results in order, and all of them or none. */
#ifndef MT_OPS_LINALG_H
#define MT_OPS_LINALG_H

#include "core/view.h"

MT_HIDE_BEGIN

/* A `b` with one axis is a vector, and NULL asks for the inverse. It fails if the reciprocal
 * condition of `a` is under `rcond`: see linalg/condition.h. */
mt_status mt_op_solve(mt_context *context, mt_view *x, const mt_view *a, const mt_view *b,
                      double rcond);

/* The determinant, or else its sign and the logarithm of its magnitude. */
mt_status mt_op_determinant(mt_context *context, mt_view *results, const mt_view *a, bool as_log);

/* Reads only the triangle that it gives. */
mt_status mt_op_cholesky(mt_context *context, mt_view *result, const mt_view *a, bool upper);

typedef enum mt_factors {
    MT_FACTORS_REDUCED,
    MT_FACTORS_COMPLETE,
    MT_FACTORS_NONE /* only R, or only the singular values */
} mt_factors;

/* Q and R. */
mt_status mt_op_qr(mt_context *context, mt_view *results, const mt_view *a, mt_factors factors);

/* The shortest best solution, its sums of squared residuals, the rank and the singular values.
 * Those up to `cutoff` times the largest count as 0; a negative `cutoff` asks for the default. */
mt_status mt_op_least_squares(mt_context *context, mt_view *results, const mt_view *a,
                              const mt_view *b, double cutoff);

/* U, the singular values, and V's conjugate transpose. */
mt_status mt_op_svd(mt_context *context, mt_view *results, const mt_view *a, mt_factors factors);

/* The eigenvalues, then the eigenvectors if asked for. The first fails with MT_UNAVAILABLE without
 * LAPACK. */
mt_status mt_op_eig(mt_context *context, mt_view *results, const mt_view *a, bool with_vectors);
mt_status mt_op_eigh(mt_context *context, mt_view *results, const mt_view *a, bool with_vectors,
                     bool upper);

MT_HIDE_END

#endif
