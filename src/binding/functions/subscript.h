/* Reading the key of t[key]. */
#ifndef MTL_FUNCTIONS_SUBSCRIPT_H
#define MTL_FUNCTIONS_SUBSCRIPT_H

#include "binding/call/call.h"
#include "ops/select.h"

MT_HIDE_BEGIN

/* Numbers, ranges and new axes make `view`. Any tensors then select from it. */
typedef struct mtl_subscript {
    mt_view view;
    mt_selection selection; /* its count is 0 when the key holds no tensor */
    mt_view indices[MT_MAX_AXES];
} mtl_subscript;

void mtl_read_subscript(mtl_call *call, int key, const mt_view *source, mtl_subscript *subscript);

/* Narrows an axis to a range whose parts are at these stack indices; 0 or nil leaves one open. */
void mtl_narrow_to_range(mtl_call *call, mt_view *view, int axis, int first, int last, int step);

MT_HIDE_END

#endif
