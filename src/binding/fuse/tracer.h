/* The values that stand for a function's arguments while tn.fuse traces it. */
#ifndef MTL_FUSE_TRACER_H
#define MTL_FUSE_TRACER_H

#include "binding/module.h"

MT_HIDE_BEGIN

/* For a call made while state->tracing is not 0, once its arguments are parsed. If one is a tracer,
 * this hands the call to the tracers' `__record`, pushes what that gives, and returns true. */
bool mtl_trace_call(mtl_call *call);

MT_HIDE_END

#endif
