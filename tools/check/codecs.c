/* Compiles only if our declarations for the libraries of pictures and sound agree with their own
 * headers. */
#include <png.h>
#include <turbojpeg.h>

#include "io/picture/png_abi.h"
#include "io/picture/turbojpeg_abi.h"

#define SAME_VALUE(name) _Static_assert((long)MT_##name == (long)name, #name)
#define SAME_FUNCTION(result, name, parameters) \
    _Static_assert(_Generic(&name, result(*) parameters : 1, default : 0), #name);

_Static_assert(PNG_LIBPNG_VER_SONUM == 16, "libpng 1.6");
MT_PNG_FUNCTIONS(SAME_FUNCTION)
SAME_VALUE(PNG_COLOR_MASK_COLOR);
SAME_VALUE(PNG_COLOR_MASK_ALPHA);
SAME_VALUE(PNG_CRC_ERROR_QUIT);
SAME_VALUE(PNG_HANDLE_CHUNK_NEVER);
SAME_VALUE(PNG_UINT_31_MAX);

MT_TURBOJPEG_FUNCTIONS(SAME_FUNCTION)
SAME_VALUE(TJPF_RGB);
SAME_VALUE(TJPF_GRAY);
SAME_VALUE(TJPF_CMYK);
SAME_VALUE(TJSAMP_444);
SAME_VALUE(TJSAMP_420);
SAME_VALUE(TJSAMP_GRAY);
SAME_VALUE(TJFLAG_NOREALLOC);
SAME_VALUE(TJFLAG_ACCURATEDCT);
SAME_VALUE(TJFLAG_STOPONWARNING);
SAME_VALUE(TJFLAG_LIMITSCANS);
