/* Vectors of interleaved complex numbers, for each MT_BITS. Without vector types, one number. */
#ifndef VECTOR
#define VECTOR NAME(complex_vector)
#define COMPLEX MT_BY_WIDTH(mt_complex64, mt_complex128)
#define NUMBERS ((int)(sizeof(VECTOR) / sizeof(COMPLEX)))
#define BOTH(value) NAME(repeat)(value, value)

#if MT_HAS_VECTORS
#define ADD(a, b) ((a) + (b))
#define SUBTRACT(a, b) ((a) - (b))
#define BY_PARTS(a, b) ((a) * (b))
#define ADD_PRODUCT(sum, a, b) MT_FMA(a, b, sum)

/* f(lane, lanes) for each lane. */
#define EACH_2(f, n) f(0, n), f(1, n)
#define EACH_4(f, n) EACH_2(f, n), f(2, n), f(3, n)
#define EACH_8(f, n) EACH_4(f, n), f(4, n), f(5, n), f(6, n), f(7, n)
#define EACH_16(f, n) \
    EACH_8(f, n), f(8, n), f(9, n), f(10, n), f(11, n), f(12, n), f(13, n), f(14, n), f(15, n)
#if MT_VECTOR_BYTES == 64
#define EACH_LANE(f) MT_BY_WIDTH(EACH_16, EACH_8)(f, MT_LANES)
#elif MT_VECTOR_BYTES == 32
#define EACH_LANE(f) MT_BY_WIDTH(EACH_8, EACH_4)(f, MT_LANES)
#else
#define EACH_LANE(f) MT_BY_WIDTH(EACH_4, EACH_2)(f, MT_LANES)
#endif

#ifdef __clang__
#define SHUFFLE(x, f) __builtin_shufflevector(x, x, EACH_LANE(f))
#else
#define SHUFFLE(x, f) __builtin_shuffle(x, (MT_VI){EACH_LANE(f)})
#endif
#define OTHER_PART(lane, lanes) ((lane) ^ 1)
#define REAL_PART(lane, lanes) ((lane) & ~1)
#define IMAGINARY_PART(lane, lanes) ((lane) | 1)
#define MIRROR(lane, lanes) ((lane) ^ ((lanes)-2))
#define RE_OR_IM(lane, lanes) ((lane) % 2 ? im : re)

#define SWAP_PARTS(x) SHUFFLE(x, OTHER_PART)
#define REAL_PARTS(x) SHUFFLE(x, REAL_PART)
#define IMAGINARY_PARTS(x) SHUFFLE(x, IMAGINARY_PART)
#define REVERSE(x) SHUFFLE(x, MIRROR)
#else
#define ADD(a, b) NAME(repeat)((a).re + (b).re, (a).im + (b).im)
#define SUBTRACT(a, b) NAME(repeat)((a).re - (b).re, (a).im - (b).im)
#define BY_PARTS(a, b) NAME(repeat)((a).re * (b).re, (a).im * (b).im)
#define ADD_PRODUCT(sum, a, b) ADD(sum, BY_PARTS(a, b))
#define SWAP_PARTS(x) NAME(repeat)((x).im, (x).re)
#define REAL_PARTS(x) BOTH((x).re)
#define IMAGINARY_PARTS(x) BOTH((x).im)
#define REVERSE(x) (x)
#endif
#endif

#if MT_HAS_VECTORS
typedef MT_VF VECTOR;
#else
typedef COMPLEX VECTOR;
#endif

MT_INLINE VECTOR NAME(repeat)(MT_REAL re, MT_REAL im)
{
#if MT_HAS_VECTORS
    return (VECTOR){EACH_LANE(RE_OR_IM)};
#else
    return (VECTOR){re, im};
#endif
}

/* These move `count` numbers, at most NUMBERS. */
MT_INLINE VECTOR NAME(load)(const void *from, int count)
{
    VECTOR vector = BOTH(0);
    memcpy(&vector, from, (size_t)count * sizeof(COMPLEX));
    return vector;
}

MT_INLINE void NAME(store)(void *to, int count, VECTOR vector)
{
    memcpy(to, &vector, (size_t)count * sizeof(COMPLEX));
}

/* A multiplier, ready for use: (re, re) and (-im, im). */
typedef struct NAME(factor) {
    VECTOR straight, crossed;
} NAME(factor);

MT_INLINE NAME(factor) NAME(constant_factor)(MT_REAL re, MT_REAL im)
{
    return (NAME(factor)){BOTH(re), BY_PARTS(BOTH(im), NAME(repeat)(-1, 1))};
}

MT_INLINE VECTOR NAME(times)(VECTOR x, NAME(factor) factor)
{
    return ADD_PRODUCT(BY_PARTS(x, factor.straight), SWAP_PARTS(x), factor.crossed);
}

MT_INLINE VECTOR NAME(product)(VECTOR a, VECTOR b)
{
    VECTOR crossed = BY_PARTS(IMAGINARY_PARTS(b), NAME(repeat)(-1, 1));
    return NAME(times)(a, (NAME(factor)){REAL_PARTS(b), crossed});
}

MT_INLINE VECTOR NAME(conjugate)(VECTOR x)
{
    return BY_PARTS(x, NAME(repeat)(1, -1));
}
