#include "ops/fft/lines.h"

#include "base/memory.h"
#include "ops/fft/roots.h"

#include <string.h>

/* The two halves of a buffer stay in the first-level cache where the length allows. */
#define HALF_BYTES 8192

/* Keeps the halves from falling on the same cache sets. */
#define HALF_GAP (5 * MT_FFT_CHUNK)

static int next_radix(int64_t length)
{
    if (length % 8 == 0 && (length % 16 != 0 || length % 32 == 0))
        return 8; /* but 4 times 4 beats 8 times 2 */
    if (length % 2 == 0)
        return length % 4 == 0 ? 4 : 2;
    int radix = 3;
    while (length % radix != 0)
        radix += 2;
    return radix;
}

void mt_lines_plan(mt_lines *lines, mt_dtype dtype, int64_t length, int64_t count)
{
    int64_t per_chunk = MT_FFT_CHUNK / mt_dtype_size(dtype);
    int64_t chunks = mt_max(HALF_BYTES / MT_FFT_CHUNK / length, 1);
    lines->dtype = dtype;
    lines->length = length;
    lines->width = mt_min(chunks, mt_divide_up(count, per_chunk)) * per_chunk;
    lines->scale = 1;
    lines->steps = lines->tables = NULL;
    lines->pass_count = 0;
    for (int64_t left = length; left > 1;) {
        int radix = next_radix(left);
        left /= radix;
        lines->passes[lines->pass_count++] = (mt_fft_pass){.radix = radix, .groups = left};
    }
}

/* Appends `count` roots, the powers of root `step` from the `first`, and returns the new end. */
static char *append_roots(const mt_lines *lines, char *end, int64_t step, int first, int count)
{
    int64_t power = step * first, order = lines->roots->order;
    for (int k = 0; k < count; k++) {
        mt_complex_set(end, lines->dtype, k, mt_root(lines->roots, power));
        power += power + step < order ? step : step - order;
    }
    return end + count * mt_dtype_size(lines->dtype);
}

static char *append_pass(const mt_lines *lines, char *end, mt_fft_pass *pass)
{
    int64_t unit = lines->roots->order / (pass->radix * pass->groups);
    pass->sign = lines->roots->sign;
    pass->circle = end;
    if (pass->radix % 2 == 1)
        end = append_roots(lines, end, unit * pass->groups, 0, pass->radix);
    pass->twiddles = end;
    for (int64_t group = 1; group < pass->groups; group++)
        end = append_roots(lines, end, unit * group, 1, pass->radix - 1);
    return end;
}

mt_status mt_lines_prepare(mt_context *context, mt_lines *lines, const mt_roots *roots, bool twists)
{
    int64_t size = mt_dtype_size(lines->dtype), bytes = twists ? lines->length * MT_FFT_CHUNK : 0;
    for (int k = 0; k < lines->pass_count; k++)
        bytes += lines->passes[k].radix * lines->passes[k].groups * size;
    char *end = lines->tables = mt_allocate(context, bytes);
    if (!end)
        return MT_NO_MEMORY;
    lines->roots = roots;
    if (twists) {
        lines->steps = end;
        for (int64_t k = 0; k < lines->length; k++)
            end = append_roots(lines, end, k, 0, (int)(MT_FFT_CHUNK / size));
    }
    for (int k = 0; k < lines->pass_count; k++)
        end = append_pass(lines, end, &lines->passes[k]);
    return MT_OK;
}

void mt_lines_release(mt_context *context, mt_lines *lines)
{
    mt_deallocate(context, lines->tables);
}

int64_t mt_lines_buffer_bytes(const mt_lines *lines)
{
    return 2 * (lines->length * lines->width * mt_dtype_size(lines->dtype) + HALF_GAP);
}

/* Fills the lines `held`, casting in `spare` if they have unused lanes. */
static void gather(const mt_tile *held, const mt_tile *source, char *spare)
{
    int64_t used = held->columns * held->column_stride;
    if (used == held->row_stride) {
        mt_pack(held->data, held->dtype, source);
        return;
    }
    /* Stale bytes might be subnormal numbers, which are slow. */
    memset(held->data, 0, (size_t)(held->rows * held->row_stride));
    mt_tile cast = {spare, held->dtype, held->rows, held->columns, used, held->column_stride};
    if (source->dtype != held->dtype)
        mt_pack(spare, held->dtype, source);
    mt_tile_copy(held, source->dtype != held->dtype ? &cast : source);
}

static void run_group(const mt_lines *lines, char *buffer, const mt_tile *target,
                      const mt_tile *source, int64_t first)
{
    const mt_fft_loops *loops = mt_fft_loops_for(lines->dtype);
    int64_t size = mt_dtype_size(lines->dtype), used = source->columns * size;
    int64_t line_bytes = mt_divide_up(used, MT_FFT_CHUNK) * MT_FFT_CHUNK;
    mt_tile held = {buffer, lines->dtype, lines->length, source->columns, line_bytes, size};
    char *spare = buffer + mt_lines_buffer_bytes(lines) / 2;

    gather(&held, source, spare);
    int64_t run = line_bytes;
    for (int k = 0; k < lines->pass_count; k++) {
        char *from = held.data;
        loops->pass(spare, from, run, &lines->passes[k]);
        run *= lines->passes[k].radix;
        held.data = spare;
        spare = from;
    }
    if (lines->steps)
        loops->twist(held.data, lines->length, line_bytes, lines->steps, lines->roots, first);
    if (lines->scale != 1)
        loops->scale(held.data, target->rows * line_bytes, lines->scale);
    held.rows = target->rows;
    mt_tile_copy(target, &held);
}

void mt_lines_run(const mt_lines *lines, char *buffer, const mt_tile *target, const mt_tile *source,
                  int64_t first)
{
    for (int64_t column = 0; column < source->columns; column += lines->width) {
        mt_tile to = mt_tile_part(target, 0, column, lines->length, lines->width);
        mt_tile from = mt_tile_part(source, 0, column, lines->length, lines->width);
        run_group(lines, buffer, &to, &from, first + column);
    }
}
