/* The node that a snapshot gets under its root when some updates could not be counted. */
#ifndef IOTREE_STATS_MISSING_H
#define IOTREE_STATS_MISSING_H

#include "stats/table.h"

#define MISSING_COUNTERS(X)                                       \
    X(MISSING_CALLS, DERIVED, COUNT, SUM, NONE,                   \
      "calls not counted: no memory, or signals nested too deep") \
    X(MISSING_TRACED_CALLS, DERIVED, COUNT, SUM, NONE,            \
      "calls that were counted, but found no room in the trace")

STATS_DECLARE(stats_missing_class, MISSING_COUNTERS);

#endif
