#include "binding/call/origin.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzT0123456789_."

static bool cut_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    size_t tail = strlen(ending);
    if (length < tail || strcmp(text + length - tail, ending) != 0)
        return false;
    text[length - tail] = '\0';
    return true;
}

static bool is_loaded(lua_State *L, const char *name)
{
    luaL_checkstack(L, 2, NULL);
    int top = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    bool found = lua_istable(L, -1);
    if (found) {
        lua_pushstring(L, name);
        lua_rawget(L, -2);
        found = lua_toboolean(L, -1);
    }
    lua_settop(L, top);
    return found;
}

/* An embedded part goes by its module's name. A file must be that of a loaded part, since a script
 * too may have "moontensor" in its path. Overwrites `source`. */
static bool is_own_source(lua_State *L, char *source)
{
    static const char prefix[] = "moontensor.";
    if (!cut_ending(source, ".lua"))
        return strncmp(source, prefix, sizeof prefix - 1) == 0;
    for (char *at = strpbrk(source, "/\\"); at; at = strpbrk(at, "/\\"))
        *at = '.';
    (void)cut_ending(source, ".init");
    for (const char *at = strstr(source, prefix); at; at = strstr(at + 1, prefix)) {
        if ((at == source || at[-1] == '.') && is_loaded(L, at))
            return true;
    }
    return false;
}

static const char *skip_own_place(lua_State *L, const char *message)
{
    const char *end = strstr(message, ": ");
    if (!end)
        return message;
    size_t length = (size_t)(end - message);
    while (length > 0 && message[length - 1] >= '0' && message[length - 1] <= '9')
        length--;
    char source[LUA_IDSIZE];
    if (length == 0 || length > sizeof source || message[length - 1] != ':')
        return message;
    memcpy(source, message, length - 1);
    source[length - 1] = '\0';
    return is_own_source(L, source) ? end + 2 : message;
}

const char *mtl_skip_origin(lua_State *L, const char *message)
{
    message = skip_own_place(L, message);
    size_t name = strspn(message, NAME_CHARACTERS);
    return name > 0 && strncmp(message + name, ": ", 2) == 0 ? message + name + 2 : message;
}
