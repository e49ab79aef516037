/* Several steps of float32 arithmetic with numbers, which a value goes through without leaving its
 * vector register. The four operators round as their elementwise kernels do. */
#ifndef MT_KERNEL_CHAIN_H
#define MT_KERNEL_CHAIN_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_MAX_LINKS 8

typedef enum mt_link {
    MT_LINK_PLUS,
    MT_LINK_TIMES,
    MT_LINK_MINUS,
    MT_LINK_OVER,
    MT_LINK_TAKEN_FROM, /* the number minus the value */
    MT_LINK_UNDER,      /* the number over the value */
    MT_LINK_TIMES_PAIR  /* the value times the sum of the number and `low_part` */
} mt_link;

/* No number is a NaN: which of two NaNs survives depends on how a loop was compiled. */
typedef struct mt_chain {
    int length;
    mt_link links[MT_MAX_LINKS];
    float numbers[MT_MAX_LINKS];
    float low_part;
} mt_chain;

typedef struct mt_chain_kernels {
    /* `to` may be exactly `from`. */
    void (*from_floats)(float *to, const float *from, int64_t count, const mt_chain *chain);
    /* From every `step`th uint8, where `step` is 1 to MT_MAX_CHANNELS. May be NULL. */
    void (*from_bytes)(float *to, const uint8_t *from, int step, int64_t count,
                       const mt_chain *chain);
} mt_chain_kernels;

MT_DECLARE_KERNELS(mt_chain_kernels, mt_chains);

MT_HIDE_END

#endif
