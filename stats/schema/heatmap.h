/* A layer's bytes over time: a child of a process's root, named as Darshan names its heatmaps
 * (POSIX, STDIO, MPIIO). Its events add up to its counters. Folded files are left out. */
#ifndef IOTREE_STATS_SCHEMA_HEATMAP_H
#define IOTREE_STATS_SCHEMA_HEATMAP_H

#include "stats/schema/roles.h"

/* clang-format off */
#define HEATMAP_COUNTERS(X) \
    X(HEATMAP_BYTES_READ,    MAIN, BYTES, SUM, BYTES_READ,    "bytes read from the layer's records") \
    X(HEATMAP_BYTES_WRITTEN, MAIN, BYTES, SUM, BYTES_WRITTEN, "bytes written to them")
/* clang-format on */

STATS_DECLARE(heatmap_class, HEATMAP_COUNTERS);

#endif
