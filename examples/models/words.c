// The Lua module `words`: a function that splits UTF-8 text into a list of words, as an uncased
// BERT does. Words are in lower case and without accents, and each punctuation mark or Chinese
// character is a word of its own. Control characters and bytes that are not UTF-8 are dropped.
#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <utf8proc.h>

typedef struct {
    lua_State *L;
    luaL_Buffer word;
    bool in_word;
    int count;
} splitter;

static bool is_between(int value, int first, int last)
{
    return first <= value && value <= last;
}

static bool is_space(int code)
{
    return code == '\t' || code == '\n' || code == '\r' ||
           is_between(utf8proc_category(code), UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

// Accents are non-spacing marks, once characters are decomposed.
static bool is_dropped(int code)
{
    int category = utf8proc_category(code);
    return code == 0xFFFD || category == UTF8PROC_CATEGORY_MN ||
           is_between(category, UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CO);
}

// In ASCII, symbols such as $ and + count too.
static bool is_punctuation(int code)
{
    int last = code < 128 ? UTF8PROC_CATEGORY_SO : UTF8PROC_CATEGORY_PO;
    return is_between(utf8proc_category(code), UTF8PROC_CATEGORY_PC, last);
}

static bool is_chinese(int code)
{
    return is_between(code, 0x3400, 0x4DBF) || is_between(code, 0x4E00, 0x9FFF) ||
           is_between(code, 0xF900, 0xFAFF) || is_between(code, 0x20000, 0x2A6DF) ||
           is_between(code, 0x2A700, 0x2B81F) || is_between(code, 0x2B920, 0x2CEAF) ||
           is_between(code, 0x2F800, 0x2FA1F);
}

static void extend_word(splitter *s, int code)
{
    if (!s->in_word) {
        luaL_buffinit(s->L, &s->word);
        s->in_word = true;
    }
    utf8proc_uint8_t bytes[4];
    luaL_addlstring(&s->word, (const char *)bytes, (size_t)utf8proc_encode_char(code, bytes));
}

static void end_word(splitter *s)
{
    if (s->in_word) {
        luaL_pushresult(&s->word);
        lua_rawseti(s->L, -2, ++s->count);
        s->in_word = false;
    }
}

static void add_character(splitter *s, int code)
{
    if (is_space(code)) {
        end_word(s);
    } else if (is_punctuation(code) || is_chinese(code)) {
        end_word(s);
        extend_word(s, code);
        end_word(s);
    } else if (!is_dropped(code)) {
        extend_word(s, utf8proc_tolower(code));
    }
}

static void add_decomposed(splitter *s, int code)
{
    enum {
        MOST_PARTS = 4
    }; // Unicode's longest canonical decomposition
    utf8proc_int32_t parts[MOST_PARTS];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code, parts, MOST_PARTS, UTF8PROC_DECOMPOSE, NULL);
    for (int i = 0; i < count && i < MOST_PARTS; i++) {
        add_character(s, parts[i]);
    }
}

static int split(lua_State *L)
{
    size_t size;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)luaL_checklstring(L, 1, &size);
    splitter s = {.L = L};
    lua_newtable(L);
    for (const utf8proc_uint8_t *end = text + size; text < end;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate(text, end - text, &code);
        if (length > 0) {
            add_decomposed(&s, code);
        }
        text += length > 0 ? length : 1;
    }
    end_word(&s);
    return 1;
}

int luaopen_words(lua_State *L)
{
    lua_pushcfunction(L, split);
    return 1;
}
