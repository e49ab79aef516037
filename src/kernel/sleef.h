/* SLEEF's vector functions, loaded on first use. MOONTENSOR_SLEEF=none does without them. */
#ifndef MT_KERNEL_SLEEF_H
#define MT_KERNEL_SLEEF_H

#include "base/os/library.h"

#include <stdatomic.h>

MT_HIDE_BEGIN

/* A static that starts with only its name, or with nothing where SLEEF has no such function. */
typedef struct mt_sleef_function {
    const char *name;
    _Atomic(mt_symbol) symbol;
    atomic_bool is_resolved;
} mt_sleef_function;

void mt_sleef_resolve(mt_sleef_function *function);

/* NULL when the library or the function is missing. Any thread may call this. */
static inline mt_symbol mt_sleef_find(mt_sleef_function *function)
{
    if (MT_UNLIKELY(!atomic_load_explicit(&function->is_resolved, memory_order_acquire)))
        mt_sleef_resolve(function);
    return atomic_load_explicit(&function->symbol, memory_order_relaxed);
}

MT_HIDE_END

#endif
