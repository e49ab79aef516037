/* Softmax and the norms. A row is a body of whole vectors and a tail, which is its last vector and
 * may overlap the body. The tail is loaded first and stored last, so a row can change in place. */

/* Sums move into a double this often, so that long rows stay accurate. */
#define SUM_BLOCK 1024

typedef struct NN(row) {
    const MT_REAL *in;
    MT_REAL *out;
    int64_t length, body;
    MT_VF tail;
    MT_VI fresh; /* the tail's lanes that hold elements, and none of the body's */
} NN(row);

MT_INLINE MT_VF NN(load_tail)(const MT_REAL *row, int64_t length)
{
    return length >= MT_LANES ? MT_F(load)(row + length - MT_LANES)
                              : MT_F(load_part)(row, length, row[0]);
}

MT_INLINE void NN(store_tail)(const NN(row) * row, MT_VF tail)
{
    if (row->length >= MT_LANES)
        MT_F(store)(row->out + row->length - MT_LANES, tail);
    else
        MT_F(store_part)(row->out, row->length, tail);
}

MT_INLINE NN(row) NN(open_row)(void *out, const void *in, int64_t length)
{
    static const MT_REAL lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int64_t body = (length - 1) / MT_LANES * MT_LANES;
    int64_t shared = MT_LANES - (length - body);
    MT_VF lane = MT_F(load)(lanes);
    MT_VI fresh = length >= MT_LANES ? MT_MASK(lane >= MT_K(shared)) : MT_MASK(lane < MT_K(length));
    return (NN(row)){in, out, length, body, NN(load_tail)(in, length), fresh};
}

MT_INLINE double NN(tail_total)(const NN(row) * row, MT_VF terms)
{
    return MT_F(total)(MT_F(select)(row->fresh, terms, MT_K(0)));
}

/* It may miss a NaN, which then spoils the sum instead. */
MT_INLINE MT_REAL NN(largest)(const NN(row) * row)
{
    MT_VF most[4] = {row->tail, row->tail, row->tail, row->tail};
    int64_t k = 0;
    for (; k + 4 * MT_LANES <= row->body; k += 4 * MT_LANES)
        for (int part = 0; part < 4; part++)
            most[part] = MT_F(max)(most[part], MT_F(load)(row->in + k + part * MT_LANES));
    for (; k < row->body; k += MT_LANES)
        most[0] = MT_F(max)(most[0], MT_F(load)(row->in + k));
    MT_REAL lanes[MT_LANES];
    MT_F(store)(lanes, MT_F(max)(MT_F(max)(most[0], most[1]), MT_F(max)(most[2], most[3])));
    for (int half = MT_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] = lanes[lane] > lanes[lane + half] ? lanes[lane] : lanes[lane + half];
    return lanes[0];
}

/* The sum of exp(x - peak) over the body, whose terms go to the output if `keeps`. */
MT_INLINE double NN(sum_decays)(const NN(row) * row, MT_VF peak, bool keeps)
{
    double total = 0;
    for (int64_t first = 0; first < row->body; first += SUM_BLOCK) {
        MT_VF sum = MT_K(0);
        for (int64_t k = first, end = mt_min(row->body, k + SUM_BLOCK); k < end; k += MT_LANES) {
            MT_VF term = MT_F(decay)(MT_F(load)(row->in + k) - peak);
            if (keeps)
                MT_F(store)(row->out + k, term);
            sum += term;
        }
        total += MT_F(total)(sum);
    }
    return total;
}

