/* The least and the greatest element, and where each first occurs. A NaN beats every number, except
 * in nanmin and nanmax. */
#ifndef MT_KERNEL_REDUCE_EXTREMES_H
#define MT_KERNEL_REDUCE_EXTREMES_H

#include "base/checked.h"
#include "kernel/reduce/truth.h"

#define LEAST(a, b) ((b) < (a) ? (b) : (a))
#define GREATEST(a, b) ((b) > (a) ? (b) : (a))
#define LEAST_OR_NAN(a, b) (((b) < (a)) | ((b) != (b)) ? (b) : (a))
#define GREATEST_OR_NAN(a, b) (((b) > (a)) | ((b) != (b)) ? (b) : (a))
#define LEAST_NUMBER(a, b) (((b) < (a)) | ((a) != (a)) ? (b) : (a))
#define GREATEST_NUMBER(a, b) (((b) > (a)) | ((a) != (a)) ? (b) : (a))

/* Whether a later `b` displaces `a`. */
#define BELOW(b, a) ((b) < (a))
#define ABOVE(b, a) ((b) > (a))
#define BELOW_OR_NAN(b, a) (!((b) >= (a)) & ((a) == (a)))
#define ABOVE_OR_NAN(b, a) (!((b) <= (a)) & ((a) == (a)))

/* The cell of argmin and argmax. */
typedef struct located {
    int64_t position;
    union {
        uint8_t boolean;
        int8_t int8;
        int16_t int16;
        int32_t int32;
        int64_t int64;
        uint8_t uint8;
        uint16_t uint16;
        uint32_t uint32;
        uint64_t uint64;
        float float32;
        double float64;
    };
} located;

static void finish_positions(void *results, const void *cells, int64_t count,
                             const mt_reduce_ending *ending)
{
    int64_t base = ending->base;
    for (int64_t i = 0; i < count; i++)
        ((int64_t *)results)[i] = ((const located *)cells)[i].position + base;
}

/* Finds the best stretch of a row by `extreme`, and then searches only that one. */
#define DEFINE_LOCATE_ACROSS(name, field, element, extreme, find, beats)                     \
    static void name##_across(void *cells, const mt_reduce_block *block)                     \
    {                                                                                        \
        const int64_t stretch = 4096 / sizeof(element), count = block->columns;              \
        for (int64_t row = 0; row < block->rows; row++) {                                    \
            const element *x = row_of(block, row);                                           \
            element best = extreme(x, mt_min(stretch, count));                               \
            int64_t start = 0;                                                               \
            for (int64_t at = stretch; at < count; at += stretch) {                          \
                element next = extreme(x + at, mt_min(stretch, count - at));                 \
                start = beats(next, best) ? at : start;                                      \
                best = beats(next, best) ? next : best;                                      \
            }                                                                                \
            located *cell = (located *)cells + row;                                          \
            cell->position = block->position + start + find(x + start, count - start, best); \
            cell->field = best;                                                              \
        }                                                                                    \
    }

/* Rows are counted in the elements' own type, so that both fit the same lanes. */
#define DEFINE_LOCATE_DOWN(name, field, element, lift, beats)                                    \
    static void name##_down(void *cells, const mt_reduce_block *block)                           \
    {                                                                                            \
        element best[256], best_row[256];                                                        \
        for (int64_t first = 0; first < block->columns; first += 256) {                          \
            int64_t count = mt_min(256, block->columns - first);                                 \
            for (int64_t i = 0; i < count; i++) {                                                \
                best[i] = lift(((const element *)block->data)[first + i]);                       \
                best_row[i] = 0;                                                                 \
            }                                                                                    \
            for (int64_t row = 1; row < block->rows; row++) {                                    \
                const element *x = (const element *)row_of(block, row) + first;                  \
                MT_INDEPENDENT_LOOP                                                              \
                for (int64_t i = 0; i < count; i++) {                                            \
                    element next = lift(x[i]), old = best[i], old_row = best_row[i];             \
                    best_row[i] = beats(next, old) ? (element)row : old_row;                     \
                    best[i] = beats(next, old) ? next : old;                                     \
                }                                                                                \
            }                                                                                    \
            for (int64_t i = 0; i < count; i++) {                                                \
                ((located *)cells)[first + i].position = block->position + (int64_t)best_row[i]; \
                ((located *)cells)[first + i].field = best[i];                                   \
            }                                                                                    \
        }                                                                                        \
    }

#define DEFINE_LOCATE(name, field, element, lift, extreme, find, beats)     \
    DEFINE_LOCATE_ACROSS(name, field, element, extreme, find, beats)        \
    DEFINE_LOCATE_DOWN(name, field, element, lift, beats)                   \
    static void name##_merge(void *cells, const void *later, int64_t count) \
    {                                                                       \
        located *a = cells;                                                 \
        const located *b = later;                                           \
        for (int64_t i = 0; i < count; i++)                                 \
            a[i] = *(beats(b[i].field, a[i].field) ? &b[i] : &a[i]);        \
    }                                                                       \
    static const mt_reducer name = REDUCER(name, finish_positions, located, MT_INT64);

