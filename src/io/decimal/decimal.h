/* Decimal numbers to and from text, exactly and whatever the locale. `powers` is always the table
 * from mt_powers_of_ten. */
#ifndef MT_IO_DECIMAL_DECIMAL_H
#define MT_IO_DECIMAL_DECIMAL_H

#include "core/scalar.h"
#include "io/decimal/powers.h"

MT_HIDE_BEGIN

/* `significand` times 10 to the power `exponent`. It borrows the text. */
typedef struct mt_decimal {
    const char *first, *last; /* the digits, with any mark among them */
    uint64_t significand;     /* the first 19 that matter */
    int64_t exponent;
    int64_t decimals; /* how many digits follow the mark */
    char mark;        /* '.' or ',' as written, or 0 */
    bool is_negative, has_exponent;
    bool is_cut; /* a digit that is not 0 was left out of the significand */
} mt_decimal;

/* Reads a number such as -1.5e3 at `at`, and returns its end, or NULL if there is none. The decimal
 * mark may be either of `mark` and `other_mark`. */
const char *mt_decimal_scan(mt_decimal *number, const char *at, const char *end, char mark,
                            char other_mark);

/* The nearest value of `format`, ties to even. Past its range, the result exceeds `largest`. */
double mt_decimal_round(const mt_decimal *number, const mt_float_format *format,
                        const mt_wide *powers);

/* False unless it is a whole number that fits int64 or uint64. */
bool mt_decimal_to_integer(const mt_decimal *number, mt_scalar *value);

/* No number is printed longer. */
#define MT_DECIMAL_SIZE 26

/* These return the end of what they wrote. */
char *mt_print_integer(char *at, mt_scalar value);

/* The fewest digits that read back as `value` in `format`, laid out as Python does: 1.0, 1e+16. */
char *mt_print_float(char *at, double value, const mt_float_format *format, const mt_wide *powers,
                     char mark);

MT_HIDE_END

#endif