MT_INLINE void NN(softmax)(const NN(row) * row, mt_row_function function)
{
    MT_REAL largest = NN(largest)(row);
    bool is_masked = function == MT_MASKED_SOFTMAX && largest == -INFINITY;
    MT_VF peak = MT_K(is_masked ? 0 : largest), tail = MT_F(decay)(row->tail - peak);
    double total = NN(tail_total)(row, tail);
    if (function == MT_LOG_SOFTMAX) {
        MT_VF shift = MT_F(log)(MT_K(total + NN(sum_decays)(row, peak, false)));
        for (int64_t k = 0; k < row->body; k += MT_LANES)
            MT_F(store)(row->out + k, MT_F(load)(row->in + k) - peak - shift);
        NN(store_tail)(row, row->tail - peak - shift);
        return;
    }
    total += NN(sum_decays)(row, peak, true);
    MT_VF scale = MT_K(total == 0 ? 0 : 1 / total);
    for (int64_t k = 0; k < row->body; k += MT_LANES)
        MT_F(store)(row->out + k, MT_F(load)(row->out + k) * scale);
    NN(store_tail)(row, tail * scale);
}

MT_INLINE MT_VF NN(add_power)(MT_VF sum, MT_VF x, bool squares)
{
    return squares ? MT_FMA(x, x, sum) : sum + x;
}

