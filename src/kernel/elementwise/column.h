/* Defines one dtype's kernels and their table, from the column of rows.h that COLUMN picks. */

#define ROW(name, signature, rule, cost, ...) \
    APPLY(DEFINE_FORM, name, signature, rule, APPLY_UNPACK(COLUMN(__VA_ARGS__)))
#include "kernel/elementwise/rows.h"

static const mt_kernel TYPED(loops)[MT_OP_COUNT] = {
#define ROW(name, signature, rule, cost, ...) \
    APPLY(NAME_FORM, name, APPLY_UNPACK(COLUMN(__VA_ARGS__))),
#include "kernel/elementwise/rows.h" /* NOLINT(readability-duplicate-include) */
};

#undef COLUMN
#undef TYPED
#undef T
#undef R
