/* The general product. A block of `b`, laid out in panels, stays in the second-level cache while a
 * few rows of `a` at a time, in the first, run along it.
 *
 * A complex product is a real one of twice the depth and columns: rows of `a` and `c` are pairs as
 * they stand, and each row of `b` is followed by itself times i. */
#include "ops/matmul/gemm_methods.h"

#define BLOCK_ROW_BYTES 1024 /* a block of `b` is MT_GEMM_SLICE rows of this */
#define BAND_BYTES 3072      /* a band of `a` is MT_GEMM_SLICE columns of this */
#define STAGE_ROW_BYTES MT_GEMM_MAX_PANEL_BYTES
#define UNPACKED_BYTES 16384 /* a block up to this size is used where it lies */

typedef struct buffers {
    int64_t band;   /* rows of `a`, cast or transposed */
    int64_t panels; /* the block of `b` */
    int64_t stage;  /* a few columns of `b`, on their way to the panels */
    int64_t sums;   /* for a `c` that the loops cannot write */
    int64_t end;
} buffers;

/* Rows in a band: a multiple of the loops' step, for every dtype. */
static int64_t band_rows(mt_dtype dtype)
{
    return BAND_BYTES / mt_dtype_size(dtype);
}

static int64_t slice_depth(mt_dtype dtype)
{
    return MT_GEMM_SLICE / mt_gemm_parts(dtype);
}

static buffers lay_out(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth)
{
    int64_t size = mt_dtype_size(dtype);
    rows = mt_min(rows, band_rows(dtype));
    depth = mt_min(depth, slice_depth(dtype));
    int64_t real_depth = depth * mt_gemm_parts(dtype);
    int64_t row_bytes = mt_min(mt_min(columns, BLOCK_ROW_BYTES) * size, BLOCK_ROW_BYTES);
    int64_t padded = (row_bytes + MT_GEMM_MAX_PANEL_BYTES - 1) & -MT_GEMM_MAX_PANEL_BYTES;
    buffers at = {0};
    at.stage = at.panels + real_depth * padded;
    at.band = at.stage + real_depth * STAGE_ROW_BYTES;
    at.sums = at.band + mt_gemm_aligned(rows * depth * size);
    at.end = at.sums + mt_gemm_aligned(rows * row_bytes);
    return at;
}

int64_t mt_gemm_blocked_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth)
{
    return lay_out(dtype, rows, columns, depth).end;
}

typedef struct workspace {
    const mt_gemm_loops *loops;
    mt_dtype dtype;
    int64_t size, parts;
    char *band, *panels, *stage, *sums;
} workspace;

/* Spreads `rows` rows of `count` reals, in place, so that each is followed by itself times i. */
#define DEFINE_INTERLEAVE(name, real)                           \
    static void name(real *values, int64_t rows, int64_t count) \
    {                                                           \
        for (int64_t row = rows - 1; row >= 0; row--) {         \
            const real *from = values + row * count;            \
            real *to = values + 2 * row * count;                \
            for (int64_t at = 0; at < count; at += 2) {         \
                real re = from[at], im = from[at + 1];          \
                to[at] = re, to[at + 1] = im;                   \
                to[count + at] = -im, to[count + at + 1] = re;  \
            }                                                   \
        }                                                       \
    }

DEFINE_INTERLEAVE(interleave_floats, float)
DEFINE_INTERLEAVE(interleave_doubles, double)

static void stage_panels(const workspace *space, const mt_tile *b)
{
    int64_t width = STAGE_ROW_BYTES / space->size, depth = b->rows * space->parts;
    for (int64_t column = 0; column < b->columns; column += width) {
        mt_tile part = mt_tile_part(b, 0, column, b->rows, width);
        int64_t count = part.columns * space->parts;
        mt_pack(space->stage, space->dtype, &part);
        if (space->dtype == MT_COMPLEX64)
            interleave_floats((float *)space->stage, part.rows, count);
        else if (space->dtype == MT_COMPLEX128)
            interleave_doubles((double *)space->stage, part.rows, count);
        space->loops->make_panels(space->panels + column * depth * space->size, space->stage,
                                  part.columns * space->size, depth, count);
    }
}

