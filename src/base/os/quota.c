/* /proc/self/cgroup names this process's group in each hierarchy, as a path from that hierarchy's
 * root. /proc/self/mountinfo says where a hierarchy is mounted, and from which group downwards: a
 * container often sees only its own. A quota binds every group below the one that sets it. */
#define _POSIX_C_SOURCE 200809L
#include "base/os/quota.h"

#include <limits.h>

#ifdef __linux__
#include "base/checked.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH_SIZE 4096

/* Whether "cpu" is one of the words between the commas. */
static bool lists_cpu(const char *list)
{
    for (const char *at = strstr(list, "cpu"); at != NULL; at = strstr(at + 1, "cpu"))
        if ((at == list || at[-1] == ',') && (at[3] == '\0' || at[3] == ','))
            return true;
    return false;
}

/* Cuts the next field off `*rest`. Past the last one it gives "". */
static char *cut(char **rest, const char *separators)
{
    char *field = *rest, *end = field + strcspn(field, separators);
    *rest = end + (*end != '\0');
    *end = '\0';
    return field;
}

/* mountinfo writes a space in a path as \040. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from != '\0'; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* The first or second word of a file, as a number; 0 if it is none, as "max" is. */
static int64_t read_number(const char *folder, const char *name, bool is_second)
{
    char path[PATH_SIZE + 32], line[64];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return 0;
    bool has_line = fgets(line, sizeof line, file) != NULL;
    (void)fclose(file);
    return has_line ? strtoll(line + (is_second ? strcspn(line, " ") : 0), NULL, 10) : 0;
}

/* The least quota from the group at `folder` up to the mount point, its first `top` bytes. */
static int64_t least_quota(char *folder, size_t top, bool is_v2)
{
    int64_t least = INT_MAX;
    for (char *end = folder + strlen(folder); end != NULL; end = strrchr(folder + top, '/')) {
        *end = '\0';
        int64_t time = read_number(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", false);
        int64_t period = read_number(folder, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2);
        if (time > 0 && period > 0)
            least = mt_min(least, (time - 1) / period + 1);
    }
    return least;
}

/* The line is "id parent device root mount-point options... - type source options". */
static int64_t quota_in_mount(char *line, const char *group, bool is_v2)
{
    char *tail = strstr(line, " - ");
    if (tail == NULL)
        return INT_MAX;
    tail += 3;
    const char *type = cut(&tail, " ");
    cut(&tail, " ");
    if (strcmp(type, is_v2 ? "cgroup2" : "cgroup") != 0 || !(is_v2 || lists_cpu(cut(&tail, "\n"))))
        return INT_MAX;
    for (int skipped = 0; skipped < 3; skipped++)
        cut(&line, " ");
    const char *root = unescape(cut(&line, " "));
    const char *point = unescape(cut(&line, " "));
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    char folder[PATH_SIZE];
    if (strncmp(group, root, hidden) != 0 || (group[hidden] != '/' && group[hidden] != '\0') ||
        snprintf(folder, sizeof folder, "%s%s", point, group + hidden) >= (int)sizeof folder)
        return INT_MAX;
    return least_quota(folder, strlen(point), is_v2);
}

/* The least that `quota_in` finds in any line of a file. */
static int64_t least_in_lines(const char *path, int64_t (*quota_in)(char *, const char *, bool),
                              const char *group, bool is_v2)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return INT_MAX;
    int64_t least = INT_MAX;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;)
        least = mt_min(least, quota_in(line, group, is_v2));
    free(line);
    (void)fclose(file);
    return least;
}

/* The line is "id:controllers:group". Version 2 has one hierarchy, and lists no controllers. */
static int64_t quota_in_hierarchy(char *line, const char *group, bool is_v2)
{
    cut(&line, ":");
    const char *controllers = cut(&line, ":");
    group = cut(&line, "\n");
    is_v2 = *controllers == '\0';
    return is_v2 || lists_cpu(controllers)
               ? least_in_lines("/proc/self/mountinfo", quota_in_mount, group, is_v2)
               : INT_MAX;
}

int mt_processor_quota(void)
{
    /* Threads that race here all store the same answer. */
    static atomic_int known;
    if (atomic_load(&known) == 0)
        atomic_store(&known,
                     (int)least_in_lines("/proc/self/cgroup", quota_in_hierarchy, NULL, false));
    return atomic_load(&known);
}

#else

int mt_processor_quota(void)
{
    return INT_MAX;
}

#endif
