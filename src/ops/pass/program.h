/* A pass, compiled for working on one block of elements at a time. A walk cuts the pass's shape
 * into blocks of rows and columns, along whichever axes it likes, and runs the program on each. */
#ifndef MT_OPS_PASS_PROGRAM_H
#define MT_OPS_PASS_PROGRAM_H

#include "ops/pass/pass.h"
#include "ops/walk/pack.h"

MT_HIDE_BEGIN

/* A task is about this many additions: short enough to poll after, long enough to hide its start.
 */
#define MT_TASK_WORK (1 << 20)

/* An addition within a pass takes a fraction of the time of one over memory. */
#define MT_COST_PER_WORK 4

typedef struct mt_program mt_program;

/* The memory in which one worker runs a program. */
typedef struct mt_workspace mt_workspace;

/* `result` is a node whose values the walk wants, or -1. The program borrows the pass. */
mt_status mt_program_create(mt_context *context, mt_program **created, const mt_pass *pass,
                            int result, int workers);
void mt_program_release(mt_context *context, mt_program *program);

/* Of one element, in additions; at least 1. It decides how many workers a pass deserves. */
int mt_pass_cost(const mt_pass *pass, int result);

/* The most elements in a block: 256 or more, and the same for any number of workers. */
int64_t mt_program_capacity(const mt_program *program);

/* Bit k is set if the program uses access k. */
uint64_t mt_program_accesses(const mt_program *program);

/* Blocks need not fit the capacity if the program needs no buffer for them. Returns how many rows
 * they may then have, or 0, given `tiles` with their strides and their fewest columns. */
int64_t mt_program_unbuffered_rows(const mt_program *program, const mt_tile *tiles);

mt_workspace *mt_program_workspace(mt_program *program, int worker);

/* Runs one block, stores included. tiles[k] is the block within access k, if that is used; all have
 * the same rows and columns, and any strides. Returns the result's values row after row, which stay
 * until the workspace runs another block, or NULL if there is no result. */
const void *mt_program_run(mt_workspace *workspace, const mt_tile *tiles);

MT_HIDE_END

#endif
