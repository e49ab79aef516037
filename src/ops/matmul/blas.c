#include "ops/matmul/blas.h"

#include "base/os/affinity.h"
#include "base/os/pages.h"
#include "base/os/sync.h"
#include "ops/matmul/blas_library.h"
#include "ops/matmul/gemm.h"

#include <limits.h>

/* OpenBLAS has at least 50 work buffers, and prints when they run out. */
#define MOST_CALLERS 48

/* Under this many multiply-adds the built-in kernels are as quick, and nothing is loaded. */
#define LEAST_WORK (INT64_C(1) << 21)

/* BLAS clears a result in a pass of its own. In float32, sums shorter than this do not repay it. */
#define LEAST_DEPTH 128

/* From cblas.h. */
enum {
    ROW_MAJOR = 101,
    AS_IT_IS = 111,
    TRANSPOSED = 112
};
#define GEMM_TYPE(name, factor)                                                                  \
    typedef void (*name)(int layout, int a_form, int b_form, int rows, int columns, int depth,   \
                         factor alpha, const void *a, int a_stride, const void *b, int b_stride, \
                         factor beta, void *c, int c_stride)
GEMM_TYPE(float_gemm, float);
GEMM_TYPE(double_gemm, double);
GEMM_TYPE(complex_gemm, const void *);

static struct {
    atomic_bool is_limited;  /* as mt_blas_check_limit last found */
    atomic_bool has_buffer;  /* whether OpenBLAS holds one that any call can use */
    int callers, generation; /* under MT_LOCK_BLAS: threads inside, and in which process */
} blas;

bool mt_blas_check_limit(void)
{
    bool is_limited = mt_pages_are_limited();
    atomic_store(&blas.is_limited, is_limited);
    return is_limited;
}

/* Asking the system takes as long as a small factorisation. If a limit has been set since, such a
 * call is safe all the same: it has one caller, whose buffer is there. */
bool mt_blas_recall_limit(void)
{
    return (atomic_load(&blas.is_limited) || !atomic_load(&blas.has_buffer)) &&
           mt_blas_check_limit();
}

static int most_callers(const mt_blas_library *library)
{
    return library->is_reentrant && !atomic_load(&blas.is_limited) ? MOST_CALLERS : 1;
}

static bool computes_products(void)
{
    const mt_blas_library *library = mt_blas_check_limit() ? NULL : mt_blas_load();
    return library != NULL && library->is_fast &&
           (library->thread_count == NULL || library->thread_count() == 1);
}

const char *mt_blas_name(void)
{
    return computes_products() ? mt_blas_load()->name : "built-in";
}

/* Keeps this thread's calls on this thread, and returns the mode that it had. */
static int go_alone(const mt_blas_library *library)
{
    mt_affinity affinity;
    mt_affinity_save(&affinity);
    int mode = library->get_mode();
    if (mode != 1)
        library->set_mode(1);
    mt_affinity_restore(&affinity);
    return mode;
}

bool mt_blas_is_usable(void)
{
    mt_lock(MT_LOCK_BLAS);
    bool is_usable = blas.callers == 0 || blas.generation == mt_fork_generation();
    mt_unlock(MT_LOCK_BLAS);
    return is_usable;
}

int mt_blas_enter(void)
{
    const mt_blas_library *library = mt_blas_load();
    mt_lock(MT_LOCK_BLAS);
    while (blas.callers >= most_callers(library))
        mt_wait(MT_LOCK_BLAS);
    blas.callers++;
    blas.generation = mt_fork_generation();
    mt_unlock(MT_LOCK_BLAS);
    return library->get_mode != NULL ? go_alone(library) : 1;
}

void mt_blas_leave(int mode)
{
    if (mode != 1)
        mt_blas_load()->set_mode(mode);
    mt_lock(MT_LOCK_BLAS);
    blas.callers--;
    mt_wake_all(MT_LOCK_BLAS);
    mt_unlock(MT_LOCK_BLAS);
}

/* The buffer is mapped here, just after room was found for it, and not at some later call that
 * happens to be the first to want one. From then on a lone caller needs only the slack. */
