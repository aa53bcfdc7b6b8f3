/* The phases that a program marks, as one process has them:
 *
 *   phases
 *     phase NAME             outermost first; no name stands twice on a path
 *       phase NAME
 *       stretch START        in a traced job's log: one for each time that it was open
 *       mount, system        in a log: what was counted while it was the innermost, as under the
 *       stacks               process (stats/schema/process.h), which has those counts too
 *
 * A phase that the process inherited has no count and no time. */
#ifndef IOTREE_STATS_SCHEMA_PHASES_H
#define IOTREE_STATS_SCHEMA_PHASES_H

#include "stats/schema/roles.h"
#include "stats/view.h"

enum { MOST_PHASES = 1000, DEEPEST_PHASE = 32, LONGEST_PHASE_NAME = 255 };

/* A process that begins a phase leaves the link PID.phases to its spool, for the observer. */
#define PHASES_LINK_SUFFIX ".phases"

/* clang-format off */
#define PHASE_COUNTERS(X) \
    /* name                part     unit      merge        role           help */ \
    X(PHASE_NUMBER,        MAIN,    NUMBER,   MAX,         NONE,          "its place among the process's phases, from 1") \
    X(PHASE_COUNT,         MAIN,    COUNT,    SUM,         NONE,          "how often it began") \
    X(PHASE_TIME,          MAIN,    DURATION, SUM,         NONE,          "time for which it was open; threads that overlap count once") \
    X(PHASE_OPEN,          MAIN,    NUMBER,   SUM,         NONE,          "threads that have begun it and not ended it") \
    X(PHASE_OPEN_SINCE,    MAIN,    TIME,     MIN_NONZERO, NONE,          "when a stretch began that PHASE_TIME lacks, since its end wasn't seen") \
    X(PHASE_FIRST_BEGIN,   MAIN,    TIME,     MIN_NONZERO, NONE,          "when it first began") \
    X(PHASE_LAST_END,      MAIN,    TIME,     MAX,         NONE,          "when it last ended, or was last seen open") \
    X(PHASE_BYTES_READ,    DERIVED, BYTES,    SUM,         NONE,          "by POSIX and STDIO outside system prefixes, with its inner phases") \
    X(PHASE_BYTES_WRITTEN, DERIVED, BYTES,    SUM,         NONE,          "the same that were written")

#define STRETCH_COUNTERS(X) \
    X(STRETCH_START, MAIN, TIME, MAX, NONE, "when the phase opened") \
    X(STRETCH_END,   MAIN, TIME, MAX, NONE, "when no thread was in it any more")
/* clang-format on */

STATS_DECLARE(phase_class, PHASE_COUNTERS);
STATS_DECLARE(stretch_class, STRETCH_COUNTERS);

/* It has no counters. */
extern const struct stats_class phases_class;

/* For a dump: gives the phases in a snapshot of the view their bytes, and those that are open their
 * time so far. A lack of memory shows in the tree. None of these functions calls malloc. */
void phases_complete(const struct spool_view *view, struct stats_tree *tree);

/* For a digest: fills an empty tree with only the phases, completed. Its root is their `phases`
 * entry; it has none if the process has no phases. The cost doesn't grow with the files. The caller
 * frees the tree whatever the result. */
ucs_status_t phases_read(const struct spool_view *view, struct stats_tree *tree);

/* For a log: as phases_complete, and it turns their events into stretches. A phase that is open
 * lasts until `end_unix_ns`, unless that is 0. A late snapshot's bytes stay 0, since
 * the totals are of all time. */
void phases_complete_for_log(const struct spool_view *view, struct stats_tree *tree,
                             uint64_t end_unix_ns, bool is_late);

/* Whether the process began any, and not only inherited them. */
bool phases_any_began(const struct stats_entry *process);

#endif
