/* Compiles only if our declarations for the libraries of pictures and sound agree with their own
 * headers. */
#define MPG123_ENUM_API
#include <mpg123.h>
#include <png.h>
#include <sndfile.h>
#include <stddef.h>
#include <turbojpeg.h>

/* These make our prototypes take libsndfile's structs, so that they compare with its own. */
#define MT_SF_INFO SF_INFO
#define MT_SF_IO SF_VIRTUAL_IO
#include "io/picture/png_abi.h"
#include "io/picture/turbojpeg_abi.h"
#include "io/sound/mpg123_abi.h"
#include "io/sound/sndfile_abi.h"

#define SAME_VALUE(name) _Static_assert((long long)MT_##name == (long long)name, #name)
#define SAME_FUNCTION(result, name, parameters) \
    _Static_assert(_Generic(&name, result(*) parameters : 1, default : 0), #name);
#define SAME_FIELD(ours, theirs, name)                                             \
    _Static_assert(offsetof(ours, name) == offsetof(theirs, name) &&               \
                       __builtin_types_compatible_p(__typeof__((ours){0}.name),    \
                                                    __typeof__((theirs){0}.name)), \
                   #name)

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

MT_SNDFILE_FUNCTIONS(SAME_FUNCTION)
SAME_VALUE(SFM_READ);
SAME_VALUE(SFM_WRITE);
SAME_VALUE(SF_FORMAT_FLAC);
SAME_VALUE(SF_FORMAT_PCM_24);
SAME_VALUE(SF_COUNT_MAX);
_Static_assert(sizeof(mt_sf_info) == sizeof(SF_INFO), "SF_INFO");
SAME_FIELD(mt_sf_info, SF_INFO, frames);
SAME_FIELD(mt_sf_info, SF_INFO, samplerate);
SAME_FIELD(mt_sf_info, SF_INFO, channels);
SAME_FIELD(mt_sf_info, SF_INFO, format);
_Static_assert(sizeof(mt_sf_io) == sizeof(SF_VIRTUAL_IO), "SF_VIRTUAL_IO");
SAME_FIELD(mt_sf_io, SF_VIRTUAL_IO, get_filelen);
SAME_FIELD(mt_sf_io, SF_VIRTUAL_IO, seek);
SAME_FIELD(mt_sf_io, SF_VIRTUAL_IO, read);
SAME_FIELD(mt_sf_io, SF_VIRTUAL_IO, write);
SAME_FIELD(mt_sf_io, SF_VIRTUAL_IO, tell);

MT_MPG123_FUNCTIONS(SAME_FUNCTION)
SAME_VALUE(MPG123_OK);
SAME_VALUE(MPG123_NEED_MORE);
SAME_VALUE(MPG123_NEW_FORMAT);
SAME_VALUE(MPG123_FLAGS);
SAME_VALUE(MPG123_QUIET);
SAME_VALUE(MPG123_NO_RESYNC);
SAME_VALUE(MPG123_FORCE_FLOAT);
SAME_VALUE(MPG123_SKIP_ID3V2);
SAME_VALUE(MPG123_IGNORE_INFOFRAME);
SAME_VALUE(MPG123_NO_READAHEAD);
SAME_VALUE(MPG123_ENC_FLOAT_32);
