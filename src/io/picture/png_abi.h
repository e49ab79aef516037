/* The little of libpng 1.6's interface that we use, so that building needs no png.h.
 * tools/check/codecs.c compares it with the real one. */
#ifndef MT_IO_PICTURE_PNG_ABI_H
#define MT_IO_PICTURE_PNG_ABI_H

#include <stddef.h>
#include <stdint.h>

/* libpng compares only the first two numbers with its own. */
#define MT_PNG_VERSION "1.6.0"

enum {
    MT_PNG_COLOR_MASK_COLOR = 2,
    MT_PNG_COLOR_MASK_ALPHA = 4,
    MT_PNG_CRC_ERROR_QUIT = 1,
    MT_PNG_HANDLE_CHUNK_NEVER = 1,
    MT_PNG_UINT_31_MAX = 0x7FFFFFFF
};

typedef struct png_struct_def mt_png;
typedef struct png_info_def mt_png_info;

typedef void (*mt_png_report)(mt_png *png, const char *message);
typedef void *(*mt_png_allocate)(mt_png *png, size_t size);
typedef void (*mt_png_free)(mt_png *png, void *memory);
typedef void (*mt_png_transfer)(mt_png *png, unsigned char *bytes, size_t size);
typedef void (*mt_png_flush)(mt_png *png);

/* clang-format off */
#define MT_PNG_FUNCTIONS(X) \
    X(mt_png *, png_create_read_struct_2, \
      (const char *, void *, mt_png_report, mt_png_report, void *, mt_png_allocate, mt_png_free)) \
    X(mt_png *, png_create_write_struct_2, \
      (const char *, void *, mt_png_report, mt_png_report, void *, mt_png_allocate, mt_png_free)) \
    X(mt_png_info *, png_create_info_struct, (const mt_png *)) \
    X(void, png_destroy_read_struct, (mt_png **, mt_png_info **, mt_png_info **)) \
    X(void, png_destroy_write_struct, (mt_png **, mt_png_info **)) \
    X(void *, png_get_mem_ptr, (const mt_png *)) \
    X(void, png_set_user_limits, (mt_png *, uint32_t, uint32_t)) \
    X(void, png_set_chunk_malloc_max, (mt_png *, size_t)) \
    X(void, png_set_crc_action, (mt_png *, int, int)) \
    X(void, png_set_keep_unknown_chunks, (mt_png *, int, const unsigned char *, int)) \
    X(void, png_set_expand, (mt_png *)) \
    X(void, png_set_swap, (mt_png *)) \
    X(int, png_set_interlace_handling, (mt_png *)) \
    X(void, png_set_read_fn, (mt_png *, void *, mt_png_transfer)) \
    X(void, png_read_info, (mt_png *, mt_png_info *)) \
    X(void, png_read_update_info, (mt_png *, mt_png_info *)) \
    X(void, png_read_row, (mt_png *, unsigned char *, unsigned char *)) \
    X(void, png_read_end, (mt_png *, mt_png_info *)) \
    X(uint32_t, png_get_image_height, (const mt_png *, const mt_png_info *)) \
    X(uint32_t, png_get_image_width, (const mt_png *, const mt_png_info *)) \
    X(unsigned char, png_get_channels, (const mt_png *, const mt_png_info *)) \
    X(unsigned char, png_get_bit_depth, (const mt_png *, const mt_png_info *)) \
    X(void, png_set_write_fn, (mt_png *, void *, mt_png_transfer, mt_png_flush)) \
    X(void, png_set_IHDR, \
      (const mt_png *, mt_png_info *, uint32_t, uint32_t, int, int, int, int, int)) \
    X(void, png_write_info, (mt_png *, const mt_png_info *)) \
    X(void, png_write_row, (mt_png *, const unsigned char *)) \
    X(void, png_write_end, (mt_png *, mt_png_info *))
/* clang-format on */

#endif
