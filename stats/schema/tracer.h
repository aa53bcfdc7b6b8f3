/* What the tracer did to a program. It is a child of a `process`, and holds the tracer's `ledger`.
 *
 * If the program has probes too, it has two spools. Their `process` nodes have the same start, and
 * so become one. */
#ifndef IOTREE_STATS_SCHEMA_TRACER_H
#define IOTREE_STATS_SCHEMA_TRACER_H

#include "stats/schema/roles.h"

/* clang-format off */
#define TRACER_COUNTERS(X) \
    /* name            part  unit      merge role  help */ \
    X(TRACER_CALLS,    MAIN, COUNT,    SUM,  NONE, "system calls that were stopped") \
    X(TRACER_PROBED,   MAIN, COUNT,    SUM,  NONE, "those among them that the probes count") \
    X(TRACER_TIME,     MAIN, DURATION, SUM,  NONE, "time that the stops added, summed over threads") \
    X(TRACER_DELAY,    MAIN, DURATION, SUM,  NONE, "the part of that in which no other thread was stopped first")
/* clang-format on */

STATS_DECLARE(tracer_class, TRACER_COUNTERS);

#endif
