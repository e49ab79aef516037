/* Bluestein's method, for lengths with a large prime factor. Since jk = (j^2 + k^2 - (k - j)^2) /
 * 2, a transform is a convolution between two multiplications by the chirp exp(sign pi i k^2 / n),
 * and the convolution can be padded to a smooth length. */
#include "base/checked.h"
#include "ops/fft/roots.h"
#include "ops/fft/steps.h"

enum {
    CHIRP,    /* one row of the transform's length */
    FILTER,   /* the conjugate chirp, wrapped around one padded row */
    RESPONSE, /* its spectrum */
    PADDED,   /* as many padded rows as the source has */
    SPECTRA,
    TEMPORARIES
};

/* The least multiple of 64 from `least` up with no prime factor above 5. */
static int64_t padded_length(int64_t least)
{
    int64_t best = INT64_MAX;
    for (int64_t fives = 64; fives < 2 * least; fives *= 5) {
        for (int64_t threes = fives; threes < 2 * least; threes *= 3) {
            int64_t length = threes;
            while (length < least)
                length *= 2;
            best = mt_min(best, length);
        }
    }
    return best;
}

static mt_status fill_chirp(mt_context *context, const mt_view *chirp, const mt_view *filter,
                            int sign)
{
    int64_t length = chirp->shape[0], padded = filter->shape[0];
    mt_roots roots;
    MT_TRY(mt_roots_create(context, &roots, 2 * length, sign));
    mt_status status = MT_OK;
    for (int64_t k = 0, square = 0; k < length && status == MT_OK; k++) {
        mt_complex128 root = mt_root(&roots, square), conjugate = {root.re, -root.im};
        mt_complex_set(chirp->data, chirp->dtype, k, root);
        mt_complex_set(filter->data, chirp->dtype, k, conjugate);
        mt_complex_set(filter->data, chirp->dtype, k == 0 ? 0 : padded - k, conjugate);
        square += 2 * k + 1;
        square -= square < roots.order ? 0 : roots.order;
        if (k % 4096 == 0)
            status = mt_poll(context, 4096);
    }
    mt_roots_release(context, &roots);
    return status;
}

/* Leaves whatever it creates in `made`. */
static mt_status convolve(mt_context *context, const mt_view *target, const mt_view *source,
                          mt_fft_step step, mt_view *made)
{
    mt_dtype dtype = target->dtype;
    int64_t length = mt_row_length(source), padded = padded_length(2 * length - 1);
    MT_TRY(mt_view_create(context, &made[CHIRP], dtype, (mt_shape){1, &length}));
    MT_TRY(mt_view_create_zeroed(context, &made[FILTER], dtype, (mt_shape){1, &padded}));
    MT_TRY(mt_view_create(context, &made[RESPONSE], dtype, (mt_shape){1, &padded}));
    MT_TRY(fill_chirp(context, &made[CHIRP], &made[FILTER], step.sign));
    mt_fft_step scaled = {-1, step.scale / (double)padded};
    MT_TRY(mt_fft_smooth(context, &made[RESPONSE], &made[FILTER], scaled));
    mt_view_release(context, &made[FILTER]);

    mt_view start;
    mt_shape shape = mt_shape_of(mt_row_starts(&start, source, padded));
    MT_TRY(mt_view_create_zeroed(context, &made[PADDED], dtype, shape));
    MT_TRY(mt_view_create(context, &made[SPECTRA], dtype, shape));
    mt_row_starts(&start, &made[PADDED], length);
    MT_TRY(mt_rows_multiply(context, &start, source, &made[CHIRP]));
    MT_TRY(mt_fft_smooth(context, &made[SPECTRA], &made[PADDED], (mt_fft_step){-1, 1}));
    MT_TRY(mt_rows_multiply(context, &made[SPECTRA], &made[SPECTRA], &made[RESPONSE]));
    MT_TRY(mt_fft_smooth(context, &made[PADDED], &made[SPECTRA], (mt_fft_step){1, 1}));
    made[CHIRP].shape[0] = start.shape[start.ndim - 1] = mt_row_length(target);
    return mt_rows_multiply(context, target, &start, &made[CHIRP]);
}

static MT_NOINLINE mt_status transform_by_chirp(mt_context *context, const mt_view *target,
                                                const mt_view *source, mt_fft_step step)
{
    mt_view made[TEMPORARIES];
    for (int k = 0; k < TEMPORARIES; k++)
        made[k].storage = NULL;
    mt_status status = convolve(context, target, source, step, made);
    for (int k = 0; k < TEMPORARIES; k++)
        mt_view_release(context, &made[k]);
    return status;
}

mt_status mt_fft_complex(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_fft_step step)
{
    if (mt_fft_is_smooth(mt_row_length(source)))
        return mt_fft_smooth(context, target, source, step);
    return transform_by_chirp(context, target, source, step);
}
