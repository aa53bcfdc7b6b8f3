/* Finds the program that a command line names, as a shell does. */
#ifndef IOTREE_CLI_RUN_PROGRAM_H
#define IOTREE_CLI_RUN_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

struct program {
    char path[PATH_MAX];  /* always with a slash */
    bool rejects_probes;  /* its loader would give up on them */
    const char *unprobed; /* a constant: why it won't load the probes; NULL if it will */
};

/* Gives 0 or an error number. */
int program_find(struct program *program, const char *name);

#endif
