/* Lists of elementwise stages, which values go through without leaving the registers.
 *
 * The machine has one accumulator, a group of vectors. Each stage changes it, or loads or stores it,
 * and takes any other operands from memory. A list runs once for each group of elements, so choosing
 * a stage costs little beside its work, and no code is made at run time.
 *
 * All lanes of a list have one width, which is that of its widest dtype. A narrower value lies in the
 * low bits of its lane, with anything above it. A bool fills its lane with ones or zeros. */
#ifndef MT_KERNEL_STAGES_H
#define MT_KERNEL_STAGES_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_GROUP_VECTORS 8

/* The forms of one row follow each other, from the narrowest. */
typedef enum mt_stage_code {
    MT_STAGE_end,
#define SINGLE(name, ...) MT_STAGE_##name,
#define REAL(name, ...) MT_STAGE_##name##_f32, MT_STAGE_##name##_f64,
#define INTEGER(name, ...) \
    MT_STAGE_##name##_8, MT_STAGE_##name##_16, MT_STAGE_##name##_32, MT_STAGE_##name##_64,
#include "kernel/stages/rows.h"
    MT_STAGE_COUNT
} mt_stage_code;

/* Where an operand lies. */
typedef struct mt_port {
    char *row;       /* the current one, which running a list sets if the port is among its `moving` */
    uintptr_t moves; /* all ones if a row has every element; 0 if one group stands for them all */
    char *start;
    int64_t row_stride;
} mt_port;

typedef struct mt_stage {
    uint16_t code;
    uint16_t b, c; /* ports */
} mt_stage;

typedef struct mt_stage_list {
    const mt_stage *stages; /* up to MT_STAGE_end */
    const uint16_t *moving; /* ports */
    int moving_count;
    int width; /* of a lane, in bytes */
} mt_stage_list;

typedef struct mt_stage_kernels {
    /* A row fills at least one vector. NULL where the compiler has no vectors. */
    void (*run)(const mt_stage_list *list, mt_port *ports, int64_t rows, int64_t columns);
    /* Repeats eight bytes through a group. */
    void (*fill)(void *group, uint64_t pattern);
    int vector_bytes;
    bool has_fma;
} mt_stage_kernels;

MT_DECLARE_KERNELS(mt_stage_kernels, mt_stages);

MT_HIDE_END

#endif
