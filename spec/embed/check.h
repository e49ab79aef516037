/* Assertions for the checks of the C interface, which compile as C and as C++. */
#ifndef SPEC_CHECK_H
#define SPEC_CHECK_H

#include <moontensor_lua.h>

#include <stdio.h>
#include <string.h>

static int checks_made, checks_failed;
static mt_error error;

static void record(bool holds, const char *claim, const char *file, int line)
{
    checks_made++;
    if (!holds) {
        checks_failed++;
        (void)fprintf(stderr, "%s:%d: %s (last message: %s)\n", file, line, claim, error.message);
    }
}

#define CHECK(claim) record((claim), #claim, __FILE__, __LINE__)
#define SUCCEEDS(call) CHECK((call) == MT_OK)
#define FAILS(call, status, fragment) \
    CHECK((error.message[0] = '\0', (call) == (status) && strstr(error.message, fragment)))
#define REFUSES(call, fragment) FAILS(call, MT_INVALID, fragment)

static const int64_t TWO_BY_THREE[] = {2, 3};

static mt_buffer floats_at(void *data, const int64_t *strides, bool readonly)
{
    mt_buffer buffer = {data, MT_FLOAT32, 2, TWO_BY_THREE, strides, readonly};
    return buffer;
}

static void count_release(void *counter)
{
    ++*(int *)counter;
}

#endif
