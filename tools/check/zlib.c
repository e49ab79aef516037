/* Compiles only if io/zip/zlib_abi.h agrees with zlib's own header. */
#define ZLIB_CONST
#include <stddef.h>
#include <zlib.h>

/* This makes our prototypes take zlib's struct, so that they compare with its own as types. */
#define MT_Z_ARGUMENT z_stream
#include "io/zip/zlib_abi.h"

#define SAME_FIELD(name)                                                            \
    _Static_assert(offsetof(mt_z_stream, name) == offsetof(z_stream, name) &&       \
                       sizeof((mt_z_stream){0}.name) == sizeof((z_stream){0}.name), \
                   #name)
#define SAME_VALUE(name) _Static_assert(MT_##name == name, #name)
#define HAS_TYPE(value, type) _Static_assert(_Generic(value, type : 1, default : 0), #value)

_Static_assert(sizeof(mt_z_stream) == sizeof(z_stream), "z_stream");
SAME_FIELD(next_in);
SAME_FIELD(avail_in);
SAME_FIELD(next_out);
SAME_FIELD(avail_out);
SAME_FIELD(msg);
SAME_FIELD(zalloc);
SAME_FIELD(zfree);
SAME_FIELD(opaque);

SAME_VALUE(Z_NO_FLUSH);
SAME_VALUE(Z_SYNC_FLUSH);
SAME_VALUE(Z_OK);
SAME_VALUE(Z_STREAM_END);
SAME_VALUE(Z_MEM_ERROR);
SAME_VALUE(Z_BUF_ERROR);
SAME_VALUE(Z_DEFAULT_COMPRESSION);
SAME_VALUE(Z_DEFAULT_STRATEGY);
SAME_VALUE(Z_DEFLATED);
SAME_VALUE(MAX_WBITS);

HAS_TYPE((mt_z_stream){0}.zalloc, alloc_func);
HAS_TYPE((mt_z_stream){0}.zfree, free_func);
HAS_TYPE(&inflateInit2_, mt_z_inflate_init);
HAS_TYPE(&deflateInit2_, mt_z_deflate_init);
HAS_TYPE(&inflate, mt_z_step);
HAS_TYPE(&deflate, mt_z_step);
HAS_TYPE(&inflateEnd, mt_z_end);
HAS_TYPE(&deflateEnd, mt_z_end);
