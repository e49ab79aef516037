/* The interpreter is one function, so that the accumulator stays in registers from stage to stage.
 *
 * Each vector of a group has its own offset. A group at the end of a row may be short, and then its
 * last vectors overlap or repeat the ones before. They compute the same values twice, and touch
 * nothing outside the group, so a row needs no other ending even when it is updated in place. */
#include "kernel/in_order.h"
#include "kernel/stages.h"

#if MT_HAS_VECTORS
#include "kernel/stages/lanes.h"

#define GROUP_BYTES (MT_GROUP_VECTORS * MT_VECTOR_BYTES)

#define EACH_VECTOR(macro, ...)                                                             \
    macro(0, __VA_ARGS__) macro(1, __VA_ARGS__) macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) \
        macro(4, __VA_ARGS__) macro(5, __VA_ARGS__) macro(6, __VA_ARGS__) macro(7, __VA_ARGS__)

#define ADDRESS(of, k, ratio) ((of)->rows[k] + (done & (size_t)(of)->moves[k]) / ratio)

#define COMPUTE(k, type, b_value, c_value, expression)                \
    {                                                                 \
        const type a = (type)x##k, b = (type)b_value(k), c = (type)c_value(k); \
        (void)a, (void)b, (void)c;                                    \
        x##k = (vu64)(expression);                                    \
    }
#define NO_VALUE(k) x##k
#define B_VALUE(k) VECTOR_AT(bs + offset##k)
#define C_VALUE(k) VECTOR_AT(cs + offset##k)

#define UNARY(type, expression) EACH_VECTOR(COMPUTE, type, NO_VALUE, NO_VALUE, expression)
#define BINARY(type, expression)   \
    const char *bs = first; \
    EACH_VECTOR(COMPUTE, type, B_VALUE, NO_VALUE, expression)
#define TERNARY(type, expression)                        \
    const char *bs = first, *cs = ADDRESS(stage, 1, 1); \
    EACH_VECTOR(COMPUTE, type, B_VALUE, C_VALUE, expression)

#define READ_ONE(k, type, expression)              \
    {                                              \
        const char *at = group + offset##k / ratio; \
        x##k = (vu64)(expression);                 \
    }
#define WRITE_ONE(k, type, expression)        \
    {                                         \
        char *at = group + offset##k / ratio; \
        const type a = (type)x##k;            \
        expression;                           \
    }
#define READ_ALL(...) EACH_VECTOR(READ_ONE, __VA_ARGS__)
#define WRITE_ALL(...) EACH_VECTOR(WRITE_ONE, __VA_ARGS__)
#define MOVE(lane_over_item)              \
    const size_t ratio = lane_over_item; \
    char *group = ratio == 1 ? first : ADDRESS(stage, 0, ratio);
#define READ(ratio) MOVE(ratio) READ_ALL
#define WRITE(ratio) MOVE(ratio) WRITE_ALL

/* Each stage finds the first address of the next. Loads that waited for their address would fill the
 * processor's queues. The empty assembly keeps the compiler from finding it later instead. */
#define STAGE(label, form, type, expression)         \
    label: {                                         \
        char *const first = next;                    \
        next = ADDRESS(stage + 1, 0, 1);             \
        __asm__ volatile("" : "+r"(next));           \
        (void)first;                                 \
        form(type, expression)                       \
    }                                                \
    goto *labels[(++stage)->code];

#define DECLARE(k, unused)  \
    vu64 x##k = {0}; \
    size_t offset##k = 0;
#define PLACE_VECTOR(k, last) offset##k = k * MT_VECTOR_BYTES < last ? k * MT_VECTOR_BYTES : last;

/* The length of the next group, which leaves nothing or at least a vector. */
MT_INLINE size_t group_length(size_t left)
{
    if (left <= GROUP_BYTES)
        return left;
    return left < GROUP_BYTES + MT_VECTOR_BYTES ? GROUP_BYTES - MT_VECTOR_BYTES : GROUP_BYTES;
}

MT_INLINE void enter_row(const mt_stage_list *list, const mt_port *ports, int64_t row)
{
    const mt_stage_link *link = list->links, *end = link + list->link_count;
    for (mt_stage *stages = list->stages; link < end; link++) {
        const mt_port *port = &ports[link->port];
        mt_stage *stage = &stages[link->stage];
        size_t k = link->operand;
        stage->rows[k] = port->start + row * port->row_stride;
        if (row == 0)
            stage->moves[k] = (int8_t)-port->moves;
    }
}

/* With a check on each sum of an address, this takes four times as long to compile. */
__attribute__((no_sanitize("undefined"))) static void
run(const mt_stage_list *list, const mt_port *ports, int64_t rows, int64_t columns)
{
    static const void *const labels[MT_STAGE_COUNT] = {
        &&end,
#define SINGLE(name, ...) &&stage_##name,
#define REAL(name, ...) &&name##_f32, &&name##_f64,
#define INTEGER(name, ...) &&name##_8, &&name##_16, &&name##_32, &&name##_64,
#include "kernel/stages/rows.h"
    };
    EACH_VECTOR(DECLARE, ~)
    const mt_stage *stage;
    const size_t bytes = (size_t)(columns * list->width);
    size_t done = bytes, length = 0;
    int64_t row = 0;
end:
    done += length;
    if (MT_UNLIKELY(done + GROUP_BYTES + MT_VECTOR_BYTES > bytes || length != GROUP_BYTES)) {
        if (done == bytes) {
            if (row == rows)
                return;
            enter_row(list, ports, row++);
            done = 0;
        }
        length = group_length(bytes - done);
        EACH_VECTOR(PLACE_VECTOR, length - MT_VECTOR_BYTES)
    }
    stage = list->stages;
    char *next = ADDRESS(stage, 0, 1);
    goto *labels[stage->code];

#define MT_BITS 32
#define SINGLE(name, form, type, expression) STAGE(stage_##name, form, type, expression)
#define REAL(name, form, expression) STAGE(name##_f32, form, mt_vf32, expression)
#define INTEGER(name, form, sign, expression)       \
    STAGE(name##_8, form, v##sign##8, expression)   \
    STAGE(name##_16, form, v##sign##16, expression) \
    STAGE(name##_32, form, v##sign##32, expression) \
    STAGE(name##_64, form, v##sign##64, expression)
#include "kernel/stages/rows.h"
#undef MT_BITS

#define MT_BITS 64
#define SINGLE(...)
#define REAL(name, form, expression) STAGE(name##_f64, form, mt_vf64, expression)
#define INTEGER(...)
#include "kernel/stages/rows.h"
#undef MT_BITS
}

static void fill(void *group, uint64_t pattern)
{
    for (int k = 0; k < MT_GROUP_VECTORS; k++)
        mt_u64_store((char *)group + k * MT_VECTOR_BYTES, mt_u64_splat(pattern));
}
#else
#define run NULL
#define fill NULL
#endif

const mt_stage_kernels MT_AT_LEVEL(mt_stages) = {run, fill, MT_VECTOR_BYTES, MT_HAS_FMA};
