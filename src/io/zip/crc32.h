/* The checksum of zip files. It is our own, so that stored members need no zlib. */
#ifndef MT_IO_ZIP_CRC32_H
#define MT_IO_ZIP_CRC32_H

#include "base/context.h"

MT_HIDE_BEGIN

/* Carries `*crc`, which starts as 0, over further bytes. */
mt_status mt_crc32(mt_context *context, uint32_t *crc, const char *bytes, int64_t size);

MT_HIDE_END

#endif
