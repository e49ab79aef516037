#include "core/dtype.h"

#include <float.h>
#include <string.h>

#define PARTS(kind) ((kind) == MT_KIND_COMPLEX ? 2 : 1)

const mt_dtype_info mt_dtypes[MT_DTYPE_COUNT] = {
#define DTYPE(dtype, name, kind, type, ...) \
    [dtype] = {name, sizeof(type) * PARTS(MT_KIND_##kind), sizeof(type), MT_KIND_##kind},
#include "core/dtype_rows.h"
};

const mt_float_format mt_float_formats[MT_DTYPE_COUNT] = {
#define DTYPE(dtype, name, kind, type, dlpack_name, dlpack_code, safetensors, ...) \
    [dtype] = {__VA_ARGS__},
#include "core/dtype_rows.h" /* NOLINT(readability-duplicate-include) */
};

mt_dtype mt_dtype_named(const char *name, size_t length)
{
    /* Starting from the commonest, since this is on the path of
     * tn.zeros(4, "float32"). */
    for (int k = 0; k < MT_DTYPE_COUNT && length > 0; k++) {
        mt_dtype dtype = (mt_dtype)((MT_FLOAT32 + k) % MT_DTYPE_COUNT);
        const char *known = mt_dtypes[dtype].name;
        if (known[0] == name[0] && strlen(known) == length && memcmp(known, name, length) == 0)
            return dtype;
    }
    return MT_NO_DTYPE;
}

static int rank_of(mt_dtype dtype)
{
    if (mt_dtype_is(dtype, MT_KIND_COMPLEX))
        return 3;
    if (mt_dtype_is(dtype, MT_KIND_FLOAT | MT_KIND_FLOAT8))
        return 2;
    return mt_dtype_is(dtype, MT_KIND_INTEGER);
}

static mt_dtype larger(mt_dtype a, mt_dtype b)
{
    return mt_dtype_size(a) >= mt_dtype_size(b) ? a : b;
}

static mt_dtype promote_integers(mt_dtype a, mt_dtype b)
{
    if (mt_dtypes[a].kind == mt_dtypes[b].kind)
        return larger(a, b);
    mt_dtype with_sign = mt_dtype_is(a, MT_KIND_SIGNED) ? a : b;
    mt_dtype without = with_sign == a ? b : a;
    if (without == MT_UINT64)
        return MT_FLOAT64;
    return larger(with_sign, (mt_dtype)(MT_INT16 + (without - MT_UINT8)));
}

/* `a` is a float, and `b` a float or an integer. */
static mt_dtype promote_reals(mt_dtype a, mt_dtype b)
{
    if (a == b || mt_dtype_size(b) == 1)
        return a;
    return larger(MT_FLOAT32, larger(a, mt_dtype_inexact(b)));
}

mt_dtype mt_dtype_promote(mt_dtype a, mt_dtype b)
{
    if (a == b)
        return a;
    if (a == MT_NO_DTYPE || b == MT_NO_DTYPE || mt_dtype_is(a, MT_KIND_FLOAT8) ||
        mt_dtype_is(b, MT_KIND_FLOAT8))
        return MT_NO_DTYPE;
    mt_dtype high = rank_of(a) >= rank_of(b) ? a : b;
    mt_dtype low = high == a ? b : a;
    if (low == MT_BOOL)
        return high;
    if (mt_dtype_is(high, MT_KIND_INTEGER))
        return promote_integers(high, low);
    mt_dtype real = promote_reals(mt_dtype_real(high), mt_dtype_real(low));
    if (mt_dtype_is(high, MT_KIND_FLOAT))
        return real;
    return real == MT_FLOAT64 ? MT_COMPLEX128 : MT_COMPLEX64;
}

mt_dtype mt_dtype_inexact(mt_dtype dtype)
{
    if (rank_of(dtype) >= 2)
        return dtype;
    if (mt_dtype_size(dtype) == 1)
        return MT_FLOAT16;
    return mt_dtype_size(dtype) == 2 ? MT_FLOAT32 : MT_FLOAT64;
}

mt_dtype mt_dtype_widened(mt_dtype dtype)
{
    return mt_dtype_is(dtype, MT_KIND_FLOAT) && mt_dtype_size(dtype) == 2 ? MT_FLOAT32 : dtype;
}

mt_dtype mt_dtype_real(mt_dtype dtype)
{
    if (dtype == MT_COMPLEX64)
        return MT_FLOAT32;
    return dtype == MT_COMPLEX128 ? MT_FLOAT64 : dtype;
}

bool mt_dtype_fits_kind(mt_dtype from, mt_dtype to)
{
    return rank_of(from) <= rank_of(to);
}

int64_t mt_dtype_lowest(mt_dtype dtype)
{
    return mt_dtype_is(dtype, MT_KIND_SIGNED) ? -(int64_t)mt_dtype_highest(dtype) - 1 : 0;
}

uint64_t mt_dtype_highest(mt_dtype dtype)
{
    return UINT64_MAX >> (64 - 8 * mt_dtype_size(dtype) + mt_dtype_is(dtype, MT_KIND_SIGNED));
}
