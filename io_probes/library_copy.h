/* Libraries of which a process may hold several copies at once, as it may of HDF5. A call goes to
 * the copy that its caller would reach without us. Any thread may call these, but no signal
 * handler; errno is kept. */
#ifndef IOTREE_IO_PROBES_LIBRARY_COPY_H
#define IOTREE_IO_PROBES_LIBRARY_COPY_H

#include "io_probes/stub.h"

#include <stdbool.h>
#include <stddef.h>

/* The first member of a layer's own structure. It is never freed, and its library stays loaded. */
struct library_copy {
    struct library_copy *next;
    const void *anchor;
    void *handle;  /* for dlsym */
    bool is_first; /* in the global scope, where other tools may stand between it and us */
    bool is_counted;
    stub_function *functions[MOST_STUBS];
};

/* All zeros at first. */
struct library_copies {
    struct library_copy *first;
    struct known_caller {
        uint64_t key;
        struct library_copy *copy;
    } callers[256];
};

struct library {
    const char *prefix; /* of its symbols */
    const char *anchor; /* a function that every copy has, and that we don't stand in for */
    size_t copy_size;
    unsigned layer; /* that of its files, which IOTREE_MODULES may leave out */

    /* Fills in the rest of a new copy. False, after a warning, if it can't be counted. */
    bool (*load)(struct library_copy *copy);

    struct library_copies *copies;
};

/* The function that a call is meant for, and its copy. NULL if the process has no such function. */
stub_function *library_bind(const struct library *library, const struct stub_call *call,
                            struct library_copy **copy);

#endif
