#include "binding/module.h"

void mtl_open_terminal(const mtl_builder *builder)
{
    (void)builder;
}
