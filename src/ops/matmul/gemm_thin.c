/* A matrix by one vector, or by a few. The time goes on reading the matrix, so it is read once, in
 * the order in which it is stored, and cast only a cache-sized piece at a time.
 *
 * A complex vector becomes two real ones, each of which has its own sums. */
#include "ops/matmul/gemm_methods.h"

#include <string.h>

#define BAND_ROWS (MT_GEMM_MAX_SUMS / 2) /* whose sums are kept at once */
#define SLICE_DEPTH 2048                 /* of the vectors, which stay in the first-level cache */
#define SLIM_DEPTH 512                   /* of more than MT_GEMM_THIN, so that rows stay there */
#define PIECE_BYTES 32768                /* of the matrix, cast at once or met by several vectors */

typedef struct workspace {
    mt_gemv_loops loops;
    mt_dtype dtype, stored; /* of the arithmetic, and of the matrix as the loops read it */
    int64_t size, parts;
    char *piece, *vectors, *sums;
    int64_t vector_bytes, sums_bytes; /* from one real vector, or its sums, to the next */
} workspace;

static int64_t slice_depth(int64_t columns)
{
    return columns > MT_GEMM_THIN ? SLIM_DEPTH : SLICE_DEPTH;
}

static int64_t vector_bytes(mt_dtype dtype, int64_t columns, int64_t depth)
{
    return mt_gemm_aligned(mt_min(depth, slice_depth(columns)) * mt_dtype_size(dtype));
}

static int64_t sums_bytes(mt_dtype dtype, int64_t rows)
{
    return mt_gemm_aligned(mt_min(rows, BAND_ROWS) * mt_dtype_size(dtype));
}

/* Room for the vectors and their sums, then for the piece: four rows, eight columns or less. */
int64_t mt_gemm_thin_scratch_size(mt_dtype dtype, int64_t rows, int64_t columns, int64_t depth)
{
    int64_t vector = vector_bytes(dtype, 1, depth), sums = sums_bytes(dtype, rows);
    int64_t whole = mt_gemm_aligned(mt_min(rows, BAND_ROWS) * vector);
    int64_t piece = mt_min(whole, mt_max(PIECE_BYTES, mt_max(4 * vector, 8 * sums)));
    int64_t slim = mt_dtype_is(dtype, MT_KIND_FLOAT) ? mt_min(columns, MT_GEMM_SLIM) : 0;
    return piece + mt_max(MT_GEMM_THIN * mt_gemm_parts(dtype) * (vector + sums),
                          slim * (vector_bytes(dtype, slim, depth) + sums));
}

/* Complex sums by rows: the real part is a row times (re, -im, ...) and the imaginary part is the
 * row times (im, re, ...). By columns: the matrix times the real parts, plus i times the matrix
 * times the imaginary parts. */
#define DEFINE_COMPLEX(real)                                                              \
    static void split_##real(real *first, real *second, int64_t count, bool by_rows)      \
    {                                                                                     \
        for (int64_t at = 0; at < count; at++) {                                          \
            real re = first[2 * at], im = first[2 * at + 1];                              \
            if (by_rows)                                                                  \
                first[2 * at + 1] = -im, second[2 * at] = im, second[2 * at + 1] = re;    \
            else                                                                          \
                first[at] = re, second[at] = im;                                          \
        }                                                                                 \
    }                                                                                     \
    static void start_##real(real *first, real *second, int64_t count)                    \
    {                                                                                     \
        for (int64_t at = 0; at < count; at++)                                            \
            second[at] = first[2 * at + 1], first[at] = first[2 * at];                    \
    }                                                                                     \
    static void join_##real(real *first, const real *second, int64_t count, bool by_rows) \
    {                                                                                     \
        for (int64_t at = count - 1; at >= 0; at--) {                                     \
            real re = by_rows ? first[at] : first[2 * at] - second[2 * at + 1];           \
            real im = by_rows ? second[at] : first[2 * at + 1] + second[2 * at];          \
            first[2 * at] = re, first[2 * at + 1] = im;                                   \
        }                                                                                 \
    }

DEFINE_COMPLEX(float)
DEFINE_COMPLEX(double)

/* Calls one of the functions above on two neighbouring buffers, if the dtype is complex. */
#define IF_COMPLEX(space, function, first, gap, ...)                                        \
    do {                                                                                    \
        if ((space)->dtype == MT_COMPLEX64)                                                 \
            function##_float((float *)(first), (float *)((first) + (gap)), __VA_ARGS__);    \
        else if ((space)->dtype == MT_COMPLEX128)                                           \
            function##_double((double *)(first), (double *)((first) + (gap)), __VA_ARGS__); \
    } while (0)

/* Returns the first of the real vectors for the columns of `b`. */
static const char *prepare_vectors(const workspace *space, const mt_tile *b, bool by_rows)
{
    mt_tile vectors = mt_tile_transposed(b);
    if (vectors.rows == 1 && space->parts == 1 && mt_tile_has_rows_of(&vectors, space->dtype))
        return b->data;
    for (int64_t index = 0; index < vectors.rows; index++) {
        mt_tile vector = mt_tile_part(&vectors, index, 0, 1, vectors.columns);
        char *to = space->vectors + index * space->parts * space->vector_bytes;
        mt_pack(to, space->dtype, &vector);
        IF_COMPLEX(space, split, to, space->vector_bytes, vector.columns, by_rows);
    }
    return space->vectors;
}

/* Adds the products of `count` real vectors. The rows of `matrix` are those of `a`, or else its
 * columns. */
