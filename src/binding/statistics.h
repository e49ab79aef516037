/* The part of moontensor.statistics that is written in C. */
#ifndef MTL_STATISTICS_H
#define MTL_STATISTICS_H

#include "binding/module.h"

MT_HIDE_BEGIN

void mtl_open_statistics(const mtl_builder *builder);

MT_HIDE_END

#endif
