#include "binding/module.h"

void mtl_open_fft(const mtl_builder *builder)
{
    (void)builder;
}
