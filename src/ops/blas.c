#include "ops/blas.h"

#include "base/one_processor.h"
#include "base/sync.h"
#include "ops/gemm_methods.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* OpenBLAS has at least 50 work buffers, and prints when they run out. */
#define MOST_CALLERS 48

/* Under this many multiply-adds the built-in kernels are as quick, and nothing is loaded. */
#define LEAST_WORK (INT64_C(1) << 21)

#define ACCELERATE_SINGLE_THREADED 1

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
    mt_once once;
    void *library;
    char name[48];
    bool is_fast, is_reentrant;
    mt_symbol gemm[4];          /* for float32, float64, complex64 and complex128 */
    int (*thread_count)(void);  /* OpenBLAS */
    unsigned (*get_mode)(void); /* Accelerate from macOS 15: the calling thread's own setting */
    int (*set_mode)(unsigned mode);
    int callers, generation; /* under MT_LOCK_BLAS: threads inside, and in which process */
} blas;

static struct {
    mt_once once;
    void *library;
} lapack;

static bool is_turned_off(void)
{
    const char *choice = getenv("MOONTENSOR_BLAS");
    return choice != NULL && strcmp(choice, "none") == 0;
}

static const char *text_from(const char *function)
{
    mt_symbol symbol = mt_library_symbol(blas.library, function);
    return symbol != NULL ? ((char *(*)(void))symbol)() : "";
}

/* An OpenBLAS that is older than the CPU falls back to kernels for narrower vectors. A core that
 * is not listed is newer than this list. */
static bool core_is_outdated(const char *core)
{
    static const char before_avx2[] =
        " katmai coppermine northwood prescott banias atom core2 penryn dunnington nehalem athlon"
        " opteron opteron_sse3 barcelona nano sandybridge bobcat bulldozer piledriver steamroller"
        " excavator generic unknown ";
    char word[32];
    (void)snprintf(word, sizeof word, " %s ", core);
    for (char *letter = word; *letter != '\0'; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    if (mt_cpu_isa() == MT_ISA_AVX512 && strstr(" haswell zen ", word) != NULL)
        return true;
    return mt_cpu_isa() != MT_ISA_BASELINE && strstr(before_avx2, word) != NULL;
}

static void examine_openblas(void)
{
    const char *config = text_from("openblas_get_config");
    if (strstr(config, "USE64BITINT") != NULL) {
        blas.library = NULL; /* every prototype here would be wrong */
        return;
    }
    const char *version = strncmp(config, "OpenBLAS ", 9) == 0 ? config + 8 : "";
    int length = *version != '\0' ? 1 + (int)strcspn(version + 1, " ") : 0;
    (void)snprintf(blas.name, sizeof blas.name, "OpenBLAS%.*s", length, version);
    /* A build without threads has no locks either, unless it was asked for them. */
    mt_symbol parallel = mt_library_symbol(blas.library, "openblas_get_parallel");
    blas.is_reentrant = parallel != NULL && ((int (*)(void))parallel)() != 0;
    blas.is_fast = blas.is_reentrant && !core_is_outdated(text_from("openblas_get_corename"));
}

static bool has_modes(void)
{
    return blas.get_mode != NULL && blas.set_mode != NULL;
}

static void examine_accelerate(void)
{
    strcpy(blas.name, "Accelerate");
    blas.set_mode = (int (*)(unsigned))mt_library_symbol(blas.library, "BLASSetThreading");
    blas.get_mode = (unsigned (*)(void))mt_library_symbol(blas.library, "BLASGetThreading");
    blas.is_reentrant = true;
    blas.is_fast = has_modes();
}

static void load_blas(void)
{
    static const char *const files[] = {
        "libopenblas.so.0",
        "libopenblas.so",
        "/System/Library/Frameworks/Accelerate.framework/Accelerate",
        "libopenblas.dll",
        "openblas.dll",
        NULL,
    };
    static const char *const routines[] = {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm",
                                           "cblas_zgemm"};
    blas.library = is_turned_off() ? NULL : mt_library_open_on_one_processor(files);
    if (blas.library == NULL)
        return;
    for (int index = 0; index < MT_COUNT_OF(routines); index++)
        blas.gemm[index] = mt_library_symbol(blas.library, routines[index]);
    blas.thread_count = (int (*)(void))mt_library_symbol(blas.library, "openblas_get_num_threads");
    if (blas.thread_count != NULL)
        examine_openblas();
    else
        examine_accelerate();
}

static bool computes_products(void)
{
    mt_run_once(&blas.once, load_blas);
    return blas.is_fast && (blas.thread_count == NULL || blas.thread_count() == 1);
}

const char *mt_blas_name(void)
{
    return computes_products() ? blas.name : "built-in";
}

/* Some systems build OpenBLAS without LAPACK, and others have LAPACK alone. */
static void load_lapack(void)
{
    static const char *const files[] = {"liblapack.so.3", "liblapack.so", "liblapack.dll", NULL};
    if (blas.library != NULL && mt_library_symbol(blas.library, "dgesdd_") != NULL)
        lapack.library = blas.library;
    else if (!is_turned_off())
        lapack.library = mt_library_open_on_one_processor(files);
}

void mt_lapack_load(void)
{
    mt_run_once(&blas.once, load_blas);
    mt_run_once(&lapack.once, load_lapack);
}

mt_symbol mt_lapack_routine(const char *name)
{
    return lapack.library != NULL ? mt_library_symbol(lapack.library, name) : NULL;
}

bool mt_blas_enter(unsigned *saved_mode)
{
    mt_lock(MT_LOCK_BLAS);
    bool is_usable = blas.callers == 0 || blas.generation == mt_fork_generation();
    if (is_usable) {
        while (blas.callers >= (blas.is_reentrant ? MOST_CALLERS : 1))
            mt_wait(MT_LOCK_BLAS);
        blas.callers++;
        blas.generation = mt_fork_generation();
    }
    mt_unlock(MT_LOCK_BLAS);
    *saved_mode = has_modes() ? blas.get_mode() : 0;
    if (is_usable && has_modes())
        (void)blas.set_mode(ACCELERATE_SINGLE_THREADED);
    return is_usable;
}

void mt_blas_leave(unsigned saved_mode)
{
    if (has_modes())
        (void)blas.set_mode(saved_mode);
    mt_lock(MT_LOCK_BLAS);
    blas.callers--;
    mt_wake_all(MT_LOCK_BLAS);
    mt_unlock(MT_LOCK_BLAS);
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
    return computes_products() && blas.gemm[dtype - MT_FLOAT32] != NULL;
}

static void call_gemm(const mt_product *product, operand a, operand b, operand c)
{
    mt_symbol gemm = blas.gemm[product->dtype - MT_FLOAT32];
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
    unsigned mode = 0;
    if (!describe(&a, &product->a, product->dtype) || !describe(&b, &product->b, product->dtype) ||
        !describe_rows(&c, &product->c, product->dtype, AS_IT_IS) || !mt_blas_enter(&mode))
        return false;
    call_gemm(product, a, b, c);
    mt_blas_leave(mode);
    return true;
}
