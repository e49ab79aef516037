#include "binding/module.h"

void mtl_open_nn(const mtl_builder *builder)
{
    (void)builder;
}
