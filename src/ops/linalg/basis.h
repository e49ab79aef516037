/* A real orthogonal matrix that starts as the identity and gathers rotations of its columns.
 *
 * Applying each rotation as it comes would pass over the whole matrix for every sweep of an
 * iteration. So rotations wait in a list, and the matrix is stored in strips of a few rows. A strip
 * stays in the cache while the whole list is applied to it, and threads share the strips. */
#ifndef MT_OPS_LINALG_BASIS_H
#define MT_OPS_LINALG_BASIS_H

#include "kernel/columns.h"
#include "ops/linalg/problem.h"

MT_HIDE_BEGIN

/* One of order 0 ignores all that is done to it, for when no vectors are wanted. */
typedef struct mt_basis {
    int64_t order;
    double *strips;
    mt_rotation *waiting;
    int64_t count, capacity; /* of `waiting` */
} mt_basis;

/* In doubles. */
int64_t mt_basis_size(int64_t order);

/* Takes its memory from `*room`, and moves that on. */
mt_status mt_basis_begin(const mt_solver *solver, mt_basis *basis, int64_t order, double **room);

/* Applies the waiting rotations, if there is no room for `order` more. */
mt_status mt_basis_make_room(const mt_solver *solver, mt_basis *basis);

static inline void mt_basis_rotate(mt_basis *basis, mt_rotation rotation)
{
    if (basis->order > 0)
        basis->waiting[basis->count++] = rotation;
}

/* Applies the waiting rotations. The functions after it need that done. */
mt_status mt_basis_settle(const mt_solver *solver, mt_basis *basis);

void mt_basis_swap(const mt_basis *basis, int64_t first, int64_t second);
void mt_basis_negate(const mt_basis *basis, int64_t column);

/* Sets `to` to the identity, with the basis at its top left. */
mt_status mt_basis_store(const mt_solver *solver, const mt_dense *to, const mt_basis *basis);

MT_HIDE_END

#endif