static void add_products(const workspace *space, const mt_tile *matrix, const char *vectors,
                         int64_t count, bool by_rows)
{
    int64_t height = matrix->rows, grain = by_rows ? 4 : 8;
    int64_t real_size = space->size >> (space->parts - 1);
    if ((count > 1 && !by_rows) || !mt_tile_has_rows_of(matrix, space->stored)) {
        /* By columns the height decides the order of additions, so no split may change it. */
        int64_t length = by_rows ? matrix->columns : BAND_ROWS;
        height = mt_max(PIECE_BYTES / (length * space->size) / grain, 1) * grain;
    }
    mt_gemv_kernel kernel = by_rows ? space->loops.dot_rows : space->loops.add_rows;
    for (int64_t row = 0; row < matrix->rows; row += height) {
        mt_tile part = mt_tile_part(matrix, row, 0, height, matrix->columns);
        mt_tile piece = mt_tile_with_rows_of(&part, space->stored, space->piece);
        kernel(&(mt_gemv){
            .sums = space->sums + (by_rows ? row * real_size : 0),
            .matrix = piece.data,
            .vector = vectors + (by_rows ? 0 : row * real_size),
            .rows = piece.rows,
            .columns = piece.columns * space->parts,
            .row_stride = piece.row_stride,
            .more = count - 1,
            .sums_gap = space->sums_bytes,
            .vector_gap = space->vector_bytes,
        });
    }
}

static void start_sums(const workspace *space, const mt_tile *c, bool accumulate, bool by_rows)
{
    if (space->sums == c->data) {
        for (int64_t index = 0; !accumulate && index < c->rows; index++)
            memset(c->data + index * c->row_stride, 0, (size_t)(c->columns * space->size));
        return;
    }
    memset(space->sums, 0, (size_t)(c->rows * space->parts * space->sums_bytes));
    for (int64_t index = 0; accumulate && index < c->rows; index++) {
        mt_tile row = mt_tile_part(c, index, 0, 1, c->columns);
        char *sums = space->sums + index * space->parts * space->sums_bytes;
        mt_pack(sums, space->dtype, &row);
        if (by_rows)
            IF_COMPLEX(space, start, sums, space->sums_bytes, c->columns);
    }
}

static void finish_sums(const workspace *space, const mt_tile *c, bool by_rows)
{
    for (int64_t index = 0; index < c->rows; index++) {
        mt_tile row = mt_tile_part(c, index, 0, 1, c->columns);
        char *sums = space->sums + index * space->parts * space->sums_bytes;
        IF_COMPLEX(space, join, sums, space->sums_bytes, c->columns, by_rows);
        if (mt_tile_has_rows_of(&row, space->dtype))
            memcpy(row.data, sums, (size_t)(row.columns * space->size));
        else
            mt_unpack(&row, sums, space->dtype);
    }
}

static void multiply_band(workspace space, const mt_product *product, int64_t row, bool by_rows)
{
    int64_t slice = by_rows ? slice_depth(product->c.columns) : MT_GEMM_SLICE;
    mt_tile band = mt_tile_part(&product->c, row, 0, BAND_ROWS, product->c.columns);
    mt_tile c = mt_tile_transposed(&band); /* a row for each vector */
    if (by_rows && space.parts == 1 && mt_tile_has_rows_of(&c, space.dtype))
        space.sums = c.data, space.sums_bytes = c.row_stride;
    start_sums(&space, &c, product->accumulate, by_rows);
    for (int64_t first = 0; first < product->a.columns; first += slice) {
        mt_tile a = mt_tile_part(&product->a, row, first, BAND_ROWS, slice);
        mt_tile b = mt_tile_part(&product->b, first, 0, slice, c.rows);
        mt_tile matrix = by_rows ? a : mt_tile_transposed(&a);
        add_products(&space, &matrix, prepare_vectors(&space, &b, by_rows), c.rows * space.parts,
                     by_rows);
    }
    if (space.sums != c.data)
        finish_sums(&space, &c, by_rows);
}

/* A matrix of 16-bit floats is widened as it is read, where the CPU can. */
static void choose_loops(workspace *space, mt_dtype stored)
{
    space->loops = mt_gemm_loops_for(space->dtype)->gemv;
    space->stored = space->dtype;
    if (space->dtype != MT_FLOAT32 || (stored != MT_FLOAT16 && stored != MT_BFLOAT16))
        return;
    mt_gemv_loops widening = stored == MT_FLOAT16 ? mt_gemm_table()->f16 : mt_gemm_table()->bf16;
    if (widening.dot_rows != NULL) {
        space->loops = widening;
        space->stored = stored;
    }
}

void mt_gemm_thin(const mt_product *product, bool by_rows, char *scratch)
{
    mt_dtype dtype = product->dtype;
    workspace space = {
        .dtype = dtype,
        .size = mt_dtype_size(dtype),
        .parts = mt_gemm_parts(dtype),
        .vector_bytes = vector_bytes(dtype, product->c.columns, product->a.columns),
        .sums_bytes = sums_bytes(dtype, product->a.rows),
    };
    space.vectors = scratch;
    space.sums = space.vectors + product->c.columns * space.parts * space.vector_bytes;
    space.piece = space.sums + product->c.columns * space.parts * space.sums_bytes;
    choose_loops(&space, product->a.dtype);
    for (int64_t row = 0; row < product->c.rows; row += BAND_ROWS)
        multiply_band(space, product, row, by_rows);
}
