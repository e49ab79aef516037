/* The casts that have a loop of their own. */
#include "core/scalar.h"
#include "kernel/cast.h"
#include "kernel/cast/narrow_floats.h"

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

/* `expression` computes an element of the target from `x`. */
#define DEFINE_LOOP(name, source, target, expression)           \
    static void name(void *to, const void *from, int64_t count) \
    {                                                           \
        MT_INDEPENDENT_LOOP                                     \
        for (int64_t i = 0; i < count; i++) {                   \
            source x = ((const source *)from)[i];               \
            ((target *)to)[i] = (target)(expression);           \
        }                                                       \
    }

#define DEFINE_PLAIN(source, target) DEFINE_LOOP(source##_to_##target, source, target, x)

/* A cast to an integer is the same for either signedness of the target, and when it narrows, for
 * either signedness of the source. */
DEFINE_PLAIN(i8, u16)
DEFINE_PLAIN(i8, u32)
DEFINE_PLAIN(i8, u64)
DEFINE_PLAIN(i16, u32)
DEFINE_PLAIN(i16, u64)
DEFINE_PLAIN(i32, u64)
DEFINE_PLAIN(u8, u16)
DEFINE_PLAIN(u8, u32)
DEFINE_PLAIN(u8, u64)
DEFINE_PLAIN(u16, u8)
DEFINE_PLAIN(u16, u32)
DEFINE_PLAIN(u16, u64)
DEFINE_PLAIN(u32, u8)
DEFINE_PLAIN(u32, u16)
DEFINE_PLAIN(u32, u64)
DEFINE_PLAIN(u64, u8)
DEFINE_PLAIN(u64, u16)
DEFINE_PLAIN(u64, u32)
DEFINE_PLAIN(f32, f64)
DEFINE_PLAIN(f64, f32)

#define DEFINE_TRUTH(source) DEFINE_LOOP(source##_to_bool, source, u8, x != 0)

DEFINE_TRUTH(u8)
DEFINE_TRUTH(u16)
DEFINE_TRUTH(u32)
DEFINE_TRUTH(u64)
DEFINE_TRUTH(f32)
DEFINE_TRUTH(f64)

/* Truncates and saturates. `highest` may round up to a power of two as a float; such values are
 * kept from the conversion, for which they would be out of range. */
#define DEFINE_TRUNCATION(source, target, lowest, highest)                \
    MT_INLINE target truncate_##source##_to_##target(source x)            \
    {                                                                     \
        source inside = x < (source)(highest) ? x : 0;                    \
        inside = inside > (source)(lowest) ? inside : (source)(lowest);   \
        target overflow = (target)(x >= (source)(highest) ? highest : 0); \
        return (target)((target)inside | overflow);                       \
    }                                                                     \
    DEFINE_LOOP(source##_to_##target, source, target, truncate_##source##_to_##target(x))

#define DEFINE_INTEGER(type, lowest, highest)                                                  \
    DEFINE_PLAIN(type, f32)                                                                    \
    DEFINE_PLAIN(type, f64)                                                                    \
    DEFINE_TRUNCATION(f32, type, lowest, highest)                                              \
    DEFINE_TRUNCATION(f64, type, lowest, highest)                                              \
    static void clamp_##type(void *to, const void *from, int64_t count, int64_t low, u64 high) \
    {                                                                                          \
        MT_INDEPENDENT_LOOP                                                                    \
        for (int64_t i = 0; i < count; i++) {                                                  \
            type x = ((const type *)from)[i];                                                  \
            x = x > (type)low ? x : (type)low;                                                 \
            ((type *)to)[i] = x < (type)high ? x : (type)high;                                 \
        }                                                                                      \
    }

DEFINE_INTEGER(i8, INT8_MIN, INT8_MAX)
DEFINE_INTEGER(i16, INT16_MIN, INT16_MAX)
DEFINE_INTEGER(i32, INT32_MIN, INT32_MAX)
DEFINE_INTEGER(i64, INT64_MIN, INT64_MAX)
DEFINE_INTEGER(u8, 0, UINT8_MAX)
DEFINE_INTEGER(u16, 0, UINT16_MAX)
DEFINE_INTEGER(u32, 0, UINT32_MAX)
DEFINE_INTEGER(u64, 0, UINT64_MAX)

#define EXACT_IN_F64 (INT64_C(1) << 53)

DEFINE_LOOP(f64_to_odd, f64, f32, float32_to_odd(x))
DEFINE_LOOP(u64_to_odd, u64, f64, x < EXACT_IN_F64 ? x : sticky_bits(x))
DEFINE_LOOP(i64_to_odd, i64, f64,
            x > -EXACT_IN_F64 && x < EXACT_IN_F64 ? x : (i64)sticky_bits((u64)x))

DEFINE_LOOP(f32_to_bf16, f32, u16, encode_bfloat16(x))
DEFINE_LOOP(f32_to_e4m3, f32, u8, encode(x, E4M3FN))
DEFINE_LOOP(f32_to_e5m2, f32, u8, encode(x, E5M2))
DEFINE_LOOP(bf16_to_f32, u16, u32, (u32)x << 16)
DEFINE_LOOP(e4m3_to_f32, u8, f32, decode(x, E4M3FN))
DEFINE_LOOP(e5m2_to_f32, u8, f32, decode(x, E5M2))

#if defined(MT_USE_AVX512)
#define HALF_LANES 16
#define NARROW(to, from) \
    _mm256_storeu_si256((void *)(to), _mm512_cvtps_ph(_mm512_loadu_ps(from), 0))
#define WIDEN(to, from) \
    _mm512_storeu_ps(to, _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(from))))
