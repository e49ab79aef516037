/* What reading and printing floats share: powers of ten in binary. */
#ifndef MT_IO_DECIMAL_POWERS_H
#define MT_IO_DECIMAL_POWERS_H

#include "core/dtype.h"
#include "base/bits.h"

MT_HIDE_BEGIN

#define MT_LEAST_POWER (-343)
#define MT_GREATEST_POWER 324
#define MT_GREATEST_EXACT_POWER 55

/* Indexed by k, the leading 128 bits of 10^k, rounded down. */
const mt_wide *mt_powers_of_ten(void);

/* floor(log2(10^k)). The bias keeps the shifted number positive. */
MT_INLINE int mt_log2_of_power(int k)
{
    return (int)((k * INT64_C(1741647) + (INT64_C(2048) << 19)) >> 19) - 2048;
}

MT_HIDE_END

#endif
