/* The nodes under a process that name I/O which its counters leave out. */
#ifndef IOTREE_STATS_SCHEMA_BLIND_SPOT_H
#define IOTREE_STATS_SCHEMA_BLIND_SPOT_H

#include "stats/schema/roles.h"

/* A node is named after a program: the one that was started, with the reason in brackets, for the
 * first counter, and the process's own for the rest. For a removal it is the folder of spools. */
/* clang-format off */
#define BLIND_SPOT_COUNTERS(X) \
    X(BLIND_UNPROBED, MAIN, COUNT, SUM, NONE, "starts of a program that can't load the probes") \
    X(BLIND_CUT_OFF,  MAIN, COUNT, SUM, NONE, "forks and starts with the job's folder out of reach") \
    X(BLIND_IO_URING, MAIN, COUNT, SUM, NONE, "rings or requests of io_uring that could not be followed") \
    X(BLIND_NAMELESS, MAIN, COUNT, SUM, NONE, "look-ups of a file whose name could not be had") \
    X(BLIND_REMOVAL,  MAIN, COUNT, SUM, NONE, "jobs whose spools were removed while they ran") \
    X(BLIND_MAPPINGS, MAIN, COUNT, SUM, NONE, "mappings whose pages could not be counted")
/* clang-format on */

STATS_DECLARE(blind_spot_class, BLIND_SPOT_COUNTERS);

#endif
