/* Element types, and how they promote. */
#ifndef MT_CORE_DTYPE_H
#define MT_CORE_DTYPE_H

#include "moontensor.h"
#include "base/compiler.h"

MT_HIDE_BEGIN

enum {
#define DTYPE(dtype, ...) dtype##_ROW,
#include "core/dtype_rows.h"
    MT_DTYPE_COUNT
};

#define MT_NO_DTYPE ((mt_dtype)MT_DTYPE_COUNT)

/* Bits, so that a set of kinds is their union. */
typedef enum mt_kind {
    MT_KIND_BOOL = 1,
    MT_KIND_SIGNED = 2,
    MT_KIND_UNSIGNED = 4,
    MT_KIND_FLOAT = 8, /* 16 bits and up */
    MT_KIND_COMPLEX = 16,
    MT_KIND_FLOAT8 = 32, /* stored, exchanged and cast, but not computed with */
    MT_KIND_INTEGER = MT_KIND_SIGNED | MT_KIND_UNSIGNED,
    MT_KIND_INEXACT = MT_KIND_FLOAT | MT_KIND_COMPLEX
} mt_kind;

typedef struct mt_dtype_info {
    const char *name;
    uint8_t size, alignment, kind;
} mt_dtype_info;

extern const mt_dtype_info mt_dtypes[MT_DTYPE_COUNT];

static inline const char *mt_dtype_name(mt_dtype dtype)
{
    return mt_dtypes[dtype].name;
}

static inline int64_t mt_dtype_size(mt_dtype dtype)
{
    return mt_dtypes[dtype].size;
}

static inline bool mt_dtype_is(mt_dtype dtype, unsigned kinds)
{
    return (mt_dtypes[dtype].kind & kinds) != 0;
}

/* MT_NO_DTYPE when no dtype has that name. */
mt_dtype mt_dtype_named(const char *name, size_t length);

/* NumPy 2's promotion. bfloat16 with float16 is float32. A float8 promotes only with itself, and
 * any other pair that includes one gives MT_NO_DTYPE. */
mt_dtype mt_dtype_promote(mt_dtype a, mt_dtype b);

/* The smallest inexact dtype that holds `dtype`'s values, as NumPy's sqrt chooses it. */
mt_dtype mt_dtype_inexact(mt_dtype dtype);

/* The dtype that arithmetic runs in: float32 for the 16-bit floats, else `dtype`. */
mt_dtype mt_dtype_widened(mt_dtype dtype);

/* The dtype of a complex number's parts; any other dtype is its own. */
mt_dtype mt_dtype_real(mt_dtype dtype);

/* Whether a result of `from` may go into an `out` of `to`: it never moves down the order bool,
 * integer, float, complex. */
bool mt_dtype_fits_kind(mt_dtype from, mt_dtype to);

/* The range of an integer dtype. */
int64_t mt_dtype_lowest(mt_dtype dtype);
uint64_t mt_dtype_highest(mt_dtype dtype);

typedef struct mt_float_format {
    int precision;      /* in bits, the hidden one included */
    int least_exponent; /* the smallest subnormal is 2 to this power */
    double largest;
    /* Only for a float narrower than float32: the bits that follow those of `largest`, which mean
     * infinity unless they are also `nan`, and the bits that a NaN is stored as. */
    uint16_t overflow, nan;
} mt_float_format;

/* A complex dtype has the format of its parts. bool and the integers have float64's. */
extern const mt_float_format mt_float_formats[MT_DTYPE_COUNT];

MT_HIDE_END

#endif