/* The mean of x - centre, or of its square. */
MT_INLINE double NN(moment)(const NN(row) * row, MT_VF centre, bool squares)
{
    double total = NN(tail_total)(row, NN(add_power)(MT_K(0), row->tail - centre, squares));
    for (int64_t k = 0; k < row->body;) {
        MT_VF sums[4] = {MT_K(0), MT_K(0), MT_K(0), MT_K(0)};
        int64_t end = mt_min(row->body, k + SUM_BLOCK);
        for (; k + 4 * MT_LANES <= end; k += 4 * MT_LANES)
            for (int part = 0; part < 4; part++)
                sums[part] = NN(add_power)(
                    sums[part], MT_F(load)(row->in + k + part * MT_LANES) - centre, squares);
        for (; k < end; k += MT_LANES)
            sums[0] = NN(add_power)(sums[0], MT_F(load)(row->in + k) - centre, squares);
        total += MT_F(total)((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    return total / (double)row->length;
}

/* Sets the mean to take off, and returns the square of what to divide by. */
MT_INLINE double NN(measure)(const NN(row) * row, mt_row_function function, double epsilon,
                             MT_VF *mean)
{
    *mean = MT_K(0);
    if (function == MT_LAYER_NORM) {
        /* Counting from an element keeps the mean of a constant row exact. */
        MT_VF start = MT_K(row->in[0]);
        *mean = start + MT_K(NN(moment)(row, start, false));
    }
    return NN(moment)(row, *mean, true) + epsilon;
}

/* For a row whose squares overflow or underflow. A norm does not depend on the unit, so this writes
 * the row to `out` in a unit that brings it near 1, and returns epsilon in that unit. */
static MT_NOINLINE double NN(rescale)(MT_REAL *out, const MT_REAL *in, int64_t length,
                                      double epsilon)
{
    double largest = sqrt(epsilon);
    int exponent = 0;
    for (int64_t k = 0; k < length; k++) /* GCC 12 for Arm crashes on a loop of fmax */
        largest = fabs((double)in[k]) > largest ? fabs((double)in[k]) : largest;
    if (isfinite(largest))
        (void)frexp(largest, &exponent);
    for (int64_t k = 0; k < length; k++)
        out[k] = MT_LIBM(ldexp)(in[k], -exponent);
    return ldexp(epsilon, -2 * exponent);
}

MT_INLINE void NN(normalize)(NN(row) * row, const mt_row_recipe *recipe)
{
    const MT_REAL *weight = recipe->weight, *bias = recipe->bias;
    const double limit = MT_BY_WIDTH(0x1p100, 0x1p900);
    MT_VF mean;
    double square = NN(measure)(row, recipe->function, recipe->epsilon, &mean);
    if (MT_UNLIKELY(!(square > 1 / limit && square < limit))) {
        double epsilon = NN(rescale)(row->out, row->in, row->length, recipe->epsilon);
        *row = NN(open_row)(row->out, row->out, row->length);
        square = NN(measure)(row, recipe->function, epsilon, &mean);
        /* A constant row must still be divided by more than 0. */
        square = square < 1 / limit && recipe->epsilon > 0 ? 1 / limit : square;
    }
    MT_VF scale = MT_K(1) / MT_F(sqrt)(MT_K(square));
    for (int64_t k = 0; k < row->body; k += MT_LANES) {
        MT_VF y = (MT_F(load)(row->in + k) - mean) * scale;
        y = weight ? y * MT_F(load)(weight + k) : y;
        MT_F(store)(row->out + k, bias ? y + MT_F(load)(bias + k) : y);
    }
    MT_VF y = (row->tail - mean) * scale;
    y = weight ? y * NN(load_tail)(weight, row->length) : y;
    NN(store_tail)(row, bias ? y + NN(load_tail)(bias, row->length) : y);
}

static void NN(transform_row)(void *out, const void *in, const mt_row_recipe *recipe)
{
    NN(row) row = NN(open_row)(out, in, recipe->length);
    if (recipe->function == MT_LAYER_NORM || recipe->function == MT_RMS_NORM)
        NN(normalize)(&row, recipe);
    else
        NN(softmax)(&row, recipe->function);
}

static void NN(transform_columns)(void *block, int64_t columns, const mt_row_recipe *recipe)
{
    bool is_log = recipe->function == MT_LOG_SOFTMAX;
    int64_t size = recipe->length * columns;
    for (int64_t column = 0; column < columns; column += MT_LANES) {
        MT_REAL *x = (MT_REAL *)block + column;
        MT_VF peak = MT_F(load)(x), total = MT_K(0);
        for (int64_t k = columns; k < size; k += columns)
            peak = MT_F(max)(peak, MT_F(load)(x + k));
        for (int64_t k = 0; k < size; k += columns) {
            MT_VF below = MT_F(load)(x + k) - peak, term = MT_F(decay)(below);
            MT_F(store)(x + k, is_log ? below : term);
            total += term;
        }
        MT_VF last = is_log ? MT_F(log)(total) : MT_K(1) / total;
        for (int64_t k = 0; k < size; k += columns)
            MT_F(store)(x + k, is_log ? MT_F(load)(x + k) - last : MT_F(load)(x + k) * last);
    }
}

static void NN(adjust_scores)(void *row, int64_t count, double scale, const void *addends,
                              const uint8_t *kept)
{
    MT_REAL *restrict scores = row;
    MT_REAL factor = (MT_REAL)scale;
    if (addends)
        for (int64_t k = 0; k < count; k++)
            scores[k] = scores[k] * factor + ((const MT_REAL *)addends)[k];
    else if (kept)
        for (int64_t k = 0; k < count; k++)
            scores[k] = scores[k] * factor + (kept[k] ? 0 : -(MT_REAL)INFINITY);
    else
        for (int64_t k = 0; k < count; k++)
            scores[k] *= factor;
}

#undef SUM_BLOCK

static void NN(standardize)(void *const *operands, int64_t count, const void *unused)
{
    (void)unused;
    MT_REAL *out = operands[0];
    const MT_REAL *x = operands[1], *mean = operands[2], *scale = operands[3], *bias = operands[4];
    MT_INDEPENDENT_LOOP
    for (int64_t k = 0; k < count; k++)
        out[k] = (x[k] - mean[k]) * scale[k] + bias[k];
}

MT_INLINE void NN(turn_pairs)(MT_REAL *as, MT_REAL *bs, int64_t step, const double *cosines,
                              const double *sines, int64_t pairs)
{
    MT_INDEPENDENT_LOOP
    for (int64_t k = 0; k < pairs; k++) {
        double a = as[k * step], b = bs[k * step];
        as[k * step] = (MT_REAL)(a * cosines[k] - b * sines[k]);
        bs[k * step] = (MT_REAL)(b * cosines[k] + a * sines[k]);
    }
}

static void NN(rotate)(void *row, const double *cosines, const double *sines, int64_t pairs,
                       bool interleaves)
{
    MT_REAL *x = row;
    if (interleaves)
        NN(turn_pairs)(x, x + 1, 2, cosines, sines, pairs);
    else
        NN(turn_pairs)(x, x + pairs, 1, cosines, sines, pairs);
}
