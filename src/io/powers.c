#include "io/powers.h"
#include "base/sync.h"
#include "io/big.h"

#include <float.h>

static mt_wide table[MT_GREATEST_POWER - MT_LEAST_POWER + 1];

static void record(int k, const mt_big *power)
{
    table[k - MT_LEAST_POWER] = (mt_wide){mt_big_leading(power, 0), mt_big_leading(power, 64)};
}

/* Powers of five have the same leading bits as powers of ten. */
static void fill_table(void)
{
    mt_big power;
    mt_big_set(&power, 1);
    for (int k = 0; k <= MT_GREATEST_POWER; k++) {
        record(k, &power);
        mt_big_multiply_add(&power, 5, 0);
    }
    mt_big_set(&power, 1);
    mt_big_scale(&power, 2, 1024); /* 128 bits and more remain after the last division */
    for (int k = -1; k >= MT_LEAST_POWER; k--) {
        mt_big_divide(&power, 5);
        record(k, &power);
    }
}

const mt_wide *mt_powers_of_ten(void)
{
    static mt_once once;
    mt_run_once(&once, fill_table);
    return table - MT_LEAST_POWER;
}

mt_float_format mt_float_format_of(mt_dtype dtype)
{
    switch (dtype) {
    case MT_FLOAT8_E4M3FN:
        return (mt_float_format){4, -9, 448};
    case MT_FLOAT8_E5M2:
        return (mt_float_format){3, -16, 57344};
    case MT_FLOAT16:
        return (mt_float_format){11, -24, 65504};
    case MT_BFLOAT16:
        return (mt_float_format){8, -133, 0x1.FEp127};
    case MT_FLOAT32:
        return (mt_float_format){24, -149, FLT_MAX};
    default:
        return (mt_float_format){53, -1074, DBL_MAX};
    }
}
