#include "io/zip/crc32.h"
#include "base/checked.h"
#include "base/os/sync.h"
#include "io/source.h"

#define POLYNOMIAL UINT32_C(0xEDB88320)
#define GROUP 16

/* remainders[k][b] is what the byte b adds when k more bytes follow it. */
static uint32_t remainders[GROUP][256];

static uint32_t after_byte(uint32_t state, uint8_t byte)
{
    return remainders[0][(state ^ byte) & 0xFF] ^ state >> 8;
}

static void fill_remainders(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? POLYNOMIAL : 0);
        remainders[0][byte] = remainder;
    }
    for (int k = 1; k < GROUP; k++)
        for (int byte = 0; byte < 256; byte++)
            remainders[k][byte] = after_byte(remainders[k - 1][byte], 0);
}

MT_INLINE uint32_t word_at(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

MT_INLINE uint32_t share_of(uint32_t word, int following)
{
    return remainders[following + 3][word & 0xFF] ^ remainders[following + 2][word >> 8 & 0xFF] ^
           remainders[following + 1][word >> 16 & 0xFF] ^ remainders[following][word >> 24];
}

static uint32_t after_run(uint32_t state, const uint8_t *at, int64_t size)
{
    for (; size >= GROUP; size -= GROUP, at += GROUP)
        state = share_of(word_at(at + 12), 0) ^ share_of(word_at(at + 8), 4) ^
                share_of(word_at(at + 4), 8) ^ share_of(word_at(at) ^ state, 12);
    for (; size > 0; size--)
        state = after_byte(state, *at++);
    return state;
}

mt_status mt_crc32(mt_context *context, uint32_t *crc, const char *bytes, int64_t size)
{
    static mt_once once;
    mt_run_once(&once, fill_remainders);
    uint32_t state = ~*crc;
    for (int64_t done = 0; done < size; done += MT_IO_STEP) {
        int64_t step = mt_min(MT_IO_STEP, size - done);
        state = after_run(state, (const uint8_t *)bytes + done, step);
        MT_TRY(mt_poll(context, step));
    }
    *crc = ~state;
    return MT_OK;
}
