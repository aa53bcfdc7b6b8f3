/* This process's place in a parallel job, from the variables that its launcher set. */
#ifndef IOTREE_CONFIG_LAUNCHER_H
#define IOTREE_CONFIG_LAUNCHER_H

#include <stdbool.h>

/* All zeros without a launcher. */
struct launcher_place {
    bool launched;
    unsigned rank;
    unsigned size; /* 0 if the launcher doesn't tell */
};

/* As safe as getenv: it allocates nothing, but must not race with setenv. */
struct launcher_place launcher_place(void);

/* The same for any list of NAME=VALUE entries. */
struct launcher_place launcher_place_among(char *const *variables);

#endif
