/* Calling SLEEF on a vector of MT_BITS floats, or the C library on each lane when SLEEF is absent.
 *
 * SLEEF(name, limit) names the function in both. Arguments larger than `limit` always go to the C
 * library, because some of SLEEF's functions overflow before their results do. */

#ifndef ROUTINE
#if defined(MT_USE_AVX512)
#define SLEEF_SUFFIX MT_BY_WIDTH("f16_u10avx512f", "d8_u10avx512f")
#elif defined(MT_USE_AVX2)
#define SLEEF_SUFFIX MT_BY_WIDTH("f8_u10avx2", "d4_u10avx2")
#elif defined(MT_USE_SSE2)
#define SLEEF_SUFFIX MT_BY_WIDTH("f4_u10sse2", "d2_u10sse2")
#elif defined(MT_USE_NEON)
#define SLEEF_SUFFIX MT_BY_WIDTH("f4_u10advsimd", "d2_u10advsimd")
#endif

#ifdef SLEEF_SUFFIX
#define ROUTINE(function, largest)                                                                \
    {                                                                                             \
        .sleef = {.name = "Sleef_" #function SLEEF_SUFFIX}, .libm = (mt_symbol)MT_LIBM(function), \
        .limit = (T)(largest)                                                                     \
    }
#else
#define ROUTINE(function, largest)                                  \
    {                                                               \
        .libm = (mt_symbol)MT_LIBM(function), .limit = (T)(largest) \
    }
#endif
#endif

typedef struct {
    mt_sleef_function sleef;
    mt_symbol libm;
    T limit;
} TYPED(routine);

static MT_VF TYPED(call_UNARY)(TYPED(routine) * routine, MT_VF a, MT_VF unused)
{
    (void)unused;
    MT_VF (*function)(MT_VF) = (MT_VF(*)(MT_VF))mt_sleef_find(&routine->sleef);
    MT_VF result = function ? function(a) : a;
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
    MT_VF (*function)(MT_VF, MT_VF) = (MT_VF(*)(MT_VF, MT_VF))mt_sleef_find(&routine->sleef);
    MT_VF result = function ? function(a, b) : a;
    MT_VF larger = MT_F(max)(MT_F(abs)(a), MT_F(abs)(b));
    unsigned lanes = function ? MT_LANES_ABOVE(larger, MT_K(routine->limit)) : MT_ALL_LANES;
    return lanes ? TYPED(patch_pairs)(result, lanes, (T(*)(T, T))routine->libm, a, b) : result;
}
