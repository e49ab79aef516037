/* Lists of elementwise stages, which values go through without leaving the registers.
 *
 * The machine has one accumulator, a group of vectors. Each stage changes it, or loads or stores
 * it, and takes any other operands from memory. A list runs once for each group of elements, so
 * choosing a stage costs little beside its work, and no code is made at run time.
 *
 * All lanes of a list have one width, which is that of its widest dtype. A narrower value lies in
 * the low bits of its lane, with anything above it. A bool fills its lane with ones or zeros. */
#ifndef MT_KERNEL_STAGES_H
#define MT_KERNEL_STAGES_H

#include "kernel/dispatch.h"

MT_HIDE_BEGIN

#define MT_GROUP_VECTORS 8

/* The forms of one row follow each other, from the narrowest. */
typedef enum mt_stage_code {
    MT_STAGE_end,
    MT_STAGE_store_and_end,
    MT_STAGE_from_bytes, /* widens uint8 and makes float32 of it; its variants are for steps */
#define MOVE(name, ...) MT_STAGE_##name,
#define SINGLE(name, ...) MT_STAGE_##name,
#define REAL(name, ...) MT_STAGE_##name##_f32, MT_STAGE_##name##_f64,
#define INTEGER(name, ...) \
    MT_STAGE_##name##_8, MT_STAGE_##name##_16, MT_STAGE_##name##_32, MT_STAGE_##name##_64,
#include "kernel/stages/rows.h"
    MT_STAGE_COUNT
} mt_stage_code;

/* Where an operand lies. */
typedef struct mt_port {
    char *start;
    int64_t row_stride;
    bool is_uniform; /* along each row, which has one group, or one item if that is all that is read
                      */
    uint8_t step;    /* from one item to the next, in items */
} mt_port;

#define MT_VARIANTS 4

/* The addresses are a copy of the ports', since every step on the way to one delays the loads. */
typedef struct mt_stage {
    char *rows[2];
    int8_t moves[2]; /* -1, or 0 if one group stands for a whole row */
    uint16_t code;   /* MT_VARIANTS times an mt_stage_code, plus bit k if operand k is uniform */
    uint16_t ports[2];
} mt_stage;

/* An operand whose address is taken from its port afresh for each row. */
typedef struct mt_stage_link {
    uint16_t stage, operand, port;
} mt_stage_link;

typedef struct mt_stage_list {
    mt_stage *stages; /* up to MT_STAGE_end */
    const mt_stage_link *links;
    int link_count;
    int width; /* of a lane, in bytes */
} mt_stage_list;

typedef struct mt_stage_kernels {
    /* A row fills at least one vector. NULL where the compiler has no vectors. */
    void (*run)(const mt_stage_list *list, const mt_port *ports, int64_t rows, int64_t columns);
    /* Repeats eight bytes through a group. */
    void (*fill)(void *group, uint64_t pattern);
    int vector_bytes;
    bool has_fma;
    bool has_steps; /* of 3 and 4, besides 1 */
} mt_stage_kernels;

MT_DECLARE_KERNELS(mt_stage_kernels, mt_stages);

MT_HIDE_END

#endif
