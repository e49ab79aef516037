/* The steps that every algorithm of problem.h shares. */
#include "ops/linalg/problem.h"
#include "ops/matmul/tasks.h"

#include <string.h>

#define MOVED_AT_ONCE (1 << 18)

/* In a batch of tiny matrices, choosing a general way to copy would take most of the time. */
MT_INLINE void move_few_doubles(const mt_dense *matrix, const mt_tile *tile, bool is_load)
{
    for (int64_t column = 0; column < tile->columns; column++)
        for (int64_t row = 0; row < tile->rows; row++) {
            double *own = &matrix->data[column * matrix->stride + row];
            double *other =
                (double *)(tile->data + row * tile->row_stride + column * tile->column_stride);
            *(is_load ? own : other) = *(is_load ? other : own);
        }
}

/* Moves whole columns of a dense buffer, or else a piece of one column, at a time. */
MT_INLINE mt_status move(const mt_solver *solver, const mt_dense *matrix, const mt_tile *tile,
                         bool is_load)
{
    if (tile->rows == 0)
        return MT_OK;
    if (tile->dtype == MT_FLOAT64 && matrix->parts == 1 && tile->rows * tile->columns <= 36) {
        move_few_doubles(matrix, tile, is_load);
        return MT_OK;
    }
    mt_tile columns = mt_tile_transposed(tile);
    mt_dtype dtype = mt_dense_tile(matrix).dtype;
    int64_t width = matrix->stride == tile->rows ? mt_max(MOVED_AT_ONCE / tile->rows, 1) : 1;
    for (int64_t column = 0; column < tile->columns; column += width)
        for (int64_t row = 0; row < tile->rows; row += MOVED_AT_ONCE) {
            mt_tile part = mt_tile_part(&columns, column, row, width, MOVED_AT_ONCE);
            if (is_load)
                mt_pack(mt_dense_at(matrix, row, column), dtype, &part);
            else
                mt_unpack(&part, mt_dense_at(matrix, row, column), dtype);
            MT_TRY(mt_solver_poll(solver, part.rows * part.columns));
        }
    return MT_OK;
}

mt_status mt_solver_load(const mt_solver *solver, const mt_dense *to, const mt_tile *from)
{
    return move(solver, to, from, true);
}

mt_status mt_solver_store(const mt_solver *solver, const mt_tile *to, const mt_dense *from)
{
    return move(solver, from, to, false);
}

mt_status mt_solver_normalise(mt_solver *solver, const mt_dense *matrix, int *exponent)
{
    double largest = 0;
    for (int64_t column = 0; matrix->rows > 0 && column < matrix->columns; column++) {
        double here = mt_dense_largest(mt_dense_at(matrix, 0, column), matrix->rows, matrix->parts);
        if (!isfinite(here))
            return mt_solver_fail(solver, "holds NaN or an infinity");
        largest = here > largest ? here : largest;
        MT_TRY(mt_solver_poll(solver, matrix->rows));
    }
    *exponent = 0;
    if (largest > 0x1p100 || largest < 0x1p-100)
        (void)frexp(largest, exponent);
    return mt_solver_shift(solver, matrix, -*exponent);
}

mt_status mt_solver_shift(const mt_solver *solver, const mt_dense *matrix, int exponent)
{
    for (int64_t column = 0; exponent != 0 && matrix->rows > 0 && column < matrix->columns;
         column++)
        for (int64_t row = 0; row < matrix->rows; row += MOVED_AT_ONCE) {
            mt_dense part = mt_dense_part(matrix, row, column, MOVED_AT_ONCE, 1);
            mt_dense_shift(&part, exponent);
            MT_TRY(mt_solver_poll(solver, 8 * part.rows));
        }
    return MT_OK;
}

mt_status mt_solver_conjugate(const mt_solver *solver, const mt_dense *matrix)
{
    for (int64_t column = 0; matrix->parts == 2 && matrix->rows > 0 && column < matrix->columns;
         column++) {
        mt_dense part = mt_dense_part(matrix, 0, column, matrix->rows, 1);
        mt_dense_copy(&part, &part, (mt_complex128){1, -1});
        MT_TRY(mt_solver_poll(solver, part.rows));
    }
    return MT_OK;
}

mt_status mt_solver_set_identity(const mt_solver *solver, const mt_dense *matrix)
{
    for (int64_t column = 0; matrix->rows > 0 && column < matrix->columns; column++) {
        memset(mt_dense_at(matrix, 0, column), 0,
               (size_t)(matrix->rows * matrix->parts) * sizeof(double));
        if (column < matrix->rows)
            *mt_dense_at(matrix, column, column) = 1;
        MT_TRY(mt_solver_poll(solver, matrix->rows));
    }
    return MT_OK;
}

mt_status mt_solver_multiply(const mt_solver *solver, const mt_dense *c, mt_tile a, mt_tile b,
                             bool accumulate)
{
    mt_product product = {mt_dense_tile(c), a, b, b.dtype, accumulate};
    if (solver->context != NULL && c->rows > 0 && c->columns > 0 && a.columns > 0)
        return mt_matmul_run(solver->context, &product, NULL);
    mt_gemm(&product, solver->gemm_scratch);
    return MT_OK;
}
