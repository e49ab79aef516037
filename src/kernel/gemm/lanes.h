/* A template: what dot products do with the lanes of a vector. */

#if MT_HAS_VECTORS
#define NARROW_LANES JOIN(NARROW_LANES, _, TYPE)
#define NARROW_LANES_f32 4
#define NARROW_LANES_u32 4
#define NARROW_LANES_f64 2
#define NARROW_LANES_u64 2
#ifdef __clang__
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (TYPED(places)){__VA_ARGS__})
#endif

typedef SCALAR TYPED(narrow) __attribute__((vector_size(16)));
#if NARROW_LANES == 4
typedef int32_t TYPED(places) __attribute__((vector_size(16)));
#else
typedef int64_t TYPED(places) __attribute__((vector_size(16)));
#endif
typedef uint32_t TYPED(bits) MT_VECTOR;

/* Zeroes all but the last `count` lanes. Multiplying by 0 would keep a NaN. */
MT_INLINE VECTOR TYPED(keep_last)(VECTOR vector, int64_t count)
{
    return (VECTOR)((TYPED(bits))vector & mt_u32_load((const char *)zeros_then_ones + 64 -
                                                      MT_VECTOR_BYTES + count * SIZE));
}

MT_INLINE TYPED(narrow) TYPED(folded)(VECTOR vector)
{
    TYPED(narrow) pieces[MT_VECTOR_BYTES / 16];
    memcpy(pieces, &vector, sizeof vector);
    foreach(piece, MT_VECTOR_BYTES / 16 - 1) pieces[0] += pieces[piece + 1];
    return pieces[0];
}

/* Staying in registers matters here, since short rows spend most of their time on it. */
MT_INLINE SCALAR TYPED(total)(VECTOR vector)
{
    TYPED(narrow) lanes = TYPED(folded)(vector);
    SCALAR sum = lanes[0] + lanes[1];
    return SIZE == 8 ? sum : sum + (lanes[16 / SIZE - 2] + lanes[16 / SIZE - 1]);
}

/* The sums of neighbouring lanes of `a`, and then of `b`. */
MT_INLINE TYPED(narrow) TYPED(add_neighbours)(TYPED(narrow) a, TYPED(narrow) b)
{
#if NARROW_LANES == 4
    return PICK(a, b, 0, 2, 4, 6) + PICK(a, b, 1, 3, 5, 7);
#else
    return PICK(a, b, 0, 2) + PICK(a, b, 1, 3);
#endif
}

/* Adds the total of each of four vectors to its sum. */
MT_INLINE void TYPED(add_totals)(SCALAR *sums, VECTOR a, VECTOR b, VECTOR c, VECTOR d)
{
    TYPED(narrow)
    totals[2] = {TYPED(add_neighbours)(TYPED(folded)(a), TYPED(folded)(b)),
                 TYPED(add_neighbours)(TYPED(folded)(c), TYPED(folded)(d))};
    if (NARROW_LANES == 4)
        totals[0] = TYPED(add_neighbours)(totals[0], totals[1]);
    foreach(at, 4 / NARROW_LANES)
    {
        TYPED(narrow) old;
        memcpy(&old, sums + at * NARROW_LANES, sizeof old);
        old += totals[at];
        memcpy(sums + at * NARROW_LANES, &old, sizeof old);
    }
}

#else

MT_INLINE VECTOR TYPED(keep_last)(VECTOR vector, int64_t count)
{
    return count > 0 ? vector : 0;
}

MT_INLINE SCALAR TYPED(total)(VECTOR vector)
{
    return vector;
}

MT_INLINE void TYPED(add_totals)(SCALAR *sums, VECTOR a, VECTOR b, VECTOR c, VECTOR d)
{
    sums[0] += a, sums[1] += b, sums[2] += c, sums[3] += d;
}

#endif
