/* The eigenvalues of a Hermitian matrix. Reflections, each from both sides, make it real and
 * tridiagonal, and band.h diagonalises that. The vectors are its rotations, multiplied by the
 * reflections. Only the lower triangle is touched, and of the diagonal only the real parts count.
 */
#include "ops/linalg/band.h"
#include "ops/linalg/factor.h"

void mt_eigh_reserve(mt_problem *problem, bool with_vectors)
{
    int64_t order = mt_min(problem->rows, MT_FACTOR_VAST);
    problem->workspace_sizes[0] =
        3 * order + (with_vectors ? mt_basis_size(order) / problem->parts : 0);
    problem->spare_size = with_vectors ? mt_qr_spare_size(order, order, order) : 0;
}

/* w = `scale` a v. Each stored column stands for a row too. */
static mt_status multiply(const mt_solver *solver, const mt_dense *w, const mt_dense *a,
                          const mt_dense *v, mt_complex128 scale)
{
    for (int64_t at = a->columns - 1; at >= 0; at--) {
        int64_t length = a->rows - at - 1;
        const double *below = mt_dense_at(a, at + 1, at);
        double diagonal = *mt_dense_at(a, at, at);
        mt_complex128 element = mt_dense_get(v, at, 0);
        mt_complex128 dot = mt_dense_dot(below, mt_dense_at(v, at + 1, 0), length, a->parts);
        mt_complex128 sum = {dot.re + diagonal * element.re, dot.im + diagonal * element.im};
        mt_dense_set(w, at, 0, mt_dense_times(scale, sum));
        mt_dense_add_scaled(mt_dense_at(w, at + 1, 0), mt_dense_times(scale, element), below,
                            length, a->parts);
        MT_TRY(mt_solver_poll(solver, 2 * length));
    }
    return MT_OK;
}

/* Reflecting `a` from both sides subtracts v w* + w v*, for the `w` that is worked out here. */
static mt_status reflect_both_sides(const mt_solver *solver, const mt_dense *a, const mt_dense *v,
                                    mt_complex128 scale, const mt_dense *w)
{
    MT_TRY(multiply(solver, w, a, v, scale));
    mt_complex128 overlap =
        mt_dense_times(scale, mt_dense_dot(w->data, v->data, a->rows, a->parts));
    mt_dense_add_scaled(w->data, mt_dense_real(-overlap.re / 2), v->data, a->rows, a->parts);
    for (int64_t at = 0; at < a->columns; at++) {
        double *column = mt_dense_at(a, at, at);
        int64_t length = a->rows - at;
        mt_dense_add_scaled(column, mt_dense_negated(mt_dense_conjugate(mt_dense_get(w, at, 0))),
                            mt_dense_at(v, at, 0), length, a->parts);
        mt_dense_add_scaled(column, mt_dense_negated(mt_dense_conjugate(mt_dense_get(v, at, 0))),
                            mt_dense_at(w, at, 0), length, a->parts);
        MT_TRY(mt_solver_poll(solver, 2 * length));
    }
    return MT_OK;
}

/* Leaves the reflections as mt_qr_factor would in the rows after the first. */
static mt_status tridiagonalise(const mt_solver *solver, const mt_dense *a, const mt_band *band,
                                const mt_dense *scales, const mt_dense *w)
{
    for (int64_t at = 0; at < scales->rows; at++) {
        mt_dense v = mt_dense_from(a, at + 1, at), rest = mt_dense_from(a, at + 1, at + 1);
        mt_complex128 scale = mt_qr_make_reflection(&v);
        mt_dense_set(scales, at, 0, scale);
        band->beside[at] = v.data[0];
        mt_dense_set(&v, 0, 0, mt_dense_real(1));
        if (mt_dense_size(scale) != 0)
            MT_TRY(reflect_both_sides(solver, &rest, &v, scale, w));
        MT_TRY(mt_solver_poll(solver, 4 * v.rows));
    }
    for (int64_t at = 0; at < a->rows; at++)
        band->diagonal[at] = *mt_dense_at(a, at, at);
    return MT_OK;
}

mt_status mt_eigh_factor(mt_solver *solver, const mt_dense *a, double *values,
                         const mt_dense *vectors)
{
    double *room = solver->workspace.work;
    mt_basis basis;
    MT_TRY(mt_basis_begin(solver, &basis, vectors->rows, &room));
    mt_dense scales = mt_dense_take(&room, a->rows - 1, 1, a->parts);
    mt_dense w = mt_dense_take(&room, a->rows, 1, a->parts);
    mt_band band = {values, room, a->rows};
    MT_TRY(tridiagonalise(solver, a, &band, &scales, &w));
    MT_TRY(mt_band_eigenvalues(solver, &band, &basis));
    if (vectors->rows == 0)
        return MT_OK;
    mt_dense reflections = mt_dense_from(a, 1, 0), rest = mt_dense_from(vectors, 1, 0);
    MT_TRY(mt_basis_store(solver, vectors, &basis));
    return mt_qr_apply_q(solver, &rest, &reflections, &scales);
}
