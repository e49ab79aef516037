/* The little of libmpg123's interface that we use, so that building needs no mpg123.h. None of it
 * has an off_t, whose size depends on the build. tools/check/codecs.c compares it with the real
 * one. */
#ifndef MT_IO_SOUND_MPG123_ABI_H
#define MT_IO_SOUND_MPG123_ABI_H

#include <stddef.h>

enum {
    MT_MPG123_OK = 0,
    MT_MPG123_NEED_MORE = -10,
    MT_MPG123_NEW_FORMAT = -11,
    MT_MPG123_FLAGS = 1,
    MT_MPG123_QUIET = 0x20,
    MT_MPG123_NO_RESYNC = 0x80,
    MT_MPG123_FORCE_FLOAT = 0x400,
    MT_MPG123_SKIP_ID3V2 = 0x2000,
    MT_MPG123_IGNORE_INFOFRAME = 0x4000,
    MT_MPG123_NO_READAHEAD = 0x400000,
    MT_MPG123_ENC_FLOAT_32 = 0x200
};

typedef struct mpg123_handle_struct mt_mpg123;

/* clang-format off */
#define MT_MPG123_FUNCTIONS(X) \
    X(mt_mpg123 *, mpg123_new, (const char *, int *)) \
    X(void, mpg123_delete, (mt_mpg123 *)) \
    X(int, mpg123_init, (void)) \
    X(int, mpg123_param, (mt_mpg123 *, unsigned, long, double)) \
    X(int, mpg123_open_feed, (mt_mpg123 *)) \
    X(int, mpg123_feed, (mt_mpg123 *, const unsigned char *, size_t)) \
    X(int, mpg123_read, (mt_mpg123 *, void *, size_t, size_t *)) \
    X(int, mpg123_getformat, (mt_mpg123 *, long *, int *, int *)) \
    X(const char *, mpg123_strerror, (mt_mpg123 *))
/* clang-format on */

#endif
