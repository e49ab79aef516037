/* The little of zlib's interface that we use, so that building needs no zlib.h.
 * tools/check/zlib.c compares it with the real one. */
#ifndef MT_IO_ZIP_ZLIB_ABI_H
#define MT_IO_ZIP_ZLIB_ABI_H

typedef struct mt_z_stream {
    const unsigned char *next_in;
    unsigned avail_in;
    unsigned long total_in;
    unsigned char *next_out;
    unsigned avail_out;
    unsigned long total_out;
    const char *msg;
    void *state;
    void *(*zalloc)(void *opaque, unsigned count, unsigned size);
    void (*zfree)(void *opaque, void *memory);
    void *opaque;
    int data_type;
    unsigned long adler, reserved;
} mt_z_stream;

enum {
    MT_Z_NO_FLUSH = 0,
    MT_Z_SYNC_FLUSH = 2,
    MT_Z_OK = 0,
    MT_Z_STREAM_END = 1,
    MT_Z_MEM_ERROR = -4,
    MT_Z_BUF_ERROR = -5,
    MT_Z_DEFAULT_COMPRESSION = -1,
    MT_Z_DEFAULT_STRATEGY = 0,
    MT_Z_DEFLATED = 8,
    MT_MAX_WBITS = 15
};

#ifndef MT_Z_ARGUMENT
#define MT_Z_ARGUMENT mt_z_stream
#endif

typedef int (*mt_z_inflate_init)(MT_Z_ARGUMENT *stream, int window_bits, const char *version,
                                 int stream_size);
typedef int (*mt_z_deflate_init)(MT_Z_ARGUMENT *stream, int level, int method, int window_bits,
                                 int memory_level, int strategy, const char *version,
                                 int stream_size);
typedef int (*mt_z_step)(MT_Z_ARGUMENT *stream, int flush);
typedef int (*mt_z_end)(MT_Z_ARGUMENT *stream);

#endif
