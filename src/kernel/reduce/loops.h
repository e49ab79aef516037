/* The table of reducers. */
#include "kernel/reduce/bytes.h"
#include "kernel/reduce/extremes.h"
#include "kernel/reduce/moments.h"
#include "kernel/reduce/nanmean.h"
#include "kernel/reduce/positions.h"
#include "kernel/reduce/sums.h"

#define WIDE_INTEGERS(name) [MT_INT64] = &name##_int64, [MT_UINT64] = &name##_uint64
#define INTEGERS(name)                                                                      \
    [MT_INT8] = &name##_int8, [MT_INT16] = &name##_int16, [MT_INT32] = &name##_int32,       \
    [MT_UINT8] = &name##_uint8, [MT_UINT16] = &name##_uint16, [MT_UINT32] = &name##_uint32, \
    WIDE_INTEGERS(name)
#define FLOATS(name) [MT_FLOAT32] = &name##_float32, [MT_FLOAT64] = &name##_float64
#define INEXACT(name) \
    FLOATS(name), [MT_COMPLEX64] = &name##_complex64, [MT_COMPLEX128] = &name##_complex128
#define DOUBLES(name) [MT_FLOAT64] = &name##_float64, [MT_COMPLEX128] = &name##_complex128

const mt_reduce_kernels MT_AT_LEVEL(mt_reduce) = {{
    [MT_SUM] = {[MT_BOOL] = &any_bool, [MT_UINT8] = &sum_uint8, WIDE_INTEGERS(sum), INEXACT(sum)},
    [MT_PROD] = {[MT_BOOL] = &all_bool, WIDE_INTEGERS(prod), INEXACT(prod)},
    [MT_MEAN] = {[MT_BOOL] = &mean_bool, [MT_UINT8] = &mean_uint8, INEXACT(mean)},
    [MT_MIN] = {[MT_BOOL] = &all_bool, INTEGERS(min), FLOATS(min)},
    [MT_MAX] = {[MT_BOOL] = &any_bool, INTEGERS(max), FLOATS(max)},
    [MT_ARGMIN] = {[MT_BOOL] = &argmin_bool, INTEGERS(argmin), FLOATS(argmin)},
    [MT_ARGMAX] = {[MT_BOOL] = &argmax_bool, INTEGERS(argmax), FLOATS(argmax)},
    [MT_ANY] = {[MT_BOOL] = &any_bool},
    [MT_ALL] = {[MT_BOOL] = &all_bool},
    [MT_COUNT_NONZERO] = {[MT_BOOL] = &count_bool},
    [MT_VAR] = {[MT_FLOAT32] = &var_float32, DOUBLES(var)},
    [MT_STD] = {[MT_FLOAT32] = &std_float32, DOUBLES(std)},
    [MT_NANSUM] = {[MT_BOOL] = &any_bool, WIDE_INTEGERS(sum), INEXACT(nansum)},
    [MT_NANMEAN] = {DOUBLES(nanmean)},
    [MT_NANMIN] = {[MT_BOOL] = &all_bool, INTEGERS(min), FLOATS(nanmin)},
    [MT_NANMAX] = {[MT_BOOL] = &any_bool, INTEGERS(max), FLOATS(nanmax)},
    [MT_NANVAR] = {DOUBLES(nanvar)},
    [MT_NANSTD] = {DOUBLES(nanstd)},
}};
