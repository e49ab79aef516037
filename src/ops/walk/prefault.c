#include "ops/walk/prefault.h"

#include "base/checked.h"
#include "base/parallel.h"

#define SMALLEST_PAGE 4096

typedef struct span {
    char *memory;
    int64_t size;
} span;

static void touch_pages(void *job, int64_t index, int worker)
{
    const span *whole = job;
    int64_t end = mt_min((index + 1) * MT_PREFAULT_STEP, whole->size);
    (void)worker;
    for (int64_t at = index * MT_PREFAULT_STEP; at < end; at += SMALLEST_PAGE)
        whole->memory[at] = 0;
}

mt_status mt_prefault_in_steps(mt_context *context, char *memory, int64_t size)
{
    return mt_parallel(context, mt_divide_up(size, MT_PREFAULT_STEP),
                       mt_workers_for(context, size / 16), touch_pages, &(span){memory, size});
}
