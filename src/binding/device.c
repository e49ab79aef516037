#include "binding/module.h"

void mtl_open_device(const mtl_builder *builder)
{
    (void)builder;
}
