/* What differs between operating systems. */
#ifndef MTM_SYSTEM_H
#define MTM_SYSTEM_H

/* A set of processors, a bit for each. */
typedef struct mtm_processors {
    unsigned char bits[512];
} mtm_processors;

/* Those that this process may run on; all of them where the system does not say. */
mtm_processors mtm_allowed_processors(void);

/* Makes the symbols of the library that defines `function` global, and keeps it loaded for good. */
void mtm_publish_library(void (*function)(void));

/* Has `handler` called if this process exits with a failing status, where the C library can. */
void mtm_on_failing_exit(void (*handler)(void));

/* Lets another process have this processor, if one is waiting for it. */
void mtm_yield(void);

void mtm_sleep(int milliseconds);

#endif
