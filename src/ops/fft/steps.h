/* What a transform is built from. Each of these works along the last axis of views that are not
 * empty and whose other axes agree. A target does not overlap its source. */
#ifndef MT_OPS_FFT_STEPS_H
#define MT_OPS_FFT_STEPS_H

#include "core/view.h"

MT_HIDE_BEGIN

typedef struct mt_fft_step {
    int sign; /* of the exponent */
    double scale;
} mt_fft_step;

static inline int64_t mt_row_length(const mt_view *view)
{
    return view->shape[view->ndim - 1];
}

/* Views the first `length` elements of each row. */
static inline const mt_view *mt_row_starts(mt_view *result, const mt_view *view, int64_t length)
{
    mt_view_alias(result, view);
    result->shape[view->ndim - 1] = length;
    return result;
}

/* Creates contiguous rows of `length`, as many as `like` has. */
mt_status mt_rows_create(mt_context *context, mt_view *result, const mt_view *like, mt_dtype dtype,
                         int64_t length);

/* Creates a contiguous copy in `dtype` with its rows cut, or padded with zeros, to `length`. */
mt_status mt_rows_resize(mt_context *context, mt_view *result, const mt_view *source,
                         mt_dtype dtype, int64_t length);

/* A complex product. The factors broadcast, and the target may be the first of them. */
mt_status mt_rows_multiply(mt_context *context, const mt_view *target, const mt_view *a,
                           const mt_view *b);

/* Whether `length` has no prime factor above MT_FFT_MAX_RADIX. */
bool mt_fft_is_smooth(int64_t length);

/* Of a smooth length, and of any. The source may be of any dtype; the target is complex, and if it
 * is shorter it receives the start of the result. */
mt_status mt_fft_smooth(mt_context *context, const mt_view *target, const mt_view *source,
                        mt_fft_step step);
mt_status mt_fft_complex(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_fft_step step);

/* Between a real view and its half spectrum, of one precision. The source's rows are contiguous. */
mt_status mt_fft_from_real(mt_context *context, const mt_view *target, const mt_view *source,
                           mt_fft_step step);
mt_status mt_fft_to_real(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_fft_step step);

MT_HIDE_END

#endif
