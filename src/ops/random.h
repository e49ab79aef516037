/* Random numbers. Each element depends only on the generator and its own place in the result, so
 * threads change nothing. A function moves the generator past the blocks that it used, unless it
 * fails. */
#ifndef MT_OPS_RANDOM_H
#define MT_OPS_RANDOM_H

#include "core/scalar.h"
#include "core/view.h"
#include "kernel/random.h"

MT_HIDE_BEGIN

typedef enum mt_distribution_name {
    MT_UNIFORM,
    MT_NORMAL,
    MT_EXPONENTIAL,
    MT_INTEGERS,
    MT_POISSON
} mt_distribution_name;

typedef struct mt_distribution {
    mt_distribution_name name;
    mt_dtype dtype;
    mt_spread spread;
    uint64_t first, span; /* of integers, which wrap: the last is their sum */
    double lam;
} mt_distribution;

/* Each checks its numbers and describes a distribution. A uniform number is below `high`. */
mt_status mt_distribution_uniform(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                  double low, double high);
mt_status mt_distribution_normal(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                 double mean, double deviation);
mt_status mt_distribution_exponential(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                      double scale);
mt_status mt_distribution_integers(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                   mt_scalar first, mt_scalar last);
mt_status mt_distribution_poisson(mt_context *context, mt_distribution *result, mt_dtype dtype,
                                  double lam);

/* Fills `count` contiguous elements. */
mt_status mt_random_fill(mt_context *context, mt_philox *generator, void *to, int64_t count,
                         const mt_distribution *distribution);

/* Draws from the numbers `base` to `base` + `population` - 1. */
typedef struct mt_sample {
    int64_t population;
    int base;
    bool replace;
    const mt_view *weights; /* one for each number, or NULL for equal ones */
} mt_sample;

/* Creates an int64 tensor of draws. */
mt_status mt_op_sample(mt_context *context, mt_view *result, mt_philox *generator, mt_shape shape,
                       const mt_sample *sample);

/* Creates an int64 tensor with one draw for each row of weights along the last axis. */
mt_status mt_op_categorical(mt_context *context, mt_view *result, mt_philox *generator,
                            const mt_view *weights, int base);

MT_HIDE_END

#endif
