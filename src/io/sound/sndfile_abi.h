/* The little of libsndfile's interface that we use, so that building needs no sndfile.h.
 * tools/check/codecs.c compares it with the real one. */
#ifndef MT_IO_SOUND_SNDFILE_ABI_H
#define MT_IO_SOUND_SNDFILE_ABI_H

#include <stdint.h>

enum {
    MT_SFM_READ = 0x10,
    MT_SFM_WRITE = 0x20,
    MT_SF_FORMAT_FLAC = 0x170000,
    MT_SF_FORMAT_PCM_24 = 0x0003
};

/* The length of a file that does not say. */
#define MT_SF_COUNT_MAX INT64_MAX

typedef struct sf_private_tag mt_sf;

typedef struct mt_sf_info {
    int64_t frames;
    int samplerate, channels, format, sections, seekable;
} mt_sf_info;

typedef struct mt_sf_io {
    int64_t (*get_filelen)(void *user);
    int64_t (*seek)(int64_t offset, int whence, void *user);
    int64_t (*read)(void *bytes, int64_t size, void *user);
    int64_t (*write)(const void *bytes, int64_t size, void *user);
    int64_t (*tell)(void *user);
} mt_sf_io;

#ifndef MT_SF_INFO
#define MT_SF_INFO mt_sf_info
#define MT_SF_IO mt_sf_io
#endif

/* clang-format off */
#define MT_SNDFILE_FUNCTIONS(X) \
    X(mt_sf *, sf_open_virtual, (MT_SF_IO *, int, MT_SF_INFO *, void *)) \
    X(int, sf_close, (mt_sf *)) \
    X(int, sf_error, (mt_sf *)) \
    X(const char *, sf_strerror, (mt_sf *)) \
    X(int64_t, sf_readf_float, (mt_sf *, float *, int64_t)) \
    X(int64_t, sf_writef_int, (mt_sf *, const int *, int64_t))
/* clang-format on */

#endif
