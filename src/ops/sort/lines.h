/* Shares out the lines along one axis of a tensor, for work that needs each line whole. */
#ifndef MT_OPS_SORT_LINES_H
#define MT_OPS_SORT_LINES_H

#include "core/view.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

#define MT_MAX_LINE_VIEWS 3

typedef struct mt_line_work {
    /* Receives a tile of each view, with a row for each line. `context` is NULL within a task. */
    mt_status (*run)(mt_context *context, const mt_tile *tiles, char *scratch, const void *job);
    const void *job;
    /* The source, then the results, whose shapes differ from it only along `axis`. NULL if fewer.
     */
    const mt_view *views[MT_MAX_LINE_VIEWS];
    int axis;
    int64_t scratch; /* bytes for each line */
} mt_line_work;

/* Does nothing if the first result is empty. */
mt_status mt_run_lines(mt_context *context, const mt_line_work *work);

static inline mt_tile mt_line_of(const mt_tile *lines, int64_t row)
{
    return mt_tile_part(lines, row, 0, 1, lines->columns);
}

MT_HIDE_END

#endif
