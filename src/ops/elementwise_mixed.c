#include "ops/elementwise_mixed.h"

#include "base/checked.h"

#include <math.h>

#define CHUNK 256
#define ORDER(a, b) ((float)(((a) > (b)) - ((a) < (b))))

static float signed_to_unsigned(int64_t a, uint64_t b)
{
    return (float)(((a >= 0) & ((uint64_t)a > b)) - ((a < 0) | ((uint64_t)a < b)));
}

/* Rounding keeps order, so only a tie after rounding needs a closer look. */
static float signed_to_float(int64_t a, double b)
{
    if ((double)a != b)
        return isnan(b) ? NAN : ORDER((double)a, b);
    return b == 0x1p63 ? -1 : ORDER(a, (int64_t)b);
}

static float unsigned_to_float(uint64_t a, double b)
{
    if ((double)a != b)
        return isnan(b) ? NAN : ORDER((double)a, b);
    return b == 0x1p64 ? -1 : ORDER(a, (uint64_t)b);
}

#define DEFINE_COMPARISON(name, first, second, order)                                           \
    static void name(void *const *operands, int64_t count, const void *parameters)              \
    {                                                                                           \
        const mt_kernel *compare = parameters;                                                  \
        float orders[CHUNK], zeros[CHUNK] = {0};                                                \
        for (int64_t done = 0; done < count; done += CHUNK) {                                   \
            int64_t length = mt_min(CHUNK, count - done);                                       \
            for (int64_t i = 0; i < length; i++) {                                              \
                first a = ((const first *)operands[1])[done + i];                               \
                second b = ((const second *)operands[2])[done + i];                             \
                orders[i] = order;                                                              \
            }                                                                                   \
            (*compare)((void *[]){(uint8_t *)operands[0] + done, orders, zeros}, length, NULL); \
        }                                                                                       \
    }

DEFINE_COMPARISON(signed_with_unsigned, int64_t, uint64_t, signed_to_unsigned(a, b))
DEFINE_COMPARISON(unsigned_with_signed, uint64_t, int64_t, -signed_to_unsigned(b, a))
DEFINE_COMPARISON(signed_with_float, int64_t, double, signed_to_float(a, b))
DEFINE_COMPARISON(float_with_signed, double, int64_t, -signed_to_float(b, a))
DEFINE_COMPARISON(unsigned_with_float, uint64_t, double, unsigned_to_float(a, b))
DEFINE_COMPARISON(float_with_unsigned, double, uint64_t, -unsigned_to_float(b, a))

mt_kernel mt_mixed_comparison(mt_dtype a, mt_dtype b)
{
    if (a == MT_INT64)
        return b == MT_UINT64 ? signed_with_unsigned : signed_with_float;
    if (a == MT_UINT64)
        return b == MT_INT64 ? unsigned_with_signed : unsigned_with_float;
    return b == MT_INT64 ? float_with_signed : float_with_unsigned;
}
