#ifdef _WIN32
#define _CRT_RAND_S
#endif

#include "base/os/entropy.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32

bool mt_entropy(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned value = 0;
        if (rand_s(&value) != 0)
            return false;
        ((unsigned char *)bytes)[i] = (unsigned char)value;
    }
    return true;
}

#else

#if defined(__linux__) && defined(__has_include)
#if __has_include(<sys/random.h>)
#include <sys/random.h>
#define HAS_GETRANDOM
#endif
#endif

static bool read_device(void *bytes, size_t size)
{
    FILE *device = fopen("/dev/urandom", "rb");
    if (device == NULL)
        return false;
    setvbuf(device, NULL, _IONBF, 0);
    bool is_full = fread(bytes, 1, size, device) == size;
    fclose(device);
    return is_full;
}

bool mt_entropy(void *bytes, size_t size)
{
#ifdef HAS_GETRANDOM
    if (getrandom(bytes, size, 0) == (ssize_t)size)
        return true;
#endif
    return read_device(bytes, size);
}

#endif
