/* The one walk of every reduction. It cuts the work into blocks for a reducer and into tasks for
 * threads, and asks a producer for the elements of each block. One producer reads a view, and
 * another runs a program. The cuts depend on the fields below alone, so the number of workers never
 * changes a result. */
#ifndef MT_OPS_REDUCE_WALK_H
#define MT_OPS_REDUCE_WALK_H

#include "core/iterator.h"
#include "ops/reduce/reducers.h"

MT_HIDE_BEGIN

#define MT_REDUCE_BUFFER_BYTES 16384 /* of the buffer that a producer may fill */
#define MT_REDUCE_PANEL_BYTES 8192   /* of a panel's cells, at most */
#define MT_REDUCE_FOLDED_ROW 256     /* the most elements in a folded row */

/* Successive positions of an iterator: part of a row of the cursor's tile, or several whole rows.
 */
typedef struct mt_piece {
    mt_cursor at;
    int64_t row, column; /* where it starts in that tile */
    int64_t rows, columns;
    int64_t position, size;
} mt_piece;

typedef enum mt_reduce_form {
    MT_REDUCE_ACROSS, /* a block has a row for each result */
    MT_REDUCE_SHORT,  /* likewise, for the reducer's `across_short` */
    MT_REDUCE_DOWN,   /* a column for each */
    MT_REDUCE_FOLDED  /* likewise, and its rows follow without gaps, so several are read as one */
} mt_reduce_form;

typedef struct mt_reduce_walk mt_reduce_walk;

/* Gives the block of the `elements` behind the `results`, in the walk's form and the dtype that the
 * reducer reads, without its position. Each block is asked for once, by a task of mt_parallel. */
typedef mt_reduce_block (*mt_producer)(const mt_reduce_walk *walk, int worker, char *buffer,
                                       const mt_piece *results, const mt_piece *elements);

struct mt_reduce_walk {
    const mt_reducer_choice *choice;
    mt_producer produce;
    const void *source; /* the producer's own */
    mt_iterator kept;   /* whose last operand is the target */
    mt_iterator reduced;

    mt_reduce_form form;
    int64_t panel;         /* the most results in a block */
    int64_t length;        /* the most elements behind each of them */
    int64_t fold;          /* rows that are read as one, in the folded form. It divides `length`. */
    int64_t task_elements; /* roughly */
    bool joins_rows;       /* the piece that makes a block's rows may itself have several */
    /* Takes the first panel of every row of results, then the second, and so on. That suits an
     * operand which is the same for all those rows, and a target whose rows interleave. */
    bool is_banded;
};

/* Of the piece's first element in one of the iterator's operands. */
static inline char *mt_piece_data(const mt_piece *piece, int operand)
{
    return piece->at.data[operand] + piece->row * piece->at.row_strides[operand] +
           piece->column * piece->at.column_strides[operand];
}

static inline bool mt_reduce_is_across(mt_reduce_form form)
{
    return form == MT_REDUCE_ACROSS || form == MT_REDUCE_SHORT;
}

/* How many rows of `width` results to read as one of at most `longest` elements; 1 if they are too
 * wide or too few. */
int64_t mt_reduce_fold(int64_t width, int64_t rows, int64_t longest);

/* Has asked for no block if it fails for lack of memory. */
mt_status mt_reduce_run(mt_context *context, const mt_reduce_walk *walk, int workers);

MT_HIDE_END

#endif
