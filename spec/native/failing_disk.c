/* Preloaded into a child process, it lets FAILING_DISK_ROOM bytes be written to files. Then the
 * disk is full; or, if FAILING_DISK_KILLS is set, the process ends at once with status 99. */
#ifndef _WIN32
#define _DEFAULT_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library has its own */
__attribute__((visibility("default"))) ssize_t write(int descriptor, const void *bytes, size_t size)
{
    static size_t used;
    const char *setting = getenv("FAILING_DISK_ROOM");
    if (descriptor > 2 && setting && size > 0) {
        size_t room = strtoul(setting, NULL, 10) - used;
        if (room == 0 && getenv("FAILING_DISK_KILLS"))
            _exit(99);
        if (room == 0) {
            errno = ENOSPC;
            return -1;
        }
        size = size < room ? size : room;
        used += size;
    }
    return writev(descriptor, &(struct iovec){(void *)bytes, size}, 1);
}
#endif
