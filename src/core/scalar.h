/* One value, apart from any dtype. */
#ifndef MT_CORE_SCALAR_H
#define MT_CORE_SCALAR_H

#include "base/context.h"
#include "base/text.h"
#include "core/dtype.h"

MT_HIDE_BEGIN

typedef struct mt_complex64 {
    float re, im;
} mt_complex64;

typedef struct mt_complex128 {
    double re, im;
} mt_complex128;

/* Room for one element of any dtype. */
typedef struct mt_element {
    _Alignas(8) char bytes[16];
} mt_element;

typedef struct mt_scalar {
    mt_kind kind; /* BOOL and SIGNED use `integer`, UNSIGNED `natural`, FLOAT `re`, COMPLEX both */
    union {
        int64_t integer;
        uint64_t natural; /* above INT64_MAX only: smaller values are SIGNED */
        struct {
            double re, im;
        };
    };
} mt_scalar;

static inline mt_scalar mt_scalar_of_integer(int64_t value)
{
    return (mt_scalar){.kind = MT_KIND_SIGNED, .integer = value};
}

static inline mt_scalar mt_scalar_of_double(double value)
{
    return (mt_scalar){.kind = MT_KIND_FLOAT, .re = value};
}

mt_scalar mt_scalar_load(mt_dtype dtype, const void *element);

/* Whether mt_scalar_store would succeed. */
bool mt_scalar_fits(mt_scalar value, mt_dtype dtype);

/* Floats round and bool takes the value's truth. It fails, and writes nothing, for a finite value
 * beyond the dtype's range, and for a fraction, NaN or infinity in an integer dtype. */
mt_status mt_scalar_store(mt_context *context, mt_scalar value, mt_dtype dtype, void *element);

/* The same for a dtype that is not an integer, but beyond its range a value becomes an infinity. */
void mt_scalar_round(mt_scalar value, mt_dtype dtype, void *element);

/* The real part, rounded. */
double mt_scalar_to_double(mt_scalar value);

/* Whether mt_scalar_to_double loses nothing of an integer. */
bool mt_scalar_is_exact_double(mt_scalar value);

/* Reads an optionally signed decimal integer that fits int64 or uint64. */
bool mt_scalar_parse_integer(const char *text, size_t length, mt_scalar *value);

mt_text mt_scalar_text(mt_scalar value);

MT_HIDE_END

#endif
