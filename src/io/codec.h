/* What the users of libraries for pictures and sound share: binding a library's functions, and a
 * file in memory for it to write. */
#ifndef MT_IO_CODEC_H
#define MT_IO_CODEC_H

#include "base/os/library.h"
#include "base/os/sync.h"
#include "io/source.h"

MT_HIDE_BEGIN

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MT_CODEC_FIELD(result, name, parameters) result(*name) parameters;
#define MT_CODEC_BIND(result, name, parameters) \
    &&(api.name = (result(*) parameters)mt_library_symbol(library, #name))

/* Defines `api`, with a pointer for each of FUNCTIONS, and `has_library`, which fills it on first
 * use from the file that `variable` chooses among the names that follow. */
#define MT_CODEC_LIBRARY(FUNCTIONS, variable, ...)               \
    static struct {                                              \
        FUNCTIONS(MT_CODEC_FIELD)                                \
        bool is_whole;                                           \
    } api;                                                       \
    static void open_library(void)                               \
    {                                                            \
        static const char *const names[] = {__VA_ARGS__, NULL};  \
        void *library = mt_library_open_chosen(variable, names); \
        api.is_whole = library FUNCTIONS(MT_CODEC_BIND);         \
    }                                                            \
    static bool has_library(void)                                \
    {                                                            \
        static mt_once once;                                     \
        mt_run_once(&once, open_library);                        \
        return api.is_whole;                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define mt_codec_missing(context, format, library, package) \
    mt_fail(context, MT_UNAVAILABLE,                        \
            format " needs " library ", which was not found; on Debian, install " package)

/* Counted memory that grows as it is written. All zero is an empty one. */
typedef struct mt_sink {
    char *bytes;
    int64_t size, capacity;
} mt_sink;

/* Makes room for `capacity` bytes in all. */
mt_status mt_sink_reserve(mt_context *context, mt_sink *sink, int64_t capacity);

/* `offset` is at most the sink's size. */
mt_status mt_sink_write(mt_context *context, mt_sink *sink, int64_t offset, const void *bytes,
                        int64_t size);

/* Frees the sink. If `status` is MT_OK, it first creates a uint8 tensor of what was written. */
mt_status mt_sink_finish(mt_context *context, mt_view *result, mt_sink *sink, mt_status status);

MT_HIDE_END

#endif
