/* A hint that memory will be needed soon. Any address will do, NULL included. */
#ifndef MT_BASE_PREFETCH_H
#define MT_BASE_PREFETCH_H

#ifdef __GNUC__
#define MT_PREFETCH(address) __builtin_prefetch(address)
#else
#define MT_PREFETCH(address) ((void)(address))
#endif

#endif
