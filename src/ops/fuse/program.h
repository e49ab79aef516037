/* Some of a graph's nodes as one kernel, which runs their steps on one small block after another.
 * The values between steps stay in registers: buffers that fit the first-level cache. */
#ifndef MT_OPS_FUSE_PROGRAM_H
#define MT_OPS_FUSE_PROGRAM_H

#include "base/memory.h"
#include "ops/fuse/graph.h"

MT_HIDE_BEGIN

#define MT_CONSTANT_BYTES 16384

/* Places are numbered: the kernel's operands, then registers and constants as they are needed. */
#define MT_MAX_PLACES 256

typedef struct mt_step {
    const mt_traced_node *node;
    uint8_t to, from; /* the dtypes of a cast */
    uint8_t places[1 + MT_MAX_INPUTS];
} mt_step;

typedef struct mt_traced_program {
    int outputs, inputs, cost;
    const mt_view *tensors[MT_MAX_FUSED]; /* the inputs */
    mt_dtype dtypes[MT_MAX_FUSED];        /* of the outputs, then the inputs */

    int step_count, place_count;
    int prefetched; /* the operand to fetch ahead; the first output unless changed */
    int64_t block;
    mt_step steps[MT_MAX_NODES + MT_MAX_FUSED];
    const mt_traced_node *constants[MT_MAX_PLACES]; /* by place; NULL for a register */
    int32_t offsets[MT_MAX_PLACES];          /* among the constants, or among the registers */
    _Alignas(MT_ALIGNMENT) char constant_memory[MT_CONSTANT_BYTES];
} mt_traced_program;

/* `results` are distinct kernel or cast nodes, and no call will have more than `size` elements.
 * With `outputs_last`, a block's inputs are all read before any of its outputs is written. */
mt_status mt_traced_program_compile(mt_context *context, mt_traced_program *program, const mt_graph *graph,
                             const int *results, int count, int64_t size, bool outputs_last);

/* An mt_kernel whose parameter is the program. */
void mt_traced_program_run(void *const *operands, int64_t count, const void *parameters);

/* The same as an mt_periodic_kernel, whose period is the program's block. */
void mt_traced_program_run_periodic(void *const *operands, int64_t count, const void *parameters,
                             unsigned stationary);

MT_HIDE_END

#endif
