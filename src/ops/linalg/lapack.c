#include "ops/linalg/lapack.h"

#include "base/os/sync.h"
#include "ops/matmul/blas.h"
#include "ops/matmul/blas_library.h"

/* Fortran takes everything by address, and the length of each string at the end. A complex number
 * is two doubles, so most routines have one prototype for both kinds. */
typedef const int *number;
typedef const char *letter;

typedef void getrf(number m, number n, double *a, number lda, int *ipiv, int *info);
typedef void trsm(letter side, letter uplo, letter trans, letter diag, number m, number n,
                  const double *alpha, const double *a, number lda, double *b, number ldb, size_t,
                  size_t, size_t, size_t);
typedef void potrf(letter uplo, number n, double *a, number lda, int *info, size_t);
typedef void geqrf(number m, number n, double *a, number lda, double *tau, double *work,
                   number lwork, int *info);
typedef void orgqr(number m, number n, number k, double *a, number lda, const double *tau,
                   double *work, number lwork, int *info);
typedef void dgesdd(letter jobz, number m, number n, double *a, number lda, double *s, double *u,
                    number ldu, double *vt, number ldvt, double *work, number lwork, int *iwork,
                    int *info, size_t);
typedef void zgesdd(letter jobz, number m, number n, double *a, number lda, double *s, double *u,
                    number ldu, double *vt, number ldvt, double *work, number lwork, double *rwork,
                    int *iwork, int *info, size_t);
typedef void dsyevd(letter jobz, letter uplo, number n, double *a, number lda, double *w,
                    double *work, number lwork, int *iwork, number liwork, int *info, size_t,
                    size_t);
typedef void zheevd(letter jobz, letter uplo, number n, double *a, number lda, double *w,
                    double *work, number lwork, double *rwork, number lrwork, int *iwork,
                    number liwork, int *info, size_t, size_t);
typedef void dgeev(letter jobvl, letter jobvr, number n, double *a, number lda, double *wr,
                   double *wi, double *vl, number ldvl, double *vr, number ldvr, double *work,
                   number lwork, int *info, size_t, size_t);
typedef void zgeev(letter jobvl, letter jobvr, number n, double *a, number lda, double *w,
                   double *vl, number ldvl, double *vr, number ldvr, double *work, number lwork,
                   double *rwork, int *info, size_t, size_t);
typedef void dgelsd(number m, number n, number nrhs, double *a, number lda, double *b, number ldb,
                    double *s, const double *rcond, int *rank, double *work, number lwork,
                    int *iwork, int *info);
typedef void zgelsd(number m, number n, number nrhs, double *a, number lda, double *b, number ldb,
                    double *s, const double *rcond, int *rank, double *work, number lwork,
                    double *rwork, int *iwork, int *info);

enum {
    GETRF,
    TRSM,
    POTRF,
    GEQRF,
    ORGQR,
    GESDD,
    SYEVD,
    GEEV,
    GELSD,
    ROUTINE_COUNT
};

static mt_symbol routines[ROUTINE_COUNT][2];
static bool has_every_routine;

static void find_routines(void)
{
    static const char names[ROUTINE_COUNT][2][8] = {
        {"dgetrf_", "zgetrf_"}, {"dtrsm_", "ztrsm_"},   {"dpotrf_", "zpotrf_"},
        {"dgeqrf_", "zgeqrf_"}, {"dorgqr_", "zungqr_"}, {"dgesdd_", "zgesdd_"},
        {"dsyevd_", "zheevd_"}, {"dgeev_", "zgeev_"},   {"dgelsd_", "zgelsd_"},
    };
    const mt_blas_library *library = mt_blas_load();
    has_every_routine = library->has_lapack;
    for (int routine = 0; routine < ROUTINE_COUNT && has_every_routine; routine++)
        for (int kind = 0; kind < 2; kind++) {
            routines[routine][kind] = mt_library_symbol(library->handle, names[routine][kind]);
            has_every_routine = has_every_routine && routines[routine][kind] != NULL;
        }
}

/* The library is loaded. */
static bool is_complete(void)
{
    static mt_once once;
    mt_run_once(&once, find_routines);
    return has_every_routine;
}

bool mt_lapack_is_at_hand(void)
{
    return !mt_blas_recall_limit() && mt_blas_load() != NULL && is_complete() &&
           mt_blas_is_usable();
}

static mt_status fail_for_room(mt_context *context)
{
    return mt_fail(context, MT_NO_MEMORY,
                   "not enough memory for LAPACK under the system's limit, such as ulimit -v");
}

mt_status mt_lapack_require(mt_context *context)
{
    mt_blas_recall_limit();
    if (mt_blas_load() == NULL)
        return fail_for_room(context);
    if (!is_complete())
        return mt_fail(context, MT_UNAVAILABLE,
                       "needs LAPACK: install OpenBLAS (libopenblas0-pthread on Debian and "
                       "Ubuntu); MOONTENSOR_BLAS, if it is set, must be the path of a library with "
                       "32-bit integers");
    if (!mt_blas_is_usable())
        return mt_fail(context, MT_UNAVAILABLE,
                       "cannot use LAPACK: this process was forked while another thread was "
                       "inside it");
    return mt_lapack_make_room(context);
}

mt_status mt_lapack_make_room(mt_context *context)
{
    return mt_blas_make_room() ? MT_OK : fail_for_room(context);
}

