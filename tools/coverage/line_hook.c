/* Records which lines of lua/ run, in every state of every process that opens the module.
 *
 * The coverage build links with --wrap=lua_pushcclosure, so the hook is set as the module opens,
 * whoever hosts it. Each module has a file in $MOONTENSOR_LINES with one byte a line. It is mapped,
 * so that a process that forks or is killed loses nothing. */
#define _POSIX_C_SOURCE 200809L

#include <lua.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_LINES = 4096,
    MOST_CHUNKS = 512,
    NAME_BYTES = 64
};

typedef struct chunk {
    char name[NAME_BYTES];
    char *has_run;
} chunk;

/* The part of a chunk's source after "@.../lua/", or after "=" inside libmoontensor. */
static const char *name_in_project(const char *source)
{
    if (strncmp(source, "=moontensor", strlen("=moontensor")) == 0)
        return source + 1;
    const char *path = source[0] == '@' ? strstr(source, "lua/moontensor/") : NULL;
    return path ? path + strlen("lua/") : NULL;
}

/* "moontensor/formats/init.lua" and "moontensor.formats" share the file of the latter name. */
static char *map_record(const char *name)
{
    const char *folder = getenv("MOONTENSOR_LINES");
    if (!folder)
        return NULL;
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    char *module = path + strlen(folder) + 1;
    char *ending = strstr(module, "/init.lua");
    ending = ending ? ending : strstr(module, ".lua");
    if (ending)
        *ending = '\0';
    for (char *slash = strchr(module, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return NULL;
    void *record = MAP_FAILED;
    if (lseek(file, 0, SEEK_END) == MOST_LINES || ftruncate(file, MOST_LINES) == 0)
        record = mmap(NULL, MOST_LINES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return record == MAP_FAILED ? NULL : record;
}

static char *find_record(const char *name)
{
    static _Thread_local chunk chunks[MOST_CHUNKS];
    size_t slot = 0;
    for (const char *letter = name; *letter; letter++)
        slot = slot * 31 + (unsigned char)*letter;
    for (int tried = 0; tried < MOST_CHUNKS; tried++) {
        chunk *entry = &chunks[(slot + tried) % MOST_CHUNKS];
        if (!entry->name[0]) {
            (void)snprintf(entry->name, NAME_BYTES, "%s", name);
            entry->has_run = map_record(name);
        }
        if (strcmp(entry->name, name) == 0)
            return entry->has_run;
    }
    return NULL;
}

static void record_line(lua_State *L, lua_Debug *where)
{
    lua_getinfo(L, "S", where);
    const char *name = name_in_project(where->source);
    char *has_run = name ? find_record(name) : NULL;
    if (has_run && where->currentline > 0 && where->currentline < MOST_LINES)
        has_run[where->currentline] = 1;
}

/* The linker chooses this name. */
void __wrap_lua_pushcclosure(lua_State *L, lua_CFunction function, int upvalues)
{
    if (!lua_gethook(L))
        lua_sethook(L, record_line, LUA_MASKLINE, 0);
    lua_pushcclosure(L, function, upvalues);
}
