#include "ops/select/mask.h"

#include "base/checked.h"
#include "base/memory.h"
#include "core/iterator.h"
#include "ops/copy/copy.h"
#include "base/bits.h"

#include <string.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))
#define ELEMENTS_PER_POLL (1 << 18)

static inline int count_ones(uint64_t word)
{
    word -= word >> 1 & EACH_BYTE(0x55);
    word = (word & EACH_BYTE(0x33)) + (word >> 2 & EACH_BYTE(0x33));
    return (int)(((word + (word >> 4)) & EACH_BYTE(0x0f)) * EACH_BYTE(1) >> 56);
}

/* Compilers turn this into one load, and it is right in either byte order. */
MT_INLINE uint64_t load_eight(const uint8_t *b)
{
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

/* The sum carries any low bit of a byte into its top one, and the product collects the top bits. */
static inline uint64_t truth_of_64(const uint8_t *bytes)
{
    uint64_t word = 0;
    for (int first = 0; first < 64; first += 8) {
        uint64_t eight = load_eight(bytes + first);
        uint64_t tops = (((eight & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | eight) & EACH_BYTE(0x80);
        word = word >> 8 | (tops * UINT64_C(0x0002040810204081) & UINT64_C(0xff) << 56);
    }
    return word;
}

static mt_status fill_words(mt_context *context, mt_bitset *bits, const uint8_t *bytes)
{
    int64_t whole = bits->size / 64, count = 0;
    for (int64_t first = 0; first < whole; first += ELEMENTS_PER_POLL / 64) {
        int64_t end = mt_min(whole, first + ELEMENTS_PER_POLL / 64);
        for (int64_t k = first; k < end; k++) {
            uint64_t word = truth_of_64(bytes + 64 * k);
            bits->words[k] = word;
            count += count_ones(word);
        }
        MT_TRY(mt_poll(context, 64 * (end - first)));
    }
    uint8_t rest[64] = {0};
    memcpy(rest, bytes + 64 * whole, (size_t)(bits->size % 64));
    bits->words[whole] = truth_of_64(rest);
    bits->words[whole + 1] = 0;
    bits->count = count + count_ones(bits->words[whole]);
    return MT_OK;
}

mt_status mt_bitset_read(mt_context *context, mt_bitset *bits, const mt_view *mask)
{
    mt_view bytes;
    MT_TRY(mt_op_contiguous(context, &bytes, mask, MT_BOOL));
    bits->size = mt_view_size(mask);
    bits->words = mt_allocate(context, (bits->size / 64 + 2) * 8);
    mt_status status =
        bits->words ? fill_words(context, bits, (const uint8_t *)bytes.data) : MT_NO_MEMORY;
    if (status != MT_OK)
        mt_deallocate(context, bits->words);
    mt_view_release(context, &bytes);
    return status;
}

/* For a word with many bits set. It takes no branch, and writes up to 4 entries too many. */
static int64_t *list_densely(int64_t *restrict next, uint64_t word, int64_t first)
{
    static const int64_t places[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
    };
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    for (int shift = 0; shift < 64; shift += 4, word >>= 4) {
        for (int k = 0; k < 4; k++)
            next[k] = first + shift + places[word & 15][k];
        next += counts[word & 15];
    }
    return next;
}

static mt_status list_positions(mt_context *context, int64_t *next, const mt_bitset *bits, int base)
{
    const int64_t *end = next + bits->count;
    bool is_dense = bits->count > bits->size / 8;
    for (int64_t first = 0, size = bits->size; first < size; first += 64) {
        uint64_t word = bits->words[first / 64];
        if (is_dense && word != 0 && end - next >= 64 + 4)
            next = list_densely(next, word, first + base);
        else
            for (; word != 0; word &= word - 1)
                *next++ = first + base + mt_lowest_bit(word);
        if (first % ELEMENTS_PER_POLL == ELEMENTS_PER_POLL - 64)
            MT_TRY(mt_poll(context, ELEMENTS_PER_POLL));
    }
    return MT_OK;
}

mt_status mt_bitset_positions(mt_context *context, mt_view *result, const mt_bitset *bits, int base)
{
    MT_TRY(mt_view_create(context, result, MT_INT64, (mt_shape){1, &bits->count}));
    return mt_view_keep_if(context, result,
                           list_positions(context, (int64_t *)result->data, bits, base));
}

/* The next bits from `first`, of which there are `count`, or 64 if that is fewer. */
static inline uint64_t bits_from(const uint64_t *words, int64_t first, int64_t count)
{
    const uint64_t *at = words + (first >> 6);
    int shift = (int)(first & 63);
    uint64_t word = at[0] >> shift | at[1] << 1 << (63 - shift);
    return count < 64 ? word & ((UINT64_C(1) << count) - 1) : word;
}

typedef struct transfer {
    const uint64_t *words;
    char *list;
    int64_t list_stride, width;
    int64_t used; /* bytes of the list */
    bool expands;
} transfer;

MT_INLINE void move(char *element, char *item, size_t width, bool expands)
{
    memcpy(expands ? element : item, expands ? item : element, width);
}

MT_INLINE void transfer_tile(transfer *job, const mt_cursor *at, int64_t width, bool expands)
{
    const uint64_t *words = job->words;
    char *list = job->list;
    int64_t used = job->used, step = job->list_stride;
    int64_t stride = at->column_strides[0], columns = at->columns;
    uint64_t whole_run = stride == width && step == width ? UINT64_MAX : 0;
    for (int64_t row = 0; row < at->rows; row++)
        for (int64_t column = 0; column < columns; column += 64) {
            char *run = at->data[0] + row * at->row_strides[0] + column * stride;
            uint64_t word =
                bits_from(words, at->position + row * columns + column, columns - column);
            if ((word & whole_run) == UINT64_MAX) {
                move(run, list + used, (size_t)(64 * width), expands);
                used += 64 * width;
                continue;
            }
            for (; word != 0; word &= word - 1, used += step)
                move(run + mt_lowest_bit(word) * stride, list + used, (size_t)width, expands);
        }
    job->used = used;
}

MT_INLINE void transfer_by_width(transfer *job, const mt_cursor *at, bool expands)
{
    if (job->width == 1)
        transfer_tile(job, at, 1, expands);
    else if (job->width == 2)
        transfer_tile(job, at, 2, expands);
    else if (job->width == 4)
        transfer_tile(job, at, 4, expands);
    else if (job->width == 8)
        transfer_tile(job, at, 8, expands);
    else
        transfer_tile(job, at, 16, expands);
}

static mt_status transfer_all(mt_context *context, transfer *job, const mt_view *view)
{
    mt_iterator iterator;
    mt_cursor at;
    mt_iterator_init(&iterator, &view, 1, mt_shape_of(view), MT_ORDER_LOGICAL);
    for (int64_t first = 0; first < iterator.size; first += ELEMENTS_PER_POLL) {
        int64_t count = mt_min(iterator.size - first, ELEMENTS_PER_POLL);
        for (mt_cursor_start(&at, &iterator, first, first + count); mt_cursor_next(&at);)
            if (job->expands)
                transfer_by_width(job, &at, true);
            else
                transfer_by_width(job, &at, false);
        MT_TRY(mt_poll(context, count));
    }
    return MT_OK;
}

mt_status mt_bitset_compress(mt_context *context, const mt_bitset *bits, const mt_view *view,
                             char *list)
{
    int64_t width = mt_dtype_size(view->dtype);
    return transfer_all(context, &(transfer){bits->words, list, width, width, 0, false}, view);
}

mt_status mt_bitset_expand(mt_context *context, const mt_bitset *bits, const mt_view *view,
                           char *list, int64_t list_stride)
{
    int64_t width = mt_dtype_size(view->dtype);
    return transfer_all(context, &(transfer){bits->words, list, list_stride, width, 0, true}, view);
}