#define CALL(type, routine, matrix, ...)                               \
    do {                                                               \
        int mode = mt_blas_enter();                                    \
        ((type *)routines[routine][(matrix)->parts - 1])(__VA_ARGS__); \
        mt_blas_leave(mode);                                           \
    } while (0)

#define NUMBER(value) (&(const int){(int)(value)})
#define SHAPE(matrix) NUMBER((matrix)->rows), NUMBER((matrix)->columns)
#define DATA(matrix) (matrix)->data, NUMBER((matrix)->stride)

void mt_lapack_lu(const mt_dense *a, int *pivots)
{
    int info = 0;
    CALL(getrf, GETRF, a, SHAPE(a), DATA(a), pivots, &info);
    /* A search for the largest of several NaNs may end anywhere. */
    for (int at = 0; at < a->columns; at++)
        pivots[at] = (int)mt_max(at, mt_min(pivots[at], a->rows) - 1);
}

void mt_lapack_solve_triangle(const char *form, const mt_dense *triangle, const mt_dense *b)
{
    static const double one[2] = {1, 0};
    CALL(trsm, TRSM, b, form, form + 1, form + 2, form + 3, SHAPE(b), one, DATA(triangle), DATA(b),
         1, 1, 1, 1);
}

bool mt_lapack_cholesky(const mt_dense *a)
{
    int info = 0;
    CALL(potrf, POTRF, a, "L", NUMBER(a->columns), DATA(a), &info, 1);
    return info == 0;
}

void mt_lapack_qr(const mt_dense *a, double *scales, double *work, int size)
{
    int info = 0;
    CALL(geqrf, GEQRF, a, SHAPE(a), DATA(a), scales, work, &size, &info);
}

void mt_lapack_form_q(const mt_dense *q, int count, const double *scales, double *work, int size)
{
    int info = 0;
    CALL(orgqr, ORGQR, q, SHAPE(q), &count, DATA(q), scales, work, &size, &info);
}

int mt_lapack_svd(char job, const mt_dense *a, double *values, const mt_dense *u,
                  const mt_dense *vh, const mt_lapack_workspace *space)
{
    int info = 0;
    if (a->parts == 1)
        CALL(dgesdd, GESDD, a, &job, SHAPE(a), DATA(a), values, DATA(u), DATA(vh), space->work,
             &space->size, space->integer_work, &info, 1);
    else
        CALL(zgesdd, GESDD, a, &job, SHAPE(a), DATA(a), values, DATA(u), DATA(vh), space->work,
             &space->size, space->real_work, space->integer_work, &info, 1);
    if (space->size < 0) { /* only the documentation gives these two */
        int64_t least = mt_min(a->rows, a->columns), most = mt_max(a->rows, a->columns);
        int64_t each = job == 'N' ? 7 : mt_max(5 * least + 7, 2 * most + 2 * least + 1);
        space->integer_work[0] = (int)(8 * least);
        space->real_work[0] = a->parts == 1 ? 1 : (double)(least * each);
    }
    return info;
}

int mt_lapack_eigh(bool with_vectors, const mt_dense *a, double *values,
                   const mt_lapack_workspace *space)
{
    int info = 0;
    letter job = with_vectors ? "V" : "N";
    if (a->parts == 1)
        CALL(dsyevd, SYEVD, a, job, "L", NUMBER(a->rows), DATA(a), values, space->work,
             &space->size, space->integer_work, &space->integer_size, &info, 1, 1);
    else
        CALL(zheevd, SYEVD, a, job, "L", NUMBER(a->rows), DATA(a), values, space->work,
             &space->size, space->real_work, &space->real_size, space->integer_work,
             &space->integer_size, &info, 1, 1);
    return info;
}

int mt_lapack_eig(const mt_dense *a, double *values, const mt_dense *vectors,
                  const mt_lapack_workspace *space)
{
    int info = 0;
    double unused[2];
    letter job = vectors->rows > 0 ? "V" : "N";
    if (a->parts == 1)
        CALL(dgeev, GEEV, a, "N", job, NUMBER(a->rows), DATA(a), values,
             space->size < 0 ? unused : values + a->rows, unused, NUMBER(1), DATA(vectors),
             space->work, &space->size, &info, 1, 1);
    else
        CALL(zgeev, GEEV, a, "N", job, NUMBER(a->rows), DATA(a), values, unused, NUMBER(1),
             DATA(vectors), space->work, &space->size, space->real_work, &info, 1, 1);
    if (space->size < 0)
        space->real_work[0] = 2 * (double)a->rows;
    return info;
}

int mt_lapack_least_squares(const mt_dense *a, const mt_dense *b, double *values, double cutoff,
                            int *rank, const mt_lapack_workspace *space)
{
    int info = 0;
    if (a->parts == 1)
        CALL(dgelsd, GELSD, a, SHAPE(a), NUMBER(b->columns), DATA(a), DATA(b), values, &cutoff,
             rank, space->work, &space->size, space->integer_work, &info);
    else
        CALL(zgelsd, GELSD, a, SHAPE(a), NUMBER(b->columns), DATA(a), DATA(b), values, &cutoff,
             rank, space->work, &space->size, space->real_work, space->integer_work, &info);
    /* Old versions do not report this one. It is 3 * levels + 11 for each singular value. */
    if (space->size < 0)
        space->integer_work[0] = (int)((3 * 16 + 11) * mt_min(a->rows, a->columns));
    return info;
}
