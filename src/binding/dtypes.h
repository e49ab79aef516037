/* Questions about dtypes. */
#ifndef MTL_DTYPES_H
#define MTL_DTYPES_H

#include "binding/module.h"

MT_HIDE_BEGIN

void mtl_open_dtypes(const mtl_builder *builder);

MT_HIDE_END

#endif