#elif defined(MT_USE_AVX2)
#define HALF_LANES 8
#define NARROW(to, from) _mm_storeu_si128((void *)(to), _mm256_cvtps_ph(_mm256_loadu_ps(from), 0))
#define WIDEN(to, from) _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(from))))
#elif defined(MT_USE_NEON)
#define HALF_LANES 4
#define NARROW(to, from) vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(from))))
#define WIDEN(to, from) vst1q_f32(to, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from))))
#endif

#ifdef HALF_LANES
#define DEFINE_BY_INSTRUCTION(name, source, target, convert)                          \
    static void name(void *to, const void *from, int64_t count)                       \
    {                                                                                 \
        int64_t i = 0;                                                                \
        for (; i + HALF_LANES <= count; i += HALF_LANES)                              \
            convert((target *)to + i, (const source *)from + i);                      \
        if (i == count)                                                               \
            return;                                                                   \
        source rest[HALF_LANES] = {0};                                                \
        target converted[HALF_LANES];                                                 \
        memcpy(rest, (const source *)from + i, (size_t)(count - i) * sizeof(source)); \
        convert(converted, rest);                                                     \
        memcpy((target *)to + i, converted, (size_t)(count - i) * sizeof(target));    \
    }

DEFINE_BY_INSTRUCTION(f32_to_f16, f32, u16, NARROW)
DEFINE_BY_INSTRUCTION(f16_to_f32, u16, f32, WIDEN)
#else
DEFINE_LOOP(f32_to_f16, f32, u16, encode(x, FLOAT16))
DEFINE_LOOP(f16_to_f32, u16, f32, decode(x, FLOAT16))
#endif

#define DEFINE_COMPLEX(name, part, other_name, other_part)                        \
    static void name##_to_##part(void *to, const void *from, int64_t count)       \
    {                                                                             \
        MT_INDEPENDENT_LOOP                                                       \
        for (int64_t i = 0; i < count; i++)                                       \
            ((part *)to)[i] = ((const part *)from)[2 * i];                        \
    }                                                                             \
    static void part##_to_##name(void *to, const void *from, int64_t count)       \
    {                                                                             \
        MT_INDEPENDENT_LOOP                                                       \
        for (int64_t i = 0; i < count; i++) {                                     \
            ((part *)to)[2 * i] = ((const part *)from)[i];                        \
            ((part *)to)[2 * i + 1] = 0;                                          \
        }                                                                         \
    }                                                                             \
    static void name##_to_bool(void *to, const void *from, int64_t count)         \
    {                                                                             \
        const part *parts = from;                                                 \
        MT_INDEPENDENT_LOOP                                                       \
        for (int64_t i = 0; i < count; i++)                                       \
            ((u8 *)to)[i] = (parts[2 * i] != 0) | (parts[2 * i + 1] != 0);        \
    }                                                                             \
    static void name##_to_##other_name(void *to, const void *from, int64_t count) \
    {                                                                             \
        part##_to_##other_part(to, from, 2 * count);                              \
    }

DEFINE_COMPLEX(c64, f32, c128, f64)
DEFINE_COMPLEX(c128, f64, c64, f32)

