/* The 16-bit floats compute in float32, apart from these operations on their bits. */

/* Places a float's bits in the order of their values, with both zeros at 0. */
MT_INLINE int rank_of_half(uint16_t bits)
{
    return bits & 0x8000 ? -(bits & 0x7fff) : bits;
}

MT_INLINE uint16_t next_half(uint16_t from, uint16_t toward, int infinity)
{
    if ((from & 0x7fff) > infinity)
        return from;
    int here = rank_of_half(from), there = rank_of_half(toward);
    if ((toward & 0x7fff) > infinity || here == there)
        return toward;
    if (here == 0)
        return (toward & 0x8000) | 1;
    return (here < there) == (here > 0) ? from + 1 : from - 1;
}

#define T uint16_t
#define TYPED(name) name##_half
SLOW_KERNEL(next_float16, BINARY, SAME, next_half(a, b, 0x7c00))
SLOW_KERNEL(next_bfloat16, BINARY, SAME, next_half(a, b, 0x7f80))

static const mt_kernel loops_f16[MT_OP_COUNT] = {
    [MT_OP_where] = where_loop_u16,
    [MT_OP_nextafter] = KERNEL(next_float16),
};

static const mt_kernel loops_bf16[MT_OP_COUNT] = {
    [MT_OP_where] = where_loop_u16,
    [MT_OP_nextafter] = KERNEL(next_bfloat16),
};
#undef TYPED
#undef T