bool mt_blas_make_room(void)
{
    const mt_blas_library *library = mt_blas_load();
    bool has_buffer = atomic_load(&blas.has_buffer);
    if (atomic_load(&blas.is_limited) &&
        !mt_pages_have_room(MT_BLAS_SLACK_BYTES + (has_buffer ? 0 : MT_BLAS_BUFFER_BYTES)))
        return false;
    if (!has_buffer && library->take_buffer != NULL) {
        int mode = mt_blas_enter();
        library->give_buffer(library->take_buffer(0));
        mt_blas_leave(mode);
        atomic_store(&blas.has_buffer, true);
    }
    return true;
}

/* A matrix as BLAS describes it. */
typedef struct operand {
    int form, stride;
} operand;

static bool describe_rows(operand *result, const mt_tile *tile, mt_dtype dtype, int form)
{
    int64_t size = mt_dtype_size(dtype);
    int64_t stride = tile->rows == 1 ? tile->columns : tile->row_stride / size;
    /* Some kernels multiply a stride by a row number in 32 bits. */
    if (!mt_tile_has_rows_of(tile, dtype) || tile->row_stride % size != 0 ||
        stride < tile->columns || mt_saturating_multiply(stride, tile->rows) > INT_MAX / 2)
        return false;
    *result = (operand){form, (int)stride};
    return true;
}

static bool describe(operand *result, const mt_tile *tile, mt_dtype dtype)
{
    mt_tile transposed = mt_tile_transposed(tile);
    return describe_rows(result, tile, dtype, AS_IT_IS) ||
           describe_rows(result, &transposed, dtype, TRANSPOSED);
}

bool mt_blas_suits(const mt_product *product)
{
    mt_dtype dtype = product->dtype;
    int64_t rows = product->c.rows, columns = product->c.columns, depth = product->a.columns;
    if (!mt_dtype_is(dtype, MT_KIND_INEXACT) || product->a.dtype != dtype ||
        product->b.dtype != dtype || mt_min(mt_min(rows, columns), depth) < 2 * MT_GEMM_GRAIN ||
        mt_saturating_multiply(rows * columns, depth) < LEAST_WORK)
        return false;
    if (dtype == MT_FLOAT32 && depth < LEAST_DEPTH && !product->accumulate &&
        mt_cpu_isa() != MT_ISA_BASELINE)
        return false;
    return computes_products() && mt_blas_load()->gemm[dtype - MT_FLOAT32] != NULL &&
           mt_blas_is_usable();
}

static void call_gemm(const mt_product *product, operand a, operand b, operand c)
{
    mt_symbol gemm = mt_blas_load()->gemm[product->dtype - MT_FLOAT32];
    const float floats[2][2] = {{1, 0}, {product->accumulate, 0}};
    const double doubles[2][2] = {{1, 0}, {product->accumulate, 0}};
#define CALL(type, alpha, beta)                                                              \
    ((type)gemm)(ROW_MAJOR, a.form, b.form, (int)product->c.rows, (int)product->c.columns,   \
                 (int)product->a.columns, alpha, product->a.data, a.stride, product->b.data, \
                 b.stride, beta, product->c.data, c.stride)
    if (product->dtype == MT_FLOAT32)
        CALL(float_gemm, floats[0][0], floats[1][0]);
    else if (product->dtype == MT_FLOAT64)
        CALL(double_gemm, doubles[0][0], doubles[1][0]);
    else if (product->dtype == MT_COMPLEX64)
        CALL(complex_gemm, floats[0], floats[1]);
    else
        CALL(complex_gemm, doubles[0], doubles[1]);
#undef CALL
}

bool mt_blas_multiply(const mt_product *product)
{
    operand a, b, c;
    if (!describe(&a, &product->a, product->dtype) || !describe(&b, &product->b, product->dtype) ||
        !describe_rows(&c, &product->c, product->dtype, AS_IT_IS))
        return false;
    int mode = mt_blas_enter();
    call_gemm(product, a, b, c);
    mt_blas_leave(mode);
    return true;
}
