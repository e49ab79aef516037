/* Finds the way from one dtype to another through the loops that exist. */
#include "base/checked.h"
#include "base/memory.h"
#include "kernel/cast.h"

#include <string.h>

/* Elements at a time on the way through a third dtype, which is never wider than 8 bytes. */
#define BLOCK 512

static bool is_minifloat(mt_dtype dtype)
{
    return mt_dtype_is(dtype, MT_KIND_FLOAT | MT_KIND_FLOAT8) && mt_dtype_size(dtype) <= 2;
}

static bool are_integers(mt_dtype a, mt_dtype b)
{
    return mt_dtype_is(a, MT_KIND_INTEGER) && mt_dtype_is(b, MT_KIND_INTEGER);
}

/* The next dtype on the way, to which `from` has a loop. */
static mt_dtype stepping_stone(mt_dtype from, mt_dtype to)
{
    if (from == MT_BOOL)
        return MT_UINT8;
    if (is_minifloat(from))
        return MT_FLOAT32;
    if (mt_dtype_is(from, MT_KIND_COMPLEX))
        return mt_dtype_real(from);
    if (mt_dtype_is(to, MT_KIND_COMPLEX))
        return mt_dtype_real(to);
    return mt_dtype_is(from, MT_KIND_INTEGER) && mt_dtype_size(from) >= 4 ? MT_FLOAT64 : MT_FLOAT32;
}

static MT_NOINLINE void cast_in_steps(char *to, mt_dtype to_dtype, const char *from,
                                      mt_dtype from_dtype, int64_t count)
{
    const mt_cast_kernels *kernels = mt_casts();
    mt_dtype stone = stepping_stone(from_dtype, to_dtype);
    mt_cast_loop first_step = kernels->direct[from_dtype][stone];
    if (is_minifloat(to_dtype) && kernels->to_odd[from_dtype])
        first_step = kernels->to_odd[from_dtype];

    _Alignas(MT_ALIGNMENT) char between[BLOCK * 8];
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t length = mt_min(BLOCK, count - done);
        first_step(between, from + done * mt_dtype_size(from_dtype), length);
        mt_cast(to + done * mt_dtype_size(to_dtype), to_dtype, between, stone, length);
    }
}

void mt_cast(void *to, mt_dtype to_dtype, const void *from, mt_dtype from_dtype, int64_t count)
{
    mt_cast_loop loop = mt_casts()->direct[from_dtype][to_dtype];
    if (loop)
        loop(to, from, count);
    else if (to_dtype == from_dtype || are_integers(to_dtype, from_dtype))
        memmove(to, from, (size_t)(count * mt_dtype_size(to_dtype)));
    else
        cast_in_steps(to, to_dtype, from, from_dtype, count);
}

void mt_cast_saturating(void *to, mt_dtype to_dtype, const void *from, mt_dtype from_dtype,
                        int64_t count)
{
    if (!are_integers(to_dtype, from_dtype)) {
        mt_cast(to, to_dtype, from, from_dtype, count);
        return;
    }
    int64_t low = mt_max(mt_dtype_lowest(to_dtype), mt_dtype_lowest(from_dtype));
    uint64_t high = mt_dtype_highest(to_dtype);
    if (high > mt_dtype_highest(from_dtype))
        high = mt_dtype_highest(from_dtype);

    _Alignas(MT_ALIGNMENT) char clamped[BLOCK * 8];
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t length = mt_min(BLOCK, count - done);
        const char *source = (const char *)from + done * mt_dtype_size(from_dtype);
        mt_casts()->clamp[from_dtype](clamped, source, length, low, high);
        mt_cast((char *)to + done * mt_dtype_size(to_dtype), to_dtype, clamped, from_dtype, length);
    }
}
