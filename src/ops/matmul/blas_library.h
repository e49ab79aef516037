/* Finding the one library that gives BLAS and LAPACK, and learning what kind it is. */
#ifndef MT_OPS_MATMUL_BLAS_LIBRARY_H
#define MT_OPS_MATMUL_BLAS_LIBRARY_H

#include "base/os/library.h"

MT_HIDE_BEGIN

/* OpenBLAS maps a work buffer of this size, at most, for each call that is running, and keeps it
 * for later calls. When the system refuses one it tries for ever, or ends the process. */
#define MT_BLAS_BUFFER_BYTES ((size_t)128 << 20)

/* For the lesser things that a call cannot do without: its stack, the library's thread-local
 * variables, and what some kernels take from malloc. */
#define MT_BLAS_SLACK_BYTES ((size_t)16 << 20)

/* All zero if there is none. Any of the functions may be NULL. */
typedef struct mt_blas_library {
    void *handle;
    char name[48];
    bool has_lapack, is_fast, is_reentrant;
    mt_symbol gemm[4];         /* for float32, float64, complex64 and complex128 */
    int (*thread_count)(void); /* of OpenBLAS, for the whole process */
    /* A setting of the calling thread alone, under which 1 keeps a call on that thread. OpenMP has
     * one, and so has Accelerate from macOS 15. Both functions are there, or neither. */
    int (*get_mode)(void);
    void (*set_mode)(int mode);
    /* OpenBLAS's work buffers, where any thread can use one that another gave back. */
    void *(*take_buffer)(int unused);
    void (*give_buffer)(void *buffer);
} mt_blas_library;

/* Loads the library the first time. NULL if a limit on memory leaves no room for that now. */
const mt_blas_library *mt_blas_load(void);

MT_HIDE_END

#endif
