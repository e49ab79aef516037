/* The implicit QR iteration, after Golub and Kahan, and Demmel and Kahan for tiny singular values.
 *
 * Zeros beside the diagonal split the matrix into blocks, and the last block that is not yet one
 * element is worked on. A sweep starts with the rotation that a QR step of the shifted matrix would
 * start with. That puts one element outside the band, which further rotations chase to the block's
 * end. There the element beside the diagonal shrinks fast, and after about two sweeps it is
 * dropped.
 *
 * An element is dropped when it is negligible beside its neighbours, and sweeps run from a block's
 * large end to its small one, so that a graded matrix keeps the digits of its small values. The
 * work is bounded: after a fixed amount it is enough to be negligible beside the whole matrix, and
 * after as much again the iteration fails. */
#include "ops/linalg/band.h"

#include <float.h>

#define PATIENCE 8              /* in rotations for each element of the square; about 1 is usual */
#define STALLED 5               /* sweeps that have not split a block */
#define ROTATION_WORK 32        /* for mt_poll */
#define NEARLY_SINGULAR 0x1p-20 /* a shift would swamp a value this far below the largest */

/* A block, seen from the end where sweeps start. Read backwards, a bidiagonal one is transposed. */
typedef struct block {
    double *diagonal, *beside;
    int64_t start, step, last; /* `step` is 1 or -1, and `last` is the order less 1 */
    mt_basis *left, *right;
} block;

#define D(at) (part->diagonal[(at)*part->step])
#define E(at) (part->beside[(at)*part->step])

typedef struct turn {
    double cosine, sine, length;
} turn;

MT_INLINE turn turn_of_moderate(double x, double y)
{
    double length = copysign(sqrt(x * x + y * y), x);
    return (turn){x / length, y / length, length};
}

/* The rotation that takes (x, y) to (length, 0). */
MT_INLINE turn turn_of(double x, double y)
{
    if (y == 0)
        return (turn){1, 0, x};
    double size = fabs(x) + fabs(y);
    if (MT_LIKELY(size > 0x1p-450 && size < 0x1p450))
        return turn_of_moderate(x, y);
    turn scaled = turn_of_moderate(x / size, y / size);
    scaled.length *= size;
    return scaled;
}

MT_INLINE void record(const block *part, mt_basis *basis, int64_t at, turn by)
{
    int64_t first = part->start + at * part->step;
    mt_basis_rotate(
        basis, (mt_rotation){by.cosine, by.sine, (int32_t)first, (int32_t)(first + part->step)});
}

static void sweep_bidiagonal(const block *part, double shift)
{
    double x = (fabs(D(0)) - shift) * (copysign(1, D(0)) + shift / D(0)), bulge = E(0);
    for (int64_t at = 0; at < part->last; at++) {
        turn right = turn_of(x, bulge);
        if (at > 0)
            E(at - 1) = right.length;
        double beside = right.cosine * E(at) - right.sine * D(at), next = right.cosine * D(at + 1);
        turn left = turn_of(right.cosine * D(at) + right.sine * E(at), right.sine * D(at + 1));
        D(at) = left.length;
        D(at + 1) = left.cosine * next - left.sine * beside;
        x = left.cosine * beside + left.sine * next;
        if (at + 1 < part->last) {
            bulge = left.sine * E(at + 1);
            E(at + 1) *= left.cosine;
        }
        record(part, part->right, at, right);
        record(part, part->left, at, left);
    }
    E(part->last - 1) = x;
}

/* With a shift of 0 nothing need be subtracted, so every element keeps its relative accuracy. */
static void sweep_bidiagonal_unshifted(const block *part)
{
    turn left = {1, 0, 0}, right = left;
    for (int64_t at = 0; at < part->last; at++) {
        right = turn_of(D(at) * right.cosine, E(at));
        if (at > 0)
            E(at - 1) = left.sine * right.length;
        left = turn_of(left.cosine * right.length, D(at + 1) * right.sine);
        D(at) = left.length;
        record(part, part->right, at, right);
        record(part, part->left, at, left);
    }
    double end = D(part->last) * right.cosine;
    D(part->last) = end * left.cosine;
    E(part->last - 1) = end * left.sine;
}

