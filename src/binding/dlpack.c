#include "binding/module.h"

void mtl_open_dlpack(const mtl_builder *builder)
{
    (void)builder;
}
