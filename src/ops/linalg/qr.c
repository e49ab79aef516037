/* Householder's QR. A reflection is I - scale v v*, where v starts with a 1 that is not stored. */
#include "ops/linalg/factor.h"

#include <float.h>

#define WIDEST_BLOCK 64
#define LAPACK_BLOCK 32

static int64_t block_width(int64_t count)
{
    return mt_min((count + 1) / 2, WIDEST_BLOCK);
}

int64_t mt_qr_spare_size(int64_t rows, int64_t columns, int64_t count)
{
    if (count <= MT_FACTOR_NARROW)
        return 0;
    int64_t width = block_width(count);
    int64_t blocks = mt_saturating_multiply(2 * width, rows + columns + width);
    return mt_max(blocks, mt_saturating_multiply(columns, LAPACK_BLOCK));
}

static int lapack_work_size(const mt_solver *solver)
{
    return (int)mt_min(solver->problem->spare_size, INT_MAX);
}

/* A subnormal length has too few digits for the reflection to be orthogonal. */
static mt_complex128 make_tiny_reflection(const mt_dense *a)
{
    mt_dense column = mt_dense_part(a, 0, 0, a->rows, 1), head = mt_dense_part(a, 0, 0, 1, 1);
    mt_dense_shift(&column, 2 * DBL_MANT_DIG);
    mt_complex128 scale = mt_qr_make_reflection(a);
    mt_dense_shift(&head, -2 * DBL_MANT_DIG);
    return scale;
}

mt_complex128 mt_qr_make_reflection(const mt_dense *a)
{
    mt_complex128 head = mt_dense_get(a, 0, 0);
    double *tail = mt_dense_at(a, 1, 0), tail_norm = mt_dense_norm(tail, a->rows - 1, a->parts);
    if (tail_norm == 0 && head.im == 0)
        return mt_dense_real(0);
    double image = -copysign(hypot(hypot(head.re, head.im), tail_norm), head.re);
    if (fabs(image) < DBL_MIN / DBL_EPSILON)
        return make_tiny_reflection(a);
    mt_dense_divide(tail, (mt_complex128){head.re - image, head.im}, a->rows - 1, a->parts);
    mt_dense_set(a, 0, 0, mt_dense_real(image));
    return (mt_complex128){(image - head.re) / image, -head.im / image};
}

/* Applies the reflection in the first column of `v` to `target`. */
static mt_status reflect(const mt_solver *solver, const mt_dense *target, const mt_dense *v,
                         mt_complex128 scale)
{
    const double *tail = mt_dense_at(v, 1, 0);
    int64_t length = v->rows - 1;
    for (int64_t column = 0; mt_dense_size(scale) != 0 && column < target->columns; column++) {
        double *values = mt_dense_at(target, 1, column);
        mt_complex128 head = mt_dense_get(target, 0, column);
        mt_complex128 dot = mt_dense_dot(tail, values, length, v->parts);
        mt_complex128 factor = mt_dense_times(mt_dense_negated(scale),
                                              (mt_complex128){head.re + dot.re, head.im + dot.im});
        mt_dense_set(target, 0, column, (mt_complex128){head.re + factor.re, head.im + factor.im});
        mt_dense_add_scaled(values, factor, tail, length, v->parts);
        MT_TRY(mt_solver_poll(solver, 2 * v->rows));
    }
    return MT_OK;
}

/* Sets `t` so that the product of the reflections is I + V t V*, given `gram`, which is V* V. */
static void combine_reflections(const mt_dense *t, const mt_dense *gram, const mt_dense *scales)
{
    mt_dense_clear(t);
    for (int64_t column = 0; column < t->columns; column++) {
        mt_complex128 scale = mt_dense_negated(mt_dense_get(scales, column, 0));
        for (int64_t earlier = 0; earlier < column; earlier++)
            mt_dense_add_scaled(mt_dense_at(t, 0, column),
                                mt_dense_times(scale, mt_dense_get(gram, earlier, column)),
                                mt_dense_at(t, 0, earlier), earlier + 1, t->parts);
        mt_dense_set(t, column, column, scale);
    }
}

/* The conjugate transpose of `matrix`, by way of `room` if it is complex. */
static mt_tile adjoint(const mt_dense *matrix, const mt_dense *room)
{
    if (matrix->parts == 2)
        mt_dense_copy(room, matrix, (mt_complex128){1, -1});
    mt_tile tile = mt_dense_tile(matrix->parts == 2 ? room : matrix);
    return mt_tile_transposed(&tile);
}

