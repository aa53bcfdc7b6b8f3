/* Phases: steps of a program that come round again and again, and add up by name.
 *
 * Each thread has its own nesting, and one that has no phase open counts in the main thread's.
 * A name within other names is one *path*, which has a number (stats/period.h) and a node
 * (stats/schema/phases.h). Paths are made on first use and kept for good, so after that a begin
 * and an end take no lock and no memory. A forked child has its parent's paths, but new nodes.
 *
 * Any thread may call these while the spool is ready, but no signal handler. */
#ifndef IOTREE_RUNTIME_PHASE_H
#define IOTREE_RUNTIME_PHASE_H

#include "stats/schema/phases.h"

struct phase {
    /* These never change. */
    struct phase *outer; /* NULL at the top */
    uint16_t number;
    uint8_t depth; /* from 1 */
    char name[LONGEST_PHASE_NAME + 1];

    /* In the spool of that generation. */
    uint64_t generation;
    struct stats_node *node;
    uint64_t *cells;
};

/* Each begin needs its end, even if it gives UCS_ERR_INVALID_PARAM for no name,
 * UCS_ERR_EXCEEDS_LIMIT or UCS_ERR_NO_MEMORY. An end without one is UCS_ERR_INVALID_PARAM. */
ucs_status_t phase_begin(const char *name);
ucs_status_t phase_end(void);

/* What the calling thread counts in; NULL outside all phases. This one is for any caller. */
const struct phase *phase_current(void);

/* As a program starts: puts it inside one more of its starter's phases, for good. */
void phase_inherit(const char *name, size_t length);

/* For each new spool, with the lock held: a forked child goes on in its parent's phase. */
void phases_resume(void);

/* Once a log has the counts and times so far: sets them back to nothing. */
void phases_restart(void);

#endif