static int64_t find_bool(const uint8_t *x, int64_t count, uint8_t value)
{
    return value ? first_true(x, count) : first_false(x, count);
}

DEFINE_LOCATE(argmin_bool, boolean, uint8_t, TRUTH, all_bool_row, find_bool, BELOW)
DEFINE_LOCATE(argmax_bool, boolean, uint8_t, TRUTH, any_bool_row, find_bool, ABOVE)

/* The searches stop at the last element even if another thread has overwritten what they seek. */
#define DEFINE_INTEGER_FIND(type)                                                            \
    MT_NOINLINE static int64_t find_##type(const type##_t *x, int64_t count, type##_t value) \
    {                                                                                        \
        int64_t at = 0;                                                                      \
        for (; at + 32 < count; at += 32) {                                                  \
            type##_t found = 0;                                                              \
            for (int i = 0; i < 32; i++)                                                     \
                found |= x[at + i] == value ? (type##_t) ~0ULL : 0;                          \
            if (found)                                                                       \
                break;                                                                       \
        }                                                                                    \
        while (at < count - 1 && x[at] != value)                                             \
            at++;                                                                            \
        return at;                                                                           \
    }

/* Four quarters at once, since one chain of comparisons would wait on itself. */
#define DEFINE_INTEGER_EXTREME(name, type, dtype, join, beats)               \
    MT_NOINLINE static type##_t name##_row(const type##_t *x, int64_t count) \
    {                                                                        \
        const int64_t lanes = MT_VECTOR_BYTES / sizeof *x;                   \
        int64_t quarter = count / (4 * lanes) * lanes;                       \
        type##_t a = x[0], b = a, c = a, d = a;                              \
        for (int64_t i = 0; i < quarter; i++) {                              \
            a = join(a, x[i]);                                               \
            b = join(b, x[i + quarter]);                                     \
            c = join(c, x[i + 2 * quarter]);                                 \
            d = join(d, x[i + 3 * quarter]);                                 \
        }                                                                    \
        b = join(a, b);                                                      \
        d = join(c, d);                                                      \
        a = join(b, d);                                                      \
        for (int64_t i = 4 * quarter; i < count; i++)                        \
            a = join(a, x[i]);                                               \
        return a;                                                            \
    }                                                                        \
    DEFINE_FOLD(name, type##_t, type##_t, dtype, SAME, join)                 \
    DEFINE_LOCATE(arg##name, type, type##_t, SAME, name##_row, find_##type, beats)

#define DEFINE_INTEGER_EXTREMES(type, dtype)                      \
    DEFINE_INTEGER_FIND(type)                                     \
    DEFINE_INTEGER_EXTREME(min_##type, type, dtype, LEAST, BELOW) \
    DEFINE_INTEGER_EXTREME(max_##type, type, dtype, GREATEST, ABOVE)

DEFINE_INTEGER_EXTREMES(int8, MT_INT8)
DEFINE_INTEGER_EXTREMES(int16, MT_INT16)
DEFINE_INTEGER_EXTREMES(int32, MT_INT32)
DEFINE_INTEGER_EXTREMES(int64, MT_INT64)
DEFINE_INTEGER_EXTREMES(uint8, MT_UINT8)
DEFINE_INTEGER_EXTREMES(uint16, MT_UINT16)
DEFINE_INTEGER_EXTREMES(uint32, MT_UINT32)
DEFINE_INTEGER_EXTREMES(uint64, MT_UINT64)

/* The lanes in which either vector has a NaN. */
#if defined(MT_USE_AVX2)
#define UNORDERED32(a, b) ((mt_vi32)_mm256_cmp_ps(a, b, _CMP_UNORD_Q))
#define UNORDERED64(a, b) ((mt_vi64)_mm256_cmp_pd(a, b, _CMP_UNORD_Q))
#elif defined(MT_USE_AVX512)
#define UNORDERED32(a, b) ((mt_vi32)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q)))
#define UNORDERED64(a, b) ((mt_vi64)_mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q)))
#else
#define UNORDERED32(a, b) (MT_MASK32((a) != (a)) | MT_MASK32((b) != (b)))
#define UNORDERED64(a, b) (MT_MASK64((a) != (a)) | MT_MASK64((b) != (b)))
#endif

#define DEFINE_FLOAT_FIND(bits, scalar)                                                 \
    MT_INLINE mt_vi##bits matches##bits(const scalar *x, int vector, scalar value)      \
    {                                                                                   \
        return MT_MASK##bits(mt_f##bits##_load(x + vector * LANES_OF(bits)) ==          \
                             mt_f##bits##_splat(value));                                \
    }                                                                                   \
    static int64_t find_float##bits(const scalar *x, int64_t count, scalar value)       \
    {                                                                                   \
        int64_t at = 0;                                                                 \
        if (isnan(value)) {                                                             \
            while (at < count - 1 && !isnan(x[at]))                                     \
                at++;                                                                   \
            return at;                                                                  \
        }                                                                               \
        for (; at + 4 * LANES_OF(bits) < count; at += 4 * LANES_OF(bits))               \
            if (mt_mask##bits##_bits(                                                   \
                    matches##bits(x + at, 0, value) | matches##bits(x + at, 1, value) | \
                    matches##bits(x + at, 2, value) | matches##bits(x + at, 3, value))) \
                break;                                                                  \
        while (at + LANES_OF(bits) < count &&                                           \
               !mt_mask##bits##_bits(matches##bits(x + at, 0, value)))                  \
            at += LANES_OF(bits);                                                       \
        while (at < count - 1 && x[at] != value)                                        \
            at++;                                                                       \
        return at;                                                                      \
    }

/* name_numbers gives the extreme of at least a vector of elements, passing over NaNs but noting
 * them. Its last vector may overlap the one before, which changes no extreme. */
#define DEFINE_FLOAT_SCAN(name, bits, scalar, worst, pick, join)                              \
    DEFINE_LANE_FOLD(name##_lanes, bits, scalar, join)                                        \
    MT_INLINE scalar name##_numbers(const scalar *x, int64_t count, bool *has_nan)            \
    {                                                                                         \
        const int64_t lanes = LANES_OF(bits);                                                 \
        mt_vf##bits last = mt_f##bits##_load(x + count - lanes), best[4];                     \
        mt_vi##bits nans = UNORDERED##bits(last, last);                                       \
        best[0] = best[1] = best[2] = best[3] = pick(last, mt_f##bits##_splat(worst));        \
        int64_t at = 0;                                                                       \
        for (; at + 4 * lanes <= count; at += 4 * lanes) {                                    \
            mt_vf##bits a = mt_f##bits##_load(x + at), b = mt_f##bits##_load(x + at + lanes); \
            mt_vf##bits c = mt_f##bits##_load(x + at + 2 * lanes);                            \
            mt_vf##bits d = mt_f##bits##_load(x + at + 3 * lanes);                            \
            best[0] = pick(a, best[0]), best[1] = pick(b, best[1]);                           \
            best[2] = pick(c, best[2]), best[3] = pick(d, best[3]);                           \
            nans |= UNORDERED##bits(a, b) | UNORDERED##bits(c, d);                            \
        }                                                                                     \
        for (; at + lanes < count; at += lanes) {                                             \
            mt_vf##bits a = mt_f##bits##_load(x + at);                                        \
            best[0] = pick(a, best[0]);                                                       \
            nans |= UNORDERED##bits(a, a);                                                    \
        }                                                                                     \
        *has_nan = mt_mask##bits##_bits(nans) != 0;                                           \
        return name##_lanes(pick(pick(best[0], best[1]), pick(best[2], best[3])));            \
    }

#define DEFINE_FLOAT_EXTREME(name, bits, scalar, worst, pick, join, beats)                 \
    DEFINE_FLOAT_SCAN(name, bits, scalar, worst, pick, join)                               \
    DEFINE_ROW(name##_plain, scalar, scalar, worst, SAME, join##_OR_NAN)                   \
    DEFINE_ROW(nan##name##_plain, scalar, scalar, NAN, SAME, join##_NUMBER)                \
    MT_INLINE scalar name##_row(const scalar *x, int64_t count)                            \
    {                                                                                      \
        bool has_nan = false;                                                              \
        if (count < LANES_OF(bits))                                                        \
            return name##_plain_row(x, count);                                             \
        scalar best = name##_numbers(x, count, &has_nan);                                  \
        return has_nan ? NAN : best;                                                       \
    }                                                                                      \
    static scalar nan##name##_row(const scalar *x, int64_t count)                          \
    {                                                                                      \
        bool has_nan = false;                                                              \
        scalar best = count < LANES_OF(bits) ? worst : name##_numbers(x, count, &has_nan); \
        return best == worst ? nan##name##_plain_row(x, count) : best;                     \
    }                                                                                      \
    DEFINE_FOLD(name, scalar, scalar, MT_FLOAT##bits, SAME, join##_OR_NAN)                 \
    DEFINE_FOLD(nan##name, scalar, scalar, MT_FLOAT##bits, SAME, join##_NUMBER)            \
    DEFINE_LOCATE(arg##name, float##bits, scalar, SAME, name##_row, find_float##bits, beats)

#define DEFINE_FLOAT_EXTREMES(bits, scalar)                                                    \
    DEFINE_FLOAT_FIND(bits, scalar)                                                            \
    DEFINE_FLOAT_EXTREME(min_float##bits, bits, scalar, INFINITY, mt_f##bits##_min, LEAST,     \
                         BELOW_OR_NAN)                                                         \
    DEFINE_FLOAT_EXTREME(max_float##bits, bits, scalar, -INFINITY, mt_f##bits##_max, GREATEST, \
                         ABOVE_OR_NAN)

DEFINE_FLOAT_EXTREMES(32, float)
DEFINE_FLOAT_EXTREMES(64, double)

#endif