#define TO_INTEGER(bits, loop) [MT_INT##bits] = loop, [MT_UINT##bits] = loop

/* NULL stands at the source's own size, where the bits stay as they are. */
#define FROM_INTEGER(type, bits, to_8, to_16, to_32, to_64)                               \
    {                                                                                     \
        [MT_BOOL] = u##bits##_to_bool, TO_INTEGER(8, to_8), TO_INTEGER(16, to_16),        \
        TO_INTEGER(32, to_32),                                                            \
        TO_INTEGER(64, to_64), [MT_FLOAT32] = type##_to_f32, [MT_FLOAT64] = type##_to_f64 \
    }

#define FROM_FLOAT(type)                                                               \
    [MT_BOOL] = type##_to_bool, [MT_INT8] = type##_to_i8, [MT_INT16] = type##_to_i16,  \
    [MT_INT32] = type##_to_i32, [MT_INT64] = type##_to_i64, [MT_UINT8] = type##_to_u8, \
    [MT_UINT16] = type##_to_u16, [MT_UINT32] = type##_to_u32, [MT_UINT64] = type##_to_u64

/* clang-format off */
const mt_cast_kernels MT_AT_LEVEL(mt_casts) = {
    .direct = {
        [MT_BOOL] = {TO_INTEGER(8, u8_to_bool)},
        [MT_INT8] = FROM_INTEGER(i8, 8, NULL, i8_to_u16, i8_to_u32, i8_to_u64),
        [MT_INT16] = FROM_INTEGER(i16, 16, u16_to_u8, NULL, i16_to_u32, i16_to_u64),
        [MT_INT32] = FROM_INTEGER(i32, 32, u32_to_u8, u32_to_u16, NULL, i32_to_u64),
        [MT_INT64] = FROM_INTEGER(i64, 64, u64_to_u8, u64_to_u16, u64_to_u32, NULL),
        [MT_UINT8] = FROM_INTEGER(u8, 8, NULL, u8_to_u16, u8_to_u32, u8_to_u64),
        [MT_UINT16] = FROM_INTEGER(u16, 16, u16_to_u8, NULL, u16_to_u32, u16_to_u64),
        [MT_UINT32] = FROM_INTEGER(u32, 32, u32_to_u8, u32_to_u16, NULL, u32_to_u64),
        [MT_UINT64] = FROM_INTEGER(u64, 64, u64_to_u8, u64_to_u16, u64_to_u32, NULL),
        [MT_FLOAT16] = {[MT_FLOAT32] = f16_to_f32},
        [MT_BFLOAT16] = {[MT_FLOAT32] = bf16_to_f32},
        [MT_FLOAT8_E4M3FN] = {[MT_FLOAT32] = e4m3_to_f32},
        [MT_FLOAT8_E5M2] = {[MT_FLOAT32] = e5m2_to_f32},
        [MT_FLOAT32] = {FROM_FLOAT(f32), [MT_FLOAT64] = f32_to_f64, [MT_COMPLEX64] = f32_to_c64,
                        [MT_FLOAT16] = f32_to_f16, [MT_BFLOAT16] = f32_to_bf16,
                        [MT_FLOAT8_E4M3FN] = f32_to_e4m3, [MT_FLOAT8_E5M2] = f32_to_e5m2},
        [MT_FLOAT64] = {FROM_FLOAT(f64), [MT_FLOAT32] = f64_to_f32, [MT_COMPLEX128] = f64_to_c128},
        [MT_COMPLEX64] = {[MT_BOOL] = c64_to_bool, [MT_FLOAT32] = c64_to_f32,
                          [MT_COMPLEX128] = c64_to_c128},
        [MT_COMPLEX128] = {[MT_BOOL] = c128_to_bool, [MT_FLOAT64] = c128_to_f64,
                           [MT_COMPLEX64] = c128_to_c64},
    },
    .to_odd = {[MT_INT64] = i64_to_odd, [MT_UINT64] = u64_to_odd, [MT_FLOAT64] = f64_to_odd},
    .clamp = {[MT_INT8] = clamp_i8, [MT_INT16] = clamp_i16, [MT_INT32] = clamp_i32,
              [MT_INT64] = clamp_i64, [MT_UINT8] = clamp_u8, [MT_UINT16] = clamp_u16,
              [MT_UINT32] = clamp_u32, [MT_UINT64] = clamp_u64},
};
/* clang-format on */