/* Of the triangle with `a` and `b` on its diagonal. The two have the product a b. */
static double smaller_singular_value(double a, double b, double beside)
{
    a = fabs(a);
    b = fabs(b);
    double twice_larger = turn_of(a + b, beside).length + turn_of(fabs(a - b), beside).length;
    return 2 * a / twice_larger * b;
}

/* Drops an element or sweeps. `least` estimates the least singular value of the rows so far. */
static void advance_bidiagonal(const block *part)
{
    const double tolerance = 2 * DBL_EPSILON;
    int64_t last = part->last;
    if (fabs(E(last - 1)) <= tolerance * fabs(D(last))) {
        E(last - 1) = 0;
        return;
    }
    double least = fabs(D(0)), smallest = least, largest = least;
    for (int64_t at = 0; at < last; at++) {
        double beside = fabs(E(at)), next = fabs(D(at + 1));
        if (beside <= tolerance * least) {
            E(at) = 0;
            return;
        }
        least = next * (least / (least + beside));
        smallest = least < smallest ? least : smallest;
        largest = next + beside > largest ? next + beside : largest;
    }
    if (smallest <= NEARLY_SINGULAR * largest)
        sweep_bidiagonal_unshifted(part);
    else
        sweep_bidiagonal(part, smaller_singular_value(D(last - 1), D(last), E(last - 1)));
}

static void sweep_tridiagonal(const block *part, double shift)
{
    double x = D(0) - shift, bulge = E(0);
    for (int64_t at = 0; at < part->last; at++) {
        turn by = turn_of(x, bulge);
        if (at > 0)
            E(at - 1) = by.length;
        double mixed = by.sine * (D(at + 1) - D(at)) + 2 * by.cosine * E(at);
        D(at) += by.sine * mixed;
        D(at + 1) -= by.sine * mixed;
        x = by.cosine * mixed - E(at);
        if (at + 1 < part->last) {
            bulge = by.sine * E(at + 1);
            E(at + 1) *= by.cosine;
        }
        record(part, part->left, at, by);
    }
    E(part->last - 1) = x;
}

/* Drops an element or sweeps. The shift is Wilkinson's: the eigenvalue of the last two rows that is
 * nearer to the last element. If those are all the rows, one rotation is exact. */
static void advance_tridiagonal(const block *part)
{
    int64_t last = part->last;
    for (int64_t at = last - 1; at >= 0; at--) {
        double beside = fabs(E(at)) / (DBL_EPSILON / 2), a = fabs(D(at)), b = fabs(D(at + 1));
        if (beside <= a + b && beside <= sqrt(a) * sqrt(b)) {
            E(at) = 0;
            return;
        }
    }
    double beside = E(last - 1), half_gap = (D(last - 1) - D(last)) / 2;
    double tangent = beside / (half_gap + turn_of(half_gap, beside).length);
    if (last > 1) {
        sweep_tridiagonal(part, D(last) - tangent * beside);
        return;
    }
    D(0) += tangent * beside;
    D(1) -= tangent * beside;
    E(0) = 0;
    record(part, part->left, 0, turn_of(1, tangent));
}

typedef struct iteration {
    const mt_band *band;
    void (*advance)(const block *part);
    mt_basis *left, *right; /* the same, for a symmetric matrix */
    int64_t last;           /* the rows after this one are done */
} iteration;

static block block_of(const iteration *work, int64_t first, bool is_backwards)
{
    double *diagonal = work->band->diagonal, *beside = work->band->beside;
    int64_t last = work->last;
    block part = {diagonal + first, beside + first, first,      1,
                  last - first,     work->left,     work->right};
    if (is_backwards)
        part =
            (block){diagonal + last, beside + last - 1, last, -1, part.last, part.right, part.left};
    return part;
}

/* The element that a sweep chases can underflow on its way through a tiny part of the block,
 * and then the shift never arrives. This cuts the block at such a part, if it has one. */
