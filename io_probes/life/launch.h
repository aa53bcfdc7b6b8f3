/* Starting a program so that it is followed, or else named as a blind spot. A signal handler or a
 * child of vfork may call these. */
#ifndef IOTREE_IO_PROBES_LIFE_LAUNCH_H
#define IOTREE_IO_PROBES_LIFE_LAUNCH_H

#include <stdbool.h>

struct launch {
    /* Makes the real call with this environment. Gives 0 or an error number. */
    int (*start)(const struct launch *launch, char *const *variables);
    const void *details; /* for `start` */

    int at; /* with `path`, as for execveat */
    const char *path;
    bool searches; /* PATH */
    char *const *words;
    char *const *variables;
};

/* Gives what `start` gave. */
int launch_program(const struct launch *launch);

#endif
