/* A template: what dot products do with the lanes of a vector. */

#if MT_HAS_VECTORS
typedef SCALAR TYPED(narrow) __attribute__((vector_size(16)));
typedef uint32_t TYPED(bits) MT_VECTOR;

/* Zeroes all but the last `count` lanes. Multiplying by 0 would keep a NaN. */
MT_INLINE VECTOR TYPED(keep_last)(VECTOR vector, int64_t count)
{
    return (VECTOR)((TYPED(bits))vector & mt_u32_load((const char *)zeros_then_ones + 64 -
                                                      MT_VECTOR_BYTES + count * SIZE));
}

/* Staying in registers matters here, since short rows spend most of their time on it. */
MT_INLINE SCALAR TYPED(total)(VECTOR vector)
{
    TYPED(narrow) pieces[MT_VECTOR_BYTES / 16];
    memcpy(pieces, &vector, sizeof vector);
    foreach(piece, MT_VECTOR_BYTES / 16 - 1) pieces[0] += pieces[piece + 1];
    SCALAR sum = pieces[0][0] + pieces[0][1];
    return SIZE == 8 ? sum : sum + (pieces[0][16 / SIZE - 2] + pieces[0][16 / SIZE - 1]);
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

#endif
