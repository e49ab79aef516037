/* Calling SLEEF on a vector of MT_BITS floats, or the C library on each lane when SLEEF is absent.
 *
 * SLEEF(name, limit) names the function in both. Arguments larger than `limit` always go to the C
 * library, because some of SLEEF's functions overflow before their results do.
 * SLEEF_OR(name, scalar, limit) takes `scalar` in place of the C library's function. */

#ifndef ROUTINE
/* Clang passes wide vectors on the stack unless the command line enables them, whatever the target
 * of the function, and SLEEF expects them in registers. So there it is given 16 bytes at a time, as
 * it is when AVX-512 is emulated. */
#if MT_VECTOR_BYTES > 16 && (defined(__clang__) || !defined(MT_X86))
#define SLEEF_SUFFIX MT_BY_WIDTH("f4_u10avx2128", "d2_u10avx2128")
#define SLEEF_VECTOR __attribute__((vector_size(16)))
#elif defined(MT_USE_AVX512)
#define SLEEF_SUFFIX MT_BY_WIDTH("f16_u10avx512f", "d8_u10avx512f")
#elif defined(MT_USE_AVX2)
#define SLEEF_SUFFIX MT_BY_WIDTH("f8_u10avx2", "d4_u10avx2")
#elif defined(MT_USE_SSE2)
#define SLEEF_SUFFIX MT_BY_WIDTH("f4_u10sse2", "d2_u10sse2")
#elif defined(MT_USE_NEON)
#define SLEEF_SUFFIX MT_BY_WIDTH("f4_u10advsimd", "d2_u10advsimd")
#endif

#ifndef SLEEF_VECTOR
#define SLEEF_VECTOR MT_VECTOR
#endif

#ifdef SLEEF_SUFFIX
#define ROUTINE(function, scalar, largest)                                                      \
    {                                                                                           \
        .sleef = {.name = "Sleef_" #function SLEEF_SUFFIX}, .libm = (mt_symbol)MT_LIBM(scalar), \
        .limit = (T)(largest)                                                                   \
    }
#else
#define ROUTINE(function, scalar, largest)                        \
    {                                                             \
        .libm = (mt_symbol)MT_LIBM(scalar), .limit = (T)(largest) \
    }
#endif
#endif

typedef struct {
    mt_sleef_function sleef;
    mt_symbol libm;
    T limit;
} TYPED(routine);

typedef T TYPED(piece) SLEEF_VECTOR;

MT_INLINE MT_VF TYPED(call_sleef)(mt_symbol function, int inputs, MT_VF a, MT_VF b)
{
    typedef TYPED(piece) piece;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
    piece as[sizeof(MT_VF) / sizeof(piece)], bs[MT_COUNT_OF(as)];
    MT_F(store)(as, a);
    MT_F(store)(bs, b);
    for (int k = 0; k < MT_COUNT_OF(as); k++)
        as[k] = inputs == 1 ? ((piece(*)(piece))function)(as[k])
                            : ((piece(*)(piece, piece))function)(as[k], bs[k]);
    return MT_F(load)(as);
}

static MT_VF TYPED(call_UNARY)(TYPED(routine) * routine, MT_VF a, MT_VF unused)
{
    mt_symbol function = mt_sleef_find(&routine->sleef);
    MT_VF result = function ? TYPED(call_sleef)(function, 1, a, unused) : a;
    unsigned lanes = function ? MT_LANES_ABOVE(MT_F(abs)(a), MT_K(routine->limit)) : MT_ALL_LANES;
    return lanes ? MT_F(patch)(result, lanes, (T(*)(T))routine->libm, a) : result;
}

/* As mt_f32_patch, for a function of two arguments. */
static MT_VF TYPED(patch_pairs)(MT_VF result, unsigned lanes, T (*function)(T, T), MT_VF a, MT_VF b)
{
    T as[MT_LANES], bs[MT_LANES], results[MT_LANES];
    MT_F(store)(as, a);
    MT_F(store)(bs, b);
    MT_F(store)(results, result);
    for (int lane = 0; lanes != 0; lane++, lanes >>= 1)
        if (lanes & 1)
            results[lane] = function(as[lane], bs[lane]);
    return MT_F(load)(results);
}

static MT_VF TYPED(call_BINARY)(TYPED(routine) * routine, MT_VF a, MT_VF b)
{
    mt_symbol function = mt_sleef_find(&routine->sleef);
    MT_VF result = function ? TYPED(call_sleef)(function, 2, a, b) : a;
    MT_VF larger = MT_F(max)(MT_F(abs)(a), MT_F(abs)(b));
    unsigned lanes = function ? MT_LANES_ABOVE(larger, MT_K(routine->limit)) : MT_ALL_LANES;
    return lanes ? TYPED(patch_pairs)(result, lanes, (T(*)(T, T))routine->libm, a, b) : result;
}
