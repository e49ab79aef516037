/* Transforms of one smooth length, side by side in a buffer that fits a cache. */
#ifndef MT_OPS_FFT_LINES_H
#define MT_OPS_FFT_LINES_H

#include "kernel/fft.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

#define MT_FFT_MAX_PASSES 40

typedef struct mt_lines {
    mt_dtype dtype;
    int64_t length;
    int64_t width; /* how many transforms go together */
    double scale;
    const mt_roots *roots;
    const void *steps; /* NULL, or as for the kernels' `twist`, which then follows the passes */
    void *tables;
    int pass_count;
    mt_fft_pass passes[MT_FFT_MAX_PASSES];
} mt_lines;

/* Starts a plan for `count` transforms, neither scaled nor twisted. */
void mt_lines_plan(mt_lines *lines, mt_dtype dtype, int64_t length, int64_t count);

/* Builds its tables from `roots`, whose order is a multiple of the length and which must last. */
mt_status mt_lines_prepare(mt_context *context, mt_lines *lines, const mt_roots *roots,
                           bool twists);
void mt_lines_release(mt_context *context, mt_lines *lines);

/* The size of the aligned `buffer` below. */
int64_t mt_lines_buffer_bytes(const mt_lines *lines);

/* Transforms each column of `source` into that of `target`, which may be the same tile, or have
 * fewer rows. The source may be of any dtype. For the twist, the columns are numbered from `first`.
 */
void mt_lines_run(const mt_lines *lines, char *buffer, const mt_tile *target, const mt_tile *source,
                  int64_t first);

MT_HIDE_END

#endif
