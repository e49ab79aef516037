#include "binding/module.h"

void mtl_open_random(const mtl_builder *builder)
{
    (void)builder;
}
