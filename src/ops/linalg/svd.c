/* The singular value decomposition. Reflections from the left and the right in turn make the matrix
 * real and bidiagonal, and band.h diagonalises that. The vectors are its rotations, multiplied by
 * the reflections. A tall matrix is first reduced to its triangle R, which takes less work. */
#include "ops/linalg/band.h"
#include "ops/linalg/factor.h"

typedef struct reduction {
    mt_dense a;    /* the left reflections end up below its diagonal */
    mt_dense rows; /* the right ones, as columns; or only the latest, if it has one column */
    mt_dense left_scales, right_scales;
    mt_dense sums;
    mt_band band;
} reduction;

static bool is_tall(int64_t rows, int64_t columns)
{
    return rows - columns > columns / 2;
}

void mt_svd_reserve(mt_problem *problem, int64_t rows, int64_t columns, int64_t u_columns)
{
    int64_t order = mt_min(columns, MT_FACTOR_VAST);
    int64_t size = 8 * (order + 1) + (is_tall(rows, columns) ? order * order : 0);
    if (u_columns > 0)
        size += order * order + 2 * mt_basis_size(order) / problem->parts;
    problem->workspace_sizes[0] = size;
    problem->spare_size = mt_qr_spare_size(rows, mt_max(columns, u_columns), columns);
}

/* Multiplies `target` from the right by the reflection in `v`, whose first element stands for 1. */
static mt_status reflect_rows(const mt_solver *solver, const mt_dense *target, const mt_dense *v,
                              mt_complex128 scale, const mt_dense *sums)
{
    int64_t length = target->rows;
    mt_dense first = mt_dense_part(target, 0, 0, length, 1);
    mt_dense_copy(sums, &first, (mt_complex128){1, 1});
    for (int64_t column = 1; column < target->columns; column++)
        mt_dense_add_scaled(sums->data, mt_dense_get(v, column, 0), mt_dense_at(target, 0, column),
                            length, v->parts);
    MT_TRY(mt_solver_poll(solver, length * target->columns));
    /* Backwards, since the last columns are still in the cache. */
    for (int64_t column = target->columns - 1; column >= 0; column--) {
        mt_complex128 element = column > 0 ? mt_dense_get(v, column, 0) : mt_dense_real(1);
        mt_dense_add_scaled(mt_dense_at(target, 0, column),
                            mt_dense_times(mt_dense_negated(scale), mt_dense_conjugate(element)),
                            sums->data, length, v->parts);
        MT_TRY(mt_solver_poll(solver, length));
    }
    return MT_OK;
}

/* Clears row `at` beyond the element beside the diagonal. */
static mt_status reduce_row(const mt_solver *solver, const reduction *work, int64_t at)
{
    mt_dense v = mt_dense_from(&work->rows, at, mt_min(at, work->rows.columns - 1));
    mt_dense below = mt_dense_from(&work->a, at + 1, at + 1);
    for (int64_t index = 0; index < v.rows; index++)
        mt_dense_set(&v, index, 0, mt_dense_conjugate(mt_dense_get(&work->a, at, at + 1 + index)));
    mt_complex128 scale = mt_qr_make_reflection(&v);
    mt_dense_set(&work->right_scales, at, 0, scale);
    work->band.beside[at] = v.data[0];
    return mt_dense_size(scale) != 0 ? reflect_rows(solver, &below, &v, scale, &work->sums) : MT_OK;
}

static mt_status bidiagonalise(mt_solver *solver, const reduction *work)
{
    for (int64_t at = 0; at < work->a.columns; at++) {
        mt_dense rest = mt_dense_from(&work->a, at, at);
        mt_dense scale = mt_dense_part(&work->left_scales, at, 0, 1, 1);
        MT_TRY(mt_qr_factor(solver, &rest, &scale));
        work->band.diagonal[at] = rest.data[0];
        if (rest.columns > 1)
            MT_TRY(reduce_row(solver, work, at));
        MT_TRY(mt_solver_poll(solver, 16 * rest.rows));
    }
    return MT_OK;
}

/* The rows and columns of `u` beyond the rows of `a` become those of the identity. */
static mt_status factor(mt_solver *solver, const mt_dense *a, double *values, const mt_dense *u,
                        const mt_dense *v, double *room)
{
    int64_t order = a->columns;
    mt_basis left, right;
    MT_TRY(mt_basis_begin(solver, &left, v->rows, &room));
    MT_TRY(mt_basis_begin(solver, &right, v->rows, &room));
    reduction work = {.a = *a};
    work.rows = mt_dense_take(&room, order - 1, mt_max(v->rows, 1), a->parts);
    work.left_scales = mt_dense_take(&room, order, 1, a->parts);
    work.right_scales = mt_dense_take(&room, order - 1, 1, a->parts);
    work.sums = mt_dense_take(&room, a->rows, 1, a->parts);
    work.band = (mt_band){values, room, order};
    MT_TRY(bidiagonalise(solver, &work));
    MT_TRY(mt_band_singular_values(solver, &work.band, &left, &right));
    if (v->rows == 0)
        return MT_OK;
    mt_dense u_top = mt_dense_part(u, 0, 0, a->rows, a->rows), v_rest = mt_dense_from(v, 1, 0);
    MT_TRY(mt_basis_store(solver, u, &left));
    MT_TRY(mt_basis_store(solver, v, &right));
    MT_TRY(mt_qr_apply_q(solver, &u_top, a, &work.left_scales));
    return mt_qr_apply_q(solver, &v_rest, &work.rows, &work.right_scales);
}

mt_status mt_svd_factor(mt_solver *solver, const mt_dense *a, double *values, const mt_dense *u,
                        const mt_dense *v)
{
    double *room = solver->workspace.work;
    if (!is_tall(a->rows, a->columns))
        return factor(solver, a, values, u, v, room);
    mt_dense r = mt_dense_take(&room, a->columns, a->columns, a->parts);
    mt_dense scales = mt_dense_take(&room, a->columns, 1, a->parts);
    mt_tile top = mt_dense_tile(a);
    top.rows = r.rows;
    room += (solver->workspace.work - room) & 7; /* so that the strips start on a cache line */
    MT_TRY(mt_qr_factor(solver, a, &scales));
    MT_TRY(mt_solver_load(solver, &r, &top));
    mt_dense_clear_below_diagonal(&r);
    MT_TRY(factor(solver, &r, values, u, v, room));
    return v->rows > 0 ? mt_qr_apply_q(solver, u, a, &scales) : MT_OK;
}
