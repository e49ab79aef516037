#include "ops/linalg/basis.h"

#include "base/parallel.h"

#include <string.h>

#define SWEEPS_AT_ONCE 32

static int64_t strip_count(int64_t order)
{
    return mt_divide_up(order, MT_STRIP_ROWS);
}

static double *column_of(const mt_basis *basis, int64_t strip, int64_t column)
{
    return basis->strips + (strip * basis->order + column) * MT_STRIP_ROWS;
}

int64_t mt_basis_size(int64_t order)
{
    int64_t waiting = SWEEPS_AT_ONCE * sizeof(mt_rotation) / sizeof(double);
    return order * (strip_count(order) * MT_STRIP_ROWS + waiting);
}

mt_status mt_basis_begin(const mt_solver *solver, mt_basis *basis, int64_t order, double **room)
{
    *basis = (mt_basis){.order = order, .strips = *room, .capacity = SWEEPS_AT_ONCE * order};
    basis->waiting = (mt_rotation *)(void *)column_of(basis, strip_count(order), 0);
    *room += mt_basis_size(order);
    for (int64_t strip = 0; strip < strip_count(order); strip++) {
        memset(column_of(basis, strip, 0), 0, (size_t)order * MT_STRIP_ROWS * sizeof(double));
        MT_TRY(mt_solver_poll(solver, order * MT_STRIP_ROWS));
    }
    for (int64_t at = 0; at < order; at++)
        column_of(basis, at / MT_STRIP_ROWS, at)[at % MT_STRIP_ROWS] = 1;
    return MT_OK;
}

static void rotate_strip(void *job, int64_t strip, int worker)
{
    (void)worker;
    const mt_basis *basis = job;
    mt_columns()->rotate(column_of(basis, strip, 0), basis->waiting, basis->count);
}

mt_status mt_basis_settle(const mt_solver *solver, mt_basis *basis)
{
    int64_t strips = strip_count(basis->order);
    if (solver->context != NULL && strips > 1) {
        int workers = mt_workers_for(solver->context, basis->count * basis->order);
        MT_TRY(mt_parallel(solver->context, strips, workers, rotate_strip, basis));
    } else {
        for (int64_t strip = 0; strip < strips; strip++)
            rotate_strip(basis, strip, 0);
    }
    basis->count = 0;
    return MT_OK;
}

mt_status mt_basis_make_room(const mt_solver *solver, mt_basis *basis)
{
    return basis->count + basis->order > basis->capacity ? mt_basis_settle(solver, basis) : MT_OK;
}

void mt_basis_swap(const mt_basis *basis, int64_t first, int64_t second)
{
    for (int64_t strip = 0; first != second && strip < strip_count(basis->order); strip++) {
        double held[MT_STRIP_ROWS];
        memcpy(held, column_of(basis, strip, first), sizeof held);
        memcpy(column_of(basis, strip, first), column_of(basis, strip, second), sizeof held);
        memcpy(column_of(basis, strip, second), held, sizeof held);
    }
}

void mt_basis_negate(const mt_basis *basis, int64_t column)
{
    for (int64_t strip = 0; strip < strip_count(basis->order); strip++) {
        double *values = column_of(basis, strip, column);
        for (int row = 0; row < MT_STRIP_ROWS; row++)
            values[row] = 0 - values[row]; /* which makes no -0 */
    }
}

mt_status mt_basis_store(const mt_solver *solver, const mt_dense *to, const mt_basis *basis)
{
    MT_TRY(mt_solver_set_identity(solver, to));
    for (int64_t column = 0; column < basis->order; column++) {
        for (int64_t row = 0; row < basis->order; row++)
            *mt_dense_at(to, row, column) =
                column_of(basis, row / MT_STRIP_ROWS, column)[row % MT_STRIP_ROWS];
        MT_TRY(mt_solver_poll(solver, basis->order));
    }
    return MT_OK;
}
