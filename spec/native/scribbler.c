/* A thread that keeps overwriting elements, as a script in another Lua state could. It soon puts
 * each back, so that a check can pass and the next read of the same element still find it spoiled.
 */
#include <lauxlib.h>
#include <lua.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCKS = 16
};

typedef enum {
    ZEROS,
    ALL_BITS,
    SMALL,
    NOISE,
    NEIGHBOURS,
    SPOIL_COUNT
} spoil;

typedef struct {
    volatile uint8_t *bytes;
    uint8_t *original;
    size_t count, item_size;
} block;

typedef struct {
    block blocks[MAX_BLOCKS];
    size_t block_count;
    uint64_t random;
    atomic_long strokes;
    atomic_bool is_over;
} scribbler;

/* SplitMix64. */
static size_t draw(scribbler *self, size_t bound)
{
    uint64_t bits = self->random += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return (size_t)((bits ^ (bits >> 31)) % bound);
}

static void linger(scribbler *self)
{
    size_t turns = draw(self, (size_t)1 << draw(self, 13));
    while (turns > 0 && !atomic_load(&self->is_over))
        turns--;
}

static void spoil_element(scribbler *self, const block *in, size_t index, spoil kind)
{
    const uint8_t *neighbour = in->original + draw(self, in->count) * in->item_size;
    for (size_t at = 0; at < in->item_size; at++) {
        size_t byte = kind == ALL_BITS     ? UINT8_MAX
                      : kind == SMALL      ? (at == 0) * (1 + index % 3)
                      : kind == NOISE      ? draw(self, UINT8_MAX + 1)
                      : kind == NEIGHBOURS ? neighbour[at]
                                           : 0;
        in->bytes[index * in->item_size + at] = (uint8_t)byte;
    }
}

static void stroke(scribbler *self)
{
    const block *in = &self->blocks[draw(self, self->block_count)];
    size_t length = draw(self, 2) ? 1 : 1 + draw(self, in->count);
    size_t first = draw(self, in->count - length + 1);
    spoil kind = (spoil)draw(self, SPOIL_COUNT);
    for (size_t index = first; index < first + length; index++)
        spoil_element(self, in, index, kind);
    linger(self);
    for (size_t at = first * in->item_size; at < (first + length) * in->item_size; at++)
        in->bytes[at] = in->original[at];
    linger(self);
}

static void *scribble(void *argument)
{
    scribbler *self = argument;
    while (!atomic_load(&self->is_over)) {
        stroke(self);
        atomic_fetch_add(&self->strokes, 1);
    }
    return NULL;
}

/* The table on top of the stack is {pointer, count, item_size}. */
static block read_block(lua_State *L)
{
    for (int field = 1; field <= 3; field++)
        lua_rawgeti(L, -field, field);
    block read = {lua_touserdata(L, -3), NULL, (size_t)lua_tointeger(L, -2),
                  (size_t)lua_tointeger(L, -1)};
    read.original = malloc(read.count * read.item_size);
    if (!read.original)
        abort();
    memcpy(read.original, lua_touserdata(L, -3), read.count * read.item_size);
    lua_pop(L, 3);
    return read;
}

/* during(seed, blocks, f) calls f while the blocks are scribbled on, and gives the strokes made.
 * There must be a block, and none may be empty. */
static int during(lua_State *L)
{
    scribbler self = {.random = (uint64_t)luaL_checkinteger(L, 1)};
    while (self.block_count < MAX_BLOCKS) {
        lua_rawgeti(L, 2, (int)self.block_count + 1);
        if (lua_isnil(L, -1))
            break;
        self.blocks[self.block_count++] = read_block(L);
        lua_pop(L, 1);
    }
    pthread_t thread;
    if (self.block_count == 0 || pthread_create(&thread, NULL, scribble, &self) != 0)
        abort();
    while (atomic_load(&self.strokes) == 0)
        sched_yield();
    lua_settop(L, 3);
    int status = lua_pcall(L, 0, 0, 0);
    atomic_store(&self.is_over, true);
    pthread_join(thread, NULL);
    for (size_t index = 0; index < self.block_count; index++)
        free(self.blocks[index].original);
    if (status != 0)
        return lua_error(L);
    lua_pushinteger(L, atomic_load(&self.strokes));
    return 1;
}

int luaopen_scribbler(lua_State *L);

int luaopen_scribbler(lua_State *L)
{
    lua_newtable(L);
    lua_pushcfunction(L, during);
    lua_setfield(L, -2, "during");
    return 1;
}