/* Multiplies `target` by the product of the reflections in `stored`, or by its inverse. */
static mt_status reflect_by_block(const mt_solver *solver, const mt_dense *target,
                                  const mt_dense *stored, const mt_dense *scales, bool inverse)
{
    int64_t rows = stored->rows, width = stored->columns;
    int parts = stored->parts;
    double *spare = solver->spare;
    mt_dense v = mt_dense_take(&spare, rows, width, parts),
             room = mt_dense_take(&spare, rows, width, parts);
    mt_dense gram = mt_dense_take(&spare, width, width, parts),
             t = mt_dense_take(&spare, width, width, parts);
    mt_dense dots = mt_dense_take(&spare, width, target->columns, parts);
    mt_dense factors = mt_dense_take(&spare, width, target->columns, parts);
    mt_dense_copy(&v, stored, (mt_complex128){1, 1});
    mt_dense_clear_above_diagonal(&v);
    for (int64_t at = 0; at < width; at++)
        mt_dense_set(&v, at, at, mt_dense_real(1));
    mt_tile v_adjoint = adjoint(&v, &room);
    MT_TRY(mt_solver_multiply(solver, &gram, v_adjoint, mt_dense_tile(&v), false));
    combine_reflections(&t, &gram, scales);
    MT_TRY(mt_solver_multiply(solver, &dots, v_adjoint, mt_dense_tile(target), false));
    MT_TRY(mt_solver_multiply(solver, &factors, inverse ? adjoint(&t, &t) : mt_dense_tile(&t),
                              mt_dense_tile(&dots), false));
    return mt_solver_multiply(solver, target, mt_dense_tile(&v), mt_dense_tile(&factors), true);
}

/* Factors the first `width` columns, and transforms the rest. */
static mt_status advance(mt_solver *solver, const mt_dense *a, const mt_dense *scales,
                         int64_t width)
{
    mt_dense left = mt_dense_part(a, 0, 0, a->rows, width), right = mt_dense_from(a, 0, width);
    if (width == 1) {
        mt_complex128 scale = mt_qr_make_reflection(a);
        mt_dense_set(scales, 0, 0, scale);
        return reflect(solver, &right, a, mt_dense_conjugate(scale));
    }
    mt_dense left_scales = mt_dense_part(scales, 0, 0, width, 1);
    MT_TRY(mt_qr_factor(solver, &left, &left_scales));
    return reflect_by_block(solver, &right, &left, scales, true);
}

mt_status mt_qr_factor(mt_solver *solver, const mt_dense *a, const mt_dense *scales)
{
    for (int64_t done = 0, width = 0; done < scales->rows; done += width) {
        mt_dense rest = mt_dense_from(a, done, done), rest_scales = mt_dense_from(scales, done, 0);
        int64_t count = rest_scales.rows;
        if (count == mt_min(rest.rows, rest.columns) &&
            mt_factor_suits_lapack(solver, &rest, 4 * count)) {
            mt_lapack_qr(&rest, rest_scales.data, solver->spare, lapack_work_size(solver));
            return mt_solver_poll(solver, rest.rows * rest.columns * count);
        }
        width = count <= MT_FACTOR_NARROW ? 1 : block_width(count);
        MT_TRY(advance(solver, &rest, &rest_scales, width));
    }
    return MT_OK;
}

/* In the identity, a reflection changes no column before its own. */
static mt_status multiply_by_q(const mt_solver *solver, const mt_dense *q, const mt_dense *a,
                               const mt_dense *scales, bool is_identity)
{
    int64_t count = scales->rows, width = count <= MT_FACTOR_NARROW ? 1 : block_width(count);
    for (int64_t end = count; end > 0; end -= width) {
        int64_t first = mt_max(end - width, 0);
        mt_dense stored = mt_dense_part(a, first, first, a->rows, end - first);
        mt_dense target = mt_dense_from(q, first, is_identity ? first : 0);
        mt_dense own = mt_dense_from(scales, first, 0);
        MT_TRY(width == 1 ? reflect(solver, &target, &stored, mt_dense_get(&own, 0, 0))
                          : reflect_by_block(solver, &target, &stored, &own, false));
    }
    return MT_OK;
}

mt_status mt_qr_apply_q(mt_solver *solver, const mt_dense *target, const mt_dense *a,
                        const mt_dense *scales)
{
    return multiply_by_q(solver, target, a, scales, false);
}

mt_status mt_qr_form_q(mt_solver *solver, const mt_dense *q, const mt_dense *a,
                       const mt_dense *scales)
{
    int64_t count = scales->rows;
    if (mt_factor_suits_lapack(solver, q, 4 * count)) {
        mt_dense stored = mt_dense_part(a, 0, 0, a->rows, count);
        mt_dense_copy(q, &stored, (mt_complex128){1, 1});
        mt_lapack_form_q(q, (int)count, scales->data, solver->spare, lapack_work_size(solver));
        return MT_OK;
    }
    MT_TRY(mt_solver_set_identity(solver, q));
    return multiply_by_q(solver, q, a, scales, true);
}