static void cut_at_waist(const block *part)
{
    int64_t waist = 0;
    double largest = 0;
    for (int64_t at = 0; at < part->last; at++) {
        waist = fabs(E(at)) < fabs(E(waist)) ? at : waist;
        largest = fabs(E(at)) > largest ? fabs(E(at)) : largest;
    }
    double gauge = fabs(E(waist)) / largest;
    if (gauge < DBL_EPSILON * DBL_EPSILON && gauge * fabs(E(waist)) < DBL_MIN / DBL_EPSILON)
        E(waist) = 0;
}

/* Goes on until it is done or out of patience, and drops whatever is up to `negligible`. */
static mt_status iterate(const mt_solver *solver, iteration *work, double negligible)
{
    double *diagonal = work->band->diagonal, *beside = work->band->beside;
    int64_t order = work->band->order, allowance = PATIENCE * order * (order + 8);
    int64_t previous_first = order, previous_last = order, sweeps = 0;
    bool is_backwards = false;
    while (work->last > 0 && allowance > 0) {
        int64_t first = work->last;
        while (first > 0 && fabs(beside[first - 1]) > negligible)
            first--;
        if (first > 0)
            beside[first - 1] = 0;
        if (first == work->last) {
            work->last--;
            continue;
        }
        /* Turning round within what is left of a block would undo its progress. */
        if (work->last <= previous_first)
            is_backwards = fabs(diagonal[first]) < fabs(diagonal[work->last]);
        sweeps = first == previous_first && work->last == previous_last ? sweeps + 1 : 1;
        previous_first = first;
        previous_last = work->last;
        block part = block_of(work, first, is_backwards);
        work->advance(&part);
        if (sweeps > STALLED)
            cut_at_waist(&part);
        allowance -= part.last;
        MT_TRY(mt_solver_poll(solver, ROTATION_WORK * part.last));
        MT_TRY(mt_basis_make_room(solver, work->left));
        MT_TRY(mt_basis_make_room(solver, work->right));
    }
    return MT_OK;
}

static mt_status diagonalise(mt_solver *solver, iteration work)
{
    const mt_band *band = work.band;
    MT_TRY(iterate(solver, &work, DBL_MIN / DBL_EPSILON));
    if (work.last > 0) {
        double largest = fmax(mt_dense_largest(band->diagonal, band->order, 1),
                              mt_dense_largest(band->beside, band->order - 1, 1));
        MT_TRY(iterate(solver, &work, 2 * DBL_EPSILON * largest));
    }
    if (work.last > 0)
        return mt_solver_fail(solver, "made the iteration fail to converge");
    MT_TRY(mt_basis_settle(solver, work.left));
    return mt_basis_settle(solver, work.right);
}

/* By selection, which moves the fewest columns. `sign` is 1 to ascend, or -1. */
static mt_status sort(const mt_solver *solver, const mt_band *band, double sign,
                      const mt_basis *left, const mt_basis *right)
{
    double *values = band->diagonal;
    for (int64_t at = 0; at + 1 < band->order; at++) {
        int64_t best = at;
        for (int64_t other = at + 1; other < band->order; other++)
            best = sign * values[other] < sign * values[best] ? other : best;
        double held = values[at];
        values[at] = values[best];
        values[best] = held;
        mt_basis_swap(left, at, best);
        mt_basis_swap(right, at, best);
        MT_TRY(mt_solver_poll(solver, 8 * band->order));
    }
    return MT_OK;
}

mt_status mt_band_singular_values(mt_solver *solver, const mt_band *band, mt_basis *left,
                                  mt_basis *right)
{
    MT_TRY(
        diagonalise(solver, (iteration){band, advance_bidiagonal, left, right, band->order - 1}));
    for (int64_t at = 0; at < band->order; at++) {
        if (band->diagonal[at] < 0)
            mt_basis_negate(right, at);
        band->diagonal[at] = fabs(band->diagonal[at]);
        MT_TRY(mt_solver_poll(solver, right->order));
    }
    return sort(solver, band, -1, left, right);
}

mt_status mt_band_eigenvalues(mt_solver *solver, const mt_band *band, mt_basis *vectors)
{
    MT_TRY(diagonalise(solver,
                       (iteration){band, advance_tridiagonal, vectors, vectors, band->order - 1}));
    return sort(solver, band, 1, vectors, &(mt_basis){0});
}
