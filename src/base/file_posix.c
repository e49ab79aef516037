#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#define _FILE_OFFSET_BITS 64
#include "base/file.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

/* The usual faults are in our own words, since strerror's follow the host's locale. */
static const char *reason_for(int error)
{
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return "no such file or folder";
    case EISDIR:
        return "it is a folder";
    case EACCES:
    case EPERM:
        return "permission denied";
    case ENOMEM:
        return "not enough memory";
    case ENOSPC:
        return "the disk is full";
    case EDQUOT:
        return "the disk quota is full";
    case ENAMETOOLONG:
        return "the path is too long";
    default:
        return strerror(error);
    }
}

static mt_status fail(mt_context *context, const char *action, int error)
{
    mt_set_message(context, "cannot %s: %s", action, reason_for(error));
    return error == ENOMEM ? MT_NO_MEMORY : MT_SYSTEM;
}

static mt_status check_regular(mt_context *context, const char *action, const struct stat *facts)
{
    if (S_ISDIR(facts->st_mode))
        return fail(context, action, EISDIR);
    if (!S_ISREG(facts->st_mode))
        return mt_fail(context, MT_INVALID, "cannot %s: it is not a regular file", action);
    return MT_OK;
}

mt_status mt_file_open(mt_context *context, mt_file *file, const char *path, bool writable)
{
    int descriptor = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return fail(context, "open", errno);
    struct stat facts = {0};
    mt_status status = fstat(descriptor, &facts) == 0 ? check_regular(context, "open", &facts)
                                                      : fail(context, "open", errno);
    *file = (mt_file){true, descriptor, facts.st_size};
    if (status != MT_OK)
        mt_file_close(file);
    return status;
}

void mt_file_close(mt_file *file)
{
    if (file->is_open)
        close((int)file->handle);
    file->is_open = false;
}

mt_status mt_file_read(mt_context *context, const mt_file *file, int64_t offset, void *bytes,
                       int64_t size)
{
    for (int64_t done = 0; done < size;) {
        ssize_t count =
            pread((int)file->handle, (char *)bytes + done, (size_t)(size - done), offset + done);
        if (count == 0)
            return mt_fail(context, MT_SYSTEM, "the file was cut short while it was being read");
        if (count < 0 && errno != EINTR)
            return fail(context, "read", errno);
        done += count > 0 ? count : 0;
    }
    return MT_OK;
}

mt_status mt_file_map(mt_context *context, const mt_file *file, bool shared, void **base)
{
    if ((uint64_t)file->size > PTRDIFF_MAX)
        return fail(context, "map", ENOMEM);
    /* Without MAP_NORESERVE, Linux refuses a private mapping that is larger than the memory. */
    int flags = shared ? MAP_SHARED : MAP_PRIVATE | MAP_NORESERVE;
    *base = mmap(NULL, (size_t)file->size, PROT_READ | PROT_WRITE, flags, (int)file->handle, 0);
    return *base == MAP_FAILED ? fail(context, "map", errno) : MT_OK;
}

void mt_file_unmap(void *base, int64_t size)
{
    munmap(base, (size_t)size);
}

/* Follows symbolic links, dangling ones too, so that a save replaces the file and not the link. */
static mt_status find_target(mt_context *context, char *target, const char *path)
{
    enum {
        MOST_LINKS = 40
    };
    char link[MT_PATH_SIZE];
    size_t folder = 0;
    size_t length = strlen(path);
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        if (folder + length >= MT_PATH_SIZE)
            return fail(context, "write", ENAMETOOLONG);
        memcpy(target + folder, path, length);
        target[folder + length] = '\0';
        ssize_t count = readlink(target, link, sizeof link);
        if (count <= 0)
            return MT_OK;
        const char *slash = strrchr(target, '/');
        folder = link[0] != '/' && slash ? (size_t)(slash + 1 - target) : 0;
        path = link;
        length = (size_t)count;
    }
    return fail(context, "write", ELOOP);
}

/* Root can keep the owner, and a member the group. Some file systems have neither, nor modes. */
static void inherit_access(int descriptor, const struct stat *old)
{
    bool kept_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(descriptor, old->st_mode & (kept_group ? 0777 : 0707));
}

mt_status mt_draft_begin(mt_context *context, mt_draft *draft, const char *path)
{
    MT_TRY(find_target(context, draft->target, path));
    struct stat old;
    bool exists = stat(draft->target, &old) == 0;
    if (exists) {
        MT_TRY(check_regular(context, "write", &old));
        if (access(draft->target, W_OK) != 0) /* a rename would ignore the file's protection */
            return fail(context, "write", errno);
    }
    MT_TRY(mt_draft_choose_name(context, draft, "/"));
    int descriptor =
        open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor < 0)
        return fail(context, "write", errno);
    if (exists)
        inherit_access(descriptor, &old);
    draft->file = (mt_file){true, descriptor, 0};
    return MT_OK;
}

mt_status mt_draft_write(mt_context *context, mt_draft *draft, const void *bytes, int64_t size)
{
    for (int64_t done = 0; done < size;) {
        ssize_t count =
            write((int)draft->file.handle, (const char *)bytes + done, (size_t)(size - done));
        if (count < 0 && errno != EINTR)
            return fail(context, "write", errno);
        done += count > 0 ? count : 0;
    }
    return MT_OK;
}

mt_status mt_draft_commit(mt_context *context, mt_draft *draft)
{
    int descriptor = (int)draft->file.handle;
    int error = fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
    draft->file.is_open = false;
    if (close(descriptor) != 0 && errno != EINTR && !error)
        error = errno;
    if (!error && rename(draft->temporary, draft->target) != 0)
        error = errno;
    if (!error)
        return MT_OK;
    unlink(draft->temporary);
    return fail(context, "write", error);
}

void mt_draft_abandon(mt_draft *draft)
{
    if (draft->file.is_open)
        unlink(draft->temporary);
    mt_file_close(&draft->file);
}
#endif
