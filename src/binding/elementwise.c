#include "binding/module.h"

void mtl_open_elementwise(const mtl_builder *builder)
{
    (void)builder;
}