/* Points `block` at `b`, or at panels made from it. */
static void prepare_b(const workspace *space, const mt_tile *b, mt_gemm_block *block)
{
    const mt_gemm_loops *loops = space->loops;
    int64_t panel_bytes = loops->panel_columns * space->size >> (space->parts - 1);
    bool is_plain = space->parts == 1 && mt_tile_has_rows_of(b, space->dtype);
    if (is_plain && (b->columns & (loops->lanes - 1)) == 0 &&
        b->rows * mt_magnitude(b->row_stride) <= UNPACKED_BYTES) {
        block->b = b->data;
        block->b_row_stride = b->row_stride;
        block->b_panel_stride = panel_bytes;
        return;
    }
    if (is_plain)
        loops->make_panels(space->panels, b->data, b->row_stride, b->rows, b->columns);
    else
        stage_panels(space, b);
    block->b = space->panels;
    block->b_row_stride = panel_bytes;
    block->b_panel_stride = panel_bytes * block->depth;
}

/* Points `block` at `a`, or at a copy. The loops take any strides, but a long one between columns
 * would miss the cache at every step. */
static void prepare_a(const workspace *space, const mt_tile *a, mt_gemm_block *block)
{
    bool is_compact = a->dtype == space->dtype && space->parts == 1 &&
                      a->columns * mt_magnitude(a->column_stride) <= UNPACKED_BYTES;
    mt_tile ready = is_compact ? *a : mt_tile_with_rows_of(a, space->dtype, space->band);
    block->a = ready.data;
    block->a_row_stride = ready.row_stride;
    block->a_column_stride = is_compact ? a->column_stride : space->size >> (space->parts - 1);
}

/* `c` has rows of the arithmetic's dtype, and no more than a band of them if `a` needs a copy. */
static void multiply_band(const workspace *space, const mt_tile *c, const mt_tile *a,
                          const mt_tile *b, bool accumulate)
{
    int64_t slice = slice_depth(space->dtype), width = BLOCK_ROW_BYTES / space->size;
    mt_gemm_block block = {.rows = c->rows, .c_row_stride = c->row_stride};
    for (int64_t first = 0; first < a->columns; first += slice) {
        mt_tile a_slice = mt_tile_part(a, 0, first, a->rows, slice);
        block.depth = a_slice.columns * space->parts;
        block.accumulate = accumulate || first > 0;
        prepare_a(space, &a_slice, &block);
        for (int64_t column = 0; column < c->columns; column += width) {
            mt_tile b_block = mt_tile_part(b, first, column, slice, width);
            block.c = c->data + column * space->size;
            block.columns = b_block.columns * space->parts;
            prepare_b(space, &b_block, &block);
            space->loops->multiply(&block);
        }
    }
}

static void multiply_band_through_sums(const workspace *space, const mt_tile *c, const mt_tile *a,
                                       const mt_tile *b, bool accumulate)
{
    int64_t width = BLOCK_ROW_BYTES / space->size;
    for (int64_t column = 0; column < c->columns; column += width) {
        mt_tile c_part = mt_tile_part(c, 0, column, c->rows, width);
        mt_tile b_part = mt_tile_part(b, 0, column, b->rows, width);
        mt_tile sums = mt_tile_dense(space->sums, space->dtype, c_part.rows, c_part.columns);
        if (accumulate)
            mt_pack(sums.data, sums.dtype, &c_part);
        multiply_band(space, &sums, a, &b_part, accumulate);
        mt_unpack(&c_part, sums.data, sums.dtype);
    }
}

void mt_gemm_blocked(const mt_product *product, char *scratch)
{
    mt_dtype dtype = product->dtype;
    const mt_tile *c = &product->c, *a = &product->a;
    buffers at = lay_out(dtype, c->rows, c->columns, a->columns);
    workspace space = {
        mt_gemm_loops_for(dtype), dtype,
        mt_dtype_size(dtype),     mt_gemm_parts(dtype),
        scratch + at.band,        scratch + at.panels,
        scratch + at.stage,       scratch + at.sums,
    };
    bool is_direct = mt_tile_has_rows_of(c, dtype);
    int64_t height = is_direct && mt_tile_has_rows_of(a, dtype) ? c->rows : band_rows(dtype);
    for (int64_t row = 0; row < c->rows; row += height) {
        mt_tile c_band = mt_tile_part(c, row, 0, height, c->columns);
        mt_tile a_band = mt_tile_part(a, row, 0, height, a->columns);
        if (is_direct)
            multiply_band(&space, &c_band, &a_band, &product->b, product->accumulate);
        else
            multiply_band_through_sums(&space, &c_band, &a_band, &product->b, product->accumulate);
    }
}
