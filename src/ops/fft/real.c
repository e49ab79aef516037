/* Transforms with a real side. An even number of real values is read as half as many complex ones,
 * and a fold relates their transform to the one wanted. An odd number takes a full transform. */
#include "base/checked.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "core/iterator.h"
#include "ops/copy/copy.h"
#include "ops/fft/roots.h"
#include "ops/fft/steps.h"

#define TASK_PAIRS (1 << 14)

typedef struct fold_job {
    mt_iterator batch; /* over the rows of the target and the source */
    mt_dtype dtype;
    bool is_to_real;
    int64_t half;
    mt_roots roots;
    char *factors;
    int64_t rows_per_task, parts; /* one of them is 1 */
} fold_job;

/* The elements 0 and `half` of a spectrum are real, and make one element of the short transform. */
static void fold_ends(const fold_job *job, void *to, const char *from)
{
    mt_scalar first = mt_scalar_load(job->dtype, from);
    if (job->is_to_real) {
        double last = mt_scalar_load(job->dtype, from + job->half * mt_dtype_size(job->dtype)).re;
        mt_complex_set(to, job->dtype, 0, (mt_complex128){first.re + last, first.re - last});
    } else {
        mt_complex_set(to, job->dtype, 0, (mt_complex128){2 * (first.re + first.im), 0});
        mt_complex_set(to, job->dtype, job->half, (mt_complex128){2 * (first.re - first.im), 0});
    }
}

/* A quarter turn of each root: forwards on the way to real values, backwards on the way from them.
 */
static void fill_factors(const fold_job *job, const mt_fft_fold *fold)
{
    const mt_roots roots = job->roots;
    double turn = job->is_to_real ? 1 : -1;
    for (int64_t k = fold->first; k < fold->end; k++) {
        mt_complex128 root = mt_root(&roots, k);
        mt_complex_set(job->factors, job->dtype, k,
                       (mt_complex128){-turn * root.im, turn * root.re});
    }
}

static mt_fft_fold part_of_row(const fold_job *job, int64_t part)
{
    int64_t first = 1 + part * TASK_PAIRS;
    return (mt_fft_fold){job->factors, job->half, first,
                         mt_min(first + TASK_PAIRS, job->half / 2 + 1)};
}

static void prepare_part(void *job, int64_t index, int worker)
{
    (void)worker;
    mt_fft_fold fold = part_of_row(job, index);
    fill_factors(job, &fold);
}

static void fold_part(void *argument, int64_t index, int worker)
{
    (void)worker;
    const fold_job *job = argument;
    const mt_fft_loops *loops = mt_fft_loops_for(job->dtype);
    mt_fft_fold fold = part_of_row(job, index % job->parts);
    int64_t first = index / job->parts * job->rows_per_task;
    mt_cursor at;
    mt_cursor_start(&at, &job->batch, first, mt_min(first + job->rows_per_task, job->batch.size));
    while (mt_cursor_next(&at)) {
        for (int64_t row = 0; row < at.rows; row++) {
            for (int64_t column = 0; column < at.columns; column++) {
                char *to = at.data[0] + row * at.row_strides[0] + column * at.column_strides[0];
                char *from = at.data[1] + row * at.row_strides[1] + column * at.column_strides[1];
                if (fold.first == 1)
                    fold_ends(job, to, from);
                loops->fold(to, from, &fold);
            }
        }
    }
}

static mt_status run_fold(mt_context *context, fold_job *job)
{
    job->parts = mt_max(mt_divide_up(job->half / 2, TASK_PAIRS), 1);
    job->rows_per_task = mt_max(TASK_PAIRS / job->half, 1);
    int workers = mt_workers_for(context, 2 * job->half * job->batch.size);
    MT_TRY(mt_parallel(context, job->parts, workers, prepare_part, job));
    int64_t tasks = mt_divide_up(job->batch.size, job->rows_per_task) * job->parts;
    return mt_parallel(context, tasks, workers, fold_part, job);
}

/* Both have contiguous rows. From real values it works in place, and doubles the spectrum. */
static mt_status fold(mt_context *context, const mt_view *target, const mt_view *source,
                      int64_t half, int sign)
{
    fold_job job;
    job.dtype = target->dtype;
    job.is_to_real = target != source;
    job.half = half;
    mt_view firsts[2];
    const mt_view *views[] = {mt_row_starts(&firsts[0], target, 1),
                              mt_row_starts(&firsts[1], source, 1)};
    mt_iterator_init(&job.batch, views, 2, mt_shape_of(views[0]), MT_ORDER_MEMORY);
    MT_TRY(mt_roots_create(context, &job.roots, 2 * half, sign));
    job.factors = mt_allocate(context, (half / 2 + 1) * mt_dtype_size(job.dtype));
    mt_status status = job.factors ? run_fold(context, &job) : MT_NO_MEMORY;
    mt_deallocate(context, job.factors);
    mt_roots_release(context, &job.roots);
    return status;
}

