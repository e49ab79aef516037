#include "ops/matmul/blas_library.h"

#include "base/os/affinity.h"
#include "base/os/cpu.h"
#include "base/os/environment.h"
#include "base/os/pages.h"
#include "base/os/sync.h"
#include "base/os/thread.h"

#include <stdio.h>
#include <string.h>

/* The code of OpenBLAS, and of the Fortran and OpenMP libraries that it needs. */
#define CODE_BYTES ((size_t)64 << 20)

/* From openblas_get_parallel. */
enum {
    WITHOUT_THREADS,
    WITH_PTHREADS,
    WITH_OPENMP
};

static const char *const files[] = {
    "libopenblasp.so.0", /* Fedora's with threads; there the next one has none */
    "libopenblas.so.0",
    "libopenblaso.so.0", /* Fedora's with OpenMP, which its FlexiBLAS uses by default */
    "libopenblas.so.3",  /* Alpine */
    "libopenblas.so",
    "/System/Library/Frameworks/Accelerate.framework/Accelerate",
    "libopenblas.dll",
    "openblas.dll",
    "libflexiblas.so.3",
    "liblapack.so.3",
    "liblapack.so",
    "liblapack.dll",
    NULL,
};

static const char *text_from(void *handle, const char *function)
{
    mt_symbol symbol = mt_library_symbol(handle, function);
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

/* A build with 64-bit integers has the same names for its routines, and would misread every size.
 * ilaver only writes three integers, so the bytes that it changes show how wide they are. */
static bool has_wide_integers(void *handle)
{
    int32_t version[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    mt_symbol ilaver = mt_library_symbol(handle, "ilaver_");
    if (ilaver != NULL)
        ((void (*)(void *, void *, void *))ilaver)(version[0], version[1], version[2]);
    return version[0][1] != -1 ||
           strstr(text_from(handle, "openblas_get_config"), "USE64BITINT") != NULL;
}

static void set_modes(mt_blas_library *library, mt_symbol get, mt_symbol set)
{
    if (get == NULL || set == NULL)
        return;
    library->get_mode = (int (*)(void))get;
    library->set_mode = (void (*)(int))set;
}

static void examine_openblas(mt_blas_library *library)
{
    void *handle = library->handle;
    const char *config = text_from(handle, "openblas_get_config");
    const char *version = strncmp(config, "OpenBLAS ", 9) == 0 ? config + 8 : "";
    int length = *version != '\0' ? 1 + (int)strcspn(version + 1, " ") : 0;
    (void)snprintf(library->name, sizeof library->name, "OpenBLAS%.*s", length, version);
    library->give_buffer = (void (*)(void *))mt_library_symbol(handle, "blas_memory_free");
    if (library->give_buffer != NULL && strstr(config, "USE_TLS") == NULL)
        library->take_buffer = (void *(*)(int))mt_library_symbol(handle, "blas_memory_alloc");

    mt_symbol parallel = mt_library_symbol(handle, "openblas_get_parallel");
    int build = parallel != NULL ? ((int (*)(void))parallel)() : WITHOUT_THREADS;
    /* A build without threads has no locks either, unless it was asked for them. */
    library->is_reentrant = build != WITHOUT_THREADS;
    library->is_fast =
        build == WITH_PTHREADS && !core_is_outdated(text_from(handle, "openblas_get_corename"));
    if (build == WITH_OPENMP)
        set_modes(library, mt_library_import(handle, "omp_get_max_threads"),
                  mt_library_import(handle, "omp_set_num_threads"));
}

static void examine_accelerate(mt_blas_library *library)
{
    strcpy(library->name, "Accelerate");
    set_modes(library, mt_library_symbol(library->handle, "BLASGetThreading"),
              mt_library_symbol(library->handle, "BLASSetThreading"));
    library->is_reentrant = true;
    library->is_fast = library->get_mode != NULL;
}

/* Of any other library, only LAPACK is used, and by one thread at a time. */
static mt_blas_library examine(void *handle, const char *file)
{
    static const char *const routines[] = {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm",
                                           "cblas_zgemm"};
    if (handle == NULL || has_wide_integers(handle))
        return (mt_blas_library){0};
    mt_blas_library library = {handle, .has_lapack = mt_library_symbol(handle, "dgesdd_") != NULL};
    for (int index = 0; index < MT_COUNT_OF(routines); index++)
        library.gemm[index] = mt_library_symbol(handle, routines[index]);
    library.thread_count = (int (*)(void))mt_library_symbol(handle, "openblas_get_num_threads");
    if (library.thread_count != NULL)
        examine_openblas(&library);
    else if (strstr(file, "Accelerate.framework") != NULL)
        examine_accelerate(&library);
    return library;
}

static bool has_room_to_load(int buffers)
{
    uint64_t size = CODE_BYTES + MT_BLAS_SLACK_BYTES + (uint64_t)buffers * MT_BLAS_BUFFER_BYTES;
    return !mt_pages_are_limited() || (size < SIZE_MAX / 2 && mt_pages_have_room((size_t)size));
}

/* As it loads, OpenBLAS starts a thread for each processor unless the first setting stops it. An
 * OpenMP build starts none, but maps a buffer for each, and recent ones heed only the second. That
 * one would reach the host's own OpenMP code too, so it is the last resort. */
static void *open_quietly(const char *file)
{
    static const char *const settings[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
    int count = has_room_to_load(mt_installed_processor_count() + 1) ? 1 : 2;
    mt_affinity affinity;
    mt_affinity_save(&affinity);
    void *handle = mt_library_open_with(file, settings, count);
    mt_affinity_restore(&affinity);
    return handle;
}

/* Written under MT_LOCK_ONCE, until `is_settled`. */
static struct {
    mt_blas_library best;
    int tried;
    atomic_bool is_settled;
} search;

/* The first library with LAPACK is best. Some systems build OpenBLAS without it, and put it in a
 * second file; if there is no such file, the first still computes products. */
static void search_on(void)
{
    for (; !search.best.has_lapack; search.tried++) {
        const char *file = mt_library_candidate("MOONTENSOR_BLAS", files, search.tried);
        if (file == NULL)
            break;
        if (!has_room_to_load(1))
            return;
        mt_blas_library found = examine(open_quietly(file), file);
        if (found.has_lapack || search.best.handle == NULL)
            search.best = found;
    }
    atomic_store(&search.is_settled, true);
}

const mt_blas_library *mt_blas_load(void)
{
    if (!atomic_load(&search.is_settled)) {
        mt_lock(MT_LOCK_ONCE);
        if (!atomic_load(&search.is_settled))
            search_on();
        mt_unlock(MT_LOCK_ONCE);
    }
    return atomic_load(&search.is_settled) ? &search.best : NULL;
}
