/* Image layouts: with_layout and to_layout. */
#ifndef MTL_FUNCTIONS_LAYOUTS_H
#define MTL_FUNCTIONS_LAYOUTS_H

#include "binding/call/call.h"

MT_HIDE_BEGIN

/* Labels `view` with the layout named at `layout_index`, and the option "channels". */
void mtl_label(mtl_call *call, mt_view *view, int layout_index);

MT_HIDE_END

#endif
