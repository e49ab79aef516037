/* The little of TurboJPEG's interface that we use, so that building needs no turbojpeg.h. It is
 * that of version 2, which 3 keeps. tools/check/codecs.c compares it with the real one. */
#ifndef MT_IO_PICTURE_TURBOJPEG_ABI_H
#define MT_IO_PICTURE_TURBOJPEG_ABI_H

enum {
    MT_TJPF_RGB = 0,
    MT_TJPF_GRAY = 6,
    MT_TJPF_CMYK = 11,
    MT_TJSAMP_444 = 0,
    MT_TJSAMP_420 = 2,
    MT_TJSAMP_GRAY = 3,
    MT_TJFLAG_NOREALLOC = 1024,
    MT_TJFLAG_ACCURATEDCT = 4096,
    MT_TJFLAG_STOPONWARNING = 8192,
    MT_TJFLAG_LIMITSCANS = 32768
};

/* clang-format off */
#define MT_TURBOJPEG_FUNCTIONS(X) \
    X(void *, tjInitDecompress, (void)) \
    X(void *, tjInitCompress, (void)) \
    X(int, tjDestroy, (void *)) \
    X(char *, tjGetErrorStr2, (void *)) \
    X(int, tjDecompressHeader3, \
      (void *, const unsigned char *, unsigned long, int *, int *, int *, int *)) \
    X(int, tjDecompress2, \
      (void *, const unsigned char *, unsigned long, unsigned char *, int, int, int, int, int)) \
    X(unsigned long, tjBufSize, (int, int, int)) \
    X(int, tjCompress2, \
      (void *, const unsigned char *, int, int, int, int, unsigned char **, unsigned long *, int, \
       int, int))
/* clang-format on */

#endif
