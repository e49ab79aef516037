/* Diagonalising a real matrix that has one line of elements beside its diagonal. */
#ifndef MT_OPS_LINALG_BAND_H
#define MT_OPS_LINALG_BAND_H

#include "ops/linalg/basis.h"

MT_HIDE_BEGIN

typedef struct mt_band {
    double *diagonal, *beside;
    int64_t order; /* at least 1; `beside` has one element fewer */
} mt_band;

/* An upper bidiagonal matrix is `left` S `right`'. The diagonal becomes S, descending. */
mt_status mt_band_singular_values(mt_solver *solver, const mt_band *band, mt_basis *left,
                                  mt_basis *right);

/* A symmetric tridiagonal one is `vectors` W `vectors`'. The diagonal becomes W, ascending. */
mt_status mt_band_eigenvalues(mt_solver *solver, const mt_band *band, mt_basis *vectors);

MT_HIDE_END

#endif
