/* Files: reading, mapping, and replacing one in a single step. Paths are UTF-8 on Windows. Messages
 * name the fault and leave the path to the caller. Nothing here polls, so keep transfers short. */
#ifndef MT_BASE_OS_FILE_H
#define MT_BASE_OS_FILE_H

#include "base/context.h"

MT_HIDE_BEGIN

/* All zero is a closed file. */
typedef struct mt_file {
    bool is_open;
    intptr_t handle;
    int64_t size; /* when it was opened */
} mt_file;

/* Opens regular files only: a pipe or a device has no size, and may block for ever. */
mt_status mt_file_open(mt_context *context, mt_file *file, const char *path, bool writable);

/* Harmless on a closed file. */
void mt_file_close(mt_file *file);

/* Reads exactly `size` bytes, which is under 2^31. */
mt_status mt_file_read(mt_context *context, const mt_file *file, int64_t offset, void *bytes,
                       int64_t size);

/* Maps the whole of a file that is not empty, for reading and writing. Writes reach the file only
 * if `shared`, for which it must be open as writable. The mapping outlives mt_file_close. */
mt_status mt_file_map(mt_context *context, const mt_file *file, bool shared, void **base);
void mt_file_unmap(void *base, int64_t size);

#define MT_PATH_SIZE 4096

/* A file being written under a temporary name beside its target. All zero is a finished one.
 * A path such as /dev/stdout names an open descriptor, which is written in place, at its own
 * position: replacing the file behind it would discard a log. `temporary` is then empty. */
typedef struct mt_draft {
    mt_file file;
    char target[MT_PATH_SIZE], temporary[MT_PATH_SIZE];
} mt_draft;

mt_status mt_draft_begin(mt_context *context, mt_draft *draft, const char *path);

/* Appends `size` bytes, which is under 2^31. */
mt_status mt_draft_write(mt_context *context, mt_draft *draft, const void *bytes, int64_t size);

/* Flushes the draft to the disk and puts it in the target's place. Either way it is finished. */
mt_status mt_draft_commit(mt_context *context, mt_draft *draft);

/* Removes the temporary file. Harmless on a finished draft. */
void mt_draft_abandon(mt_draft *draft);

/* For mt_draft_begin: chooses a random `temporary` in the folder of `target`, whose parts are
 * divided by any of `separators`. */
mt_status mt_draft_choose_name(mt_context *context, mt_draft *draft, const char *separators);

MT_HIDE_END

#endif
