/* Usage: lifetimes threads | cycles
 * Four states on four threads, for ThreadSanitizer; or 1,000 states in turn, which must leave the
 * heap, the address space and the open files as they were. */
#define _POSIX_C_SOURCE 200809L

#include <moontensor_lua.h>

#include <dirent.h>
#include <lualib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STATES = 4,
    ROUNDS = 12,
    TICKET_ROOM = 128,
    WARM_UP = 20,
    CYCLES = 1000
};

/* Each round's ticket goes to the next state, which reads it while this one works on. */
static const char ROUND[] =
    "local tn, number, lent, ticket = require 'moontensor', ...\n"
    "if ticket ~= '' then assert(tn.receive(ticket):sum() == ((number + 2) % 4 + 1) * 2 ^ 19) end\n"
    "local big = tn.full(2 ^ 19, number, 'float32')\n"
    "local sent = tn.send(big)\n"
    "assert((big * 2):sum() == number * 2 ^ 20 and lent:sum() == number)\n"
    "local square = tn.full({160, 160}, number)\n"
    "assert(square:matmul(square):max() == 160 * number ^ 2)\n"
    "assert(tn.random.new(number):permutation(5000):sort()[5000] == 5000)\n"
    "assert(tn.fft.fft(tn.ones(1000)):abs()[1] == 1000)\n"
    "assert(tn.linalg.svdvals(tn.eye(40) * number)[1] == number)\n"
    "for _ = 1, 50 do\n"
    "    local _, message = pcall(tn.reshape, tn.zeros(number), 7)\n"
    "    assert(message:find('arrange ' .. number .. ' element'), message)\n"
    "end\n"
    "assert(select(2, pcall(tn.zeros, 2 ^ 30)):find('memory limit'))\n"
    "return sent";

static const char CYCLE[] = "local tn, _, lent = require 'moontensor', ...\n"
                            "kept = {lent:flip(), tn.empty(2 ^ 17), tn.ones{1, 1, 1, 1, 1, 2},\n"
                            "        lent:to_dlpack(), tn.random.new(1), tn.exclusive{1}}\n"
                            "assert(not pcall(tn.reshape, lent, 7))\n"
                            "return ''";

static void insist(bool holds, const char *message)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", message);
    exit(1);
}

static lua_State *open_state(void)
{
    mt_lua_options options = {.memory_limit = 64 << 20, .threads = 2};
    mt_error error = {""};
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    insist(mt_lua_open(L, &options, &error) == MT_OK, error.message);
    return L;
}

/* Runs source with a number, a loan of that number, and a ticket, which it replaces. */
static void run(lua_State *L, const char *source, int number, char *ticket)
{
    mt_buffer buffer = {&number, MT_INT32, 1, (int64_t[]){1}, .readonly = true};
    mt_loan *loan = NULL;
    mt_error error = {""};
    insist(luaL_loadstring(L, source) == 0, "the script does not compile");
    lua_pushinteger(L, number);
    insist(mt_lua_lend(L, &loan, &buffer, &error) == MT_OK, error.message);
    lua_pushstring(L, ticket);
    int status = lua_pcall(L, 3, 1, 0);
    insist(status == 0, lua_tostring(L, -1));
    (void)snprintf(ticket, TICKET_ROOM, "%s", lua_tostring(L, -1));
    lua_pop(L, 1);
    mt_loan_end(loan);
}

static pthread_barrier_t round_ended;
static char tickets[STATES][TICKET_ROOM];

/* Every third round is in a new state, so that some tensors outlive their senders. */
static void *work(void *argument)
{
    int place = *(const int *)argument;
    lua_State *L = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        L = L ? L : open_state();
        run(L, ROUND, place + 1, tickets[(place + STATES * ROUNDS - round) % STATES]);
        if ((round + place) % 3 == 2 || round == ROUNDS - 1) {
            lua_close(L);
            L = NULL;
        }
        pthread_barrier_wait(&round_ended);
    }
    return NULL;
}

static void run_threads(void)
{
    static int places[STATES] = {0, 1, 2, 3};
    pthread_t threads[STATES];
    pthread_barrier_init(&round_ended, NULL, STATES);
    for (int k = 0; k < STATES; k++)
        insist(pthread_create(&threads[k], NULL, work, &places[k]) == 0, "cannot start a thread");
    for (int k = 0; k < STATES; k++)
        pthread_join(threads[k], NULL);
    printf("%d states ran %d rounds side by side\n", STATES, ROUNDS);
}

typedef struct holdings {
    long heap_bytes, mapped_pages, files;
} holdings;

static holdings after_cycles(int count)
{
    for (int cycle = 0; cycle < count; cycle++) {
        lua_State *L = open_state();
        run(L, CYCLE, 1, tickets[0]);
        lua_close(L);
    }
    holdings held = {(long)mallinfo2().uordblks, 0, 0};
    FILE *sizes = fopen("/proc/self/statm", "r");
    insist(sizes && fscanf(sizes, "%ld", &held.mapped_pages) == 1, "cannot read statm");
    (void)fclose(sizes);
    held.mapped_pages -= (long)mallinfo2().arena / 4096;
    DIR *files = opendir("/proc/self/fd");
    insist(files != NULL, "cannot list the open files");
    while (readdir(files))
        held.files++;
    closedir(files);
    return held;
}

static void run_cycles(void)
{
    holdings before = after_cycles(WARM_UP), after = after_cycles(CYCLES);
    printf("%d cycles added %ld heap bytes, %ld mapped pages and %ld files\n", CYCLES,
           after.heap_bytes - before.heap_bytes, after.mapped_pages - before.mapped_pages,
           after.files - before.files);
    insist(after.heap_bytes <= before.heap_bytes && after.mapped_pages <= before.mapped_pages &&
               after.files == before.files,
           "something leaks");
}

int main(int count, char **arguments)
{
    const char *mode = count == 2 ? arguments[1] : "";
    insist(strcmp(mode, "threads") == 0 || strcmp(mode, "cycles") == 0, "threads, or cycles?");
    if (mode[0] == 't')
        run_threads();
    else
        run_cycles();
    return 0;
}
