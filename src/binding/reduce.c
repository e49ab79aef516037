#include "binding/module.h"

void mtl_open_reduce(const mtl_builder *builder)
{
    (void)builder;
}
