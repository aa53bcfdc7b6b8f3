/* What a new program needs in its environment to be followed: the library, our variables,
 * and the phase that it starts in.
 *
 * Where the caller left them out they are put back, with a marker that lists them, and the new
 * program takes them out again as it starts. These write nothing but what they are given, so a
 * child of vfork may call them.
 */
#ifndef IOTREE_IO_PROBES_LIFE_HERITAGE_H
#define IOTREE_IO_PROBES_LIFE_HERITAGE_H

#include "runtime/phase.h"

#include <stdbool.h>
#include <stddef.h>

enum heritage_change { HERITAGE_KEEP, HERITAGE_RESTORE, HERITAGE_WITHHOLD };

/* The phase is looked up once, since another thread may change it between measuring and building.
 */
struct heritage {
    enum heritage_change change;
    const struct phase *phase; /* that the new program is to start in, or NULL */
};

/* Whether a new program could read the library. */
bool heritage_library_is_in_reach(void);

/* 0 if a new program, or else a fork, could make its spool in the job's folder; or why not, as an
 * error number. */
int heritage_job_obstacle(bool after_exec);

/* How many words the changed environment takes, with its texts; 0 if it needs no change. */
size_t heritage_measure(char *const *variables, struct heritage heritage);

/* Builds it at the start of `room`. Entries that stay are not copied. */
void heritage_build(char *const *variables, struct heritage heritage, char **room);

/* Whether an entry of what was built is new, and not one of the caller's. */
static inline bool heritage_is_new(char *const *room, size_t words, const char *entry)
{
    return (size_t)(entry - (const char *)room) < words * sizeof *room;
}

#endif
