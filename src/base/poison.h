/* Tells AddressSanitizer which parts of our own pools are off limits. */
#ifndef MT_BASE_POISON_H
#define MT_BASE_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define MT_CHECKS_ADDRESSES 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MT_CHECKS_ADDRESSES 1
#endif
#endif

#ifdef MT_CHECKS_ADDRESSES
#include <sanitizer/asan_interface.h>
#define MT_POISON(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define MT_UNPOISON(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define MT_CHECKS_ADDRESSES 0
#define MT_POISON(memory, size) ((void)(memory), (void)(size))
#define MT_UNPOISON(memory, size) ((void)(memory), (void)(size))
#endif

#endif
