/* Included once for each width. */
#include "kernel/nn/rows.h"
#include "kernel/nn/convolution.h"
#include "kernel/nn/windows.h"
#include "kernel/nn/cells.h"

static const mt_nn_routines NN(routines) = {
    .standardize = NN(standardize),
    .transform_row = NN(transform_row),
    .transform_columns = NN(transform_columns),
    .adjust_scores = NN(adjust_scores),
    .stage = NN(stage),
    .convolve = NN(convolve),
    .convolve_nine = NN(convolve_nine),
    .copy_rows = NN(copy_rows),
    .scatter_rows = NN(scatter_rows),
    .pool_rows = NN(pool_rows),
    .pool_line = NN(pool_line),
    .resample = NN(resample),
    .rotate = NN(rotate),
    .lstm_cell = NN(lstm_cell),
    .gru_cell = NN(gru_cell),
};
