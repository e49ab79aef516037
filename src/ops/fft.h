/* Discrete Fourier transforms of any length, in n log n steps. */
#ifndef MT_OPS_FFT_H
#define MT_OPS_FFT_H

#include "core/view.h"

MT_HIDE_BEGIN

/* The real side concerns the last of the axes; its complex side has length / 2 + 1 elements. */
typedef enum mt_fft_kind {
    MT_FFT_COMPLEX,
    MT_FFT_FROM_REAL,
    MT_FFT_TO_REAL
} mt_fft_kind;

/* Which direction divides by the length; with ORTHO both divide by its square root. */
typedef enum mt_fft_norm {
    MT_FFT_BACKWARD,
    MT_FFT_ORTHO,
    MT_FFT_FORWARD
} mt_fft_norm;

typedef struct mt_fft {
    mt_fft_kind kind;
    bool is_inverse;
    mt_fft_norm norm;
    mt_dims axes;    /* distinct; at least one unless the kind is COMPLEX */
    mt_dims lengths; /* of each axis's transform, at least 1; the source is cut or padded to fit */
} mt_fft;

/* Creates the transform: in single precision for complex64 and floats up to float32, and otherwise
 * in double precision. */
mt_status mt_op_fft(mt_context *context, mt_view *result, const mt_view *source, const mt_fft *fft);

MT_HIDE_END

#endif