/* Views contiguous real rows of even length as complex ones, which need no stricter alignment. */
static const mt_view *as_pairs(mt_view *result, const mt_view *real, mt_dtype dtype)
{
    mt_row_starts(result, real, mt_row_length(real) / 2);
    result->dtype = dtype;
    result->strides[result->ndim - 1] = mt_dtype_size(dtype);
    return result;
}

/* The three ways below leave whatever they create in the two views of `made`. */
typedef mt_status (*real_method)(mt_context *context, const mt_view *target, const mt_view *source,
                                 mt_fft_step step, mt_view *made);

static mt_status from_even(mt_context *context, const mt_view *target, const mt_view *source,
                           mt_fft_step step, mt_view *made)
{
    int64_t half = mt_row_length(source) / 2;
    const mt_view *spectrum = target;
    if (!mt_view_is_contiguous(target)) {
        MT_TRY(mt_rows_create(context, &made[0], target, target->dtype, half + 1));
        spectrum = &made[0];
    }
    mt_view start, pairs;
    step.scale /= 2;
    MT_TRY(mt_fft_complex(context, mt_row_starts(&start, spectrum, half),
                          as_pairs(&pairs, source, target->dtype), step));
    MT_TRY(fold(context, spectrum, spectrum, half, step.sign));
    return spectrum == target ? MT_OK : mt_op_assign(context, target, spectrum, NULL);
}

static mt_status to_even(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_fft_step step, mt_view *made)
{
    int64_t half = mt_row_length(target) / 2;
    MT_TRY(mt_rows_create(context, &made[0], source, source->dtype, half));
    MT_TRY(fold(context, &made[0], source, half, step.sign));
    const mt_view *values = target;
    if (!mt_view_is_contiguous(target)) {
        MT_TRY(mt_rows_create(context, &made[1], target, target->dtype, 2 * half));
        values = &made[1];
    }
    mt_view pairs;
    MT_TRY(mt_fft_complex(context, as_pairs(&pairs, values, source->dtype), &made[0], step));
    return values == target ? MT_OK : mt_op_assign(context, target, values, NULL);
}

/* The missing half of the spectrum would add the conjugate of what the given half does, so this
 * takes twice the real part, having halved the one element that has no twin. */
static mt_status to_odd(mt_context *context, const mt_view *target, const mt_view *source,
                        mt_fft_step step, mt_view *made)
{
    int64_t length = mt_row_length(target);
    MT_TRY(mt_rows_resize(context, &made[0], source, source->dtype, length));
    MT_TRY(mt_rows_create(context, &made[1], source, source->dtype, length));
    double one_half = 0.5;
    mt_view first, real_part, factor;
    mt_view_of_memory(&factor, &one_half, MT_FLOAT64, (mt_shape){0, NULL});
    mt_row_starts(&real_part, source, 1);
    real_part.dtype = target->dtype;
    MT_TRY(mt_rows_multiply(context, mt_row_starts(&first, &made[0], 1), &real_part, &factor));
    step.scale *= 2;
    MT_TRY(mt_fft_complex(context, &made[1], &made[0], step));
    return mt_op_assign(context, target, &made[1], NULL);
}

static mt_status run_method(mt_context *context, const mt_view *target, const mt_view *source,
                            mt_fft_step step, real_method method)
{
    mt_view made[2];
    made[0].storage = made[1].storage = NULL;
    mt_status status = method(context, target, source, step, made);
    mt_view_release(context, &made[0]);
    mt_view_release(context, &made[1]);
    return status;
}

mt_status mt_fft_from_real(mt_context *context, const mt_view *target, const mt_view *source,
                           mt_fft_step step)
{
    if (mt_row_length(source) % 2 == 1)
        return mt_fft_complex(context, target, source, step);
    return run_method(context, target, source, step, from_even);
}

mt_status mt_fft_to_real(mt_context *context, const mt_view *target, const mt_view *source,
                         mt_fft_step step)
{
    bool is_odd = mt_row_length(target) % 2 == 1;
    return run_method(context, target, source, step, is_odd ? to_odd : to_even);
}
