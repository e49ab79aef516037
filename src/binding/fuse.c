#include "binding/module.h"

void mtl_open_fuse(const mtl_builder *builder)
{
    (void)builder;
}
